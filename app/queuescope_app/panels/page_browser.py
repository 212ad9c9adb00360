"""A page as rich text."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser

from queuescope.debug.pages.page import Block, Manual, Page, Table
from queuescope_app.panels.markup import page_html, style_sheet
from queuescope_app.theme import Theme

_WORTH_LEAVING = 20
"""Fewer lines than this are laid out even if they are out of sight."""
_PADDING = 2
"""The least that the style sheet puts between two lines of different rows or paragraphs."""


class PageBrowser(QTextBrowser):
    """Qt lays out every table of a page, which takes most of a step's time if they are long.

    So those that are below the view are left as blank space, until it is scrolled, resized or given the keyboard.
    """

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self._theme: Theme | None = None
        self._unfinished: Page = []
        self.verticalScrollBar().valueChanged.connect(self._finish)

    def show_page(self, page: Page, theme: Theme, position: int) -> None:
        if theme is not self._theme:
            self._theme = theme
            self.document().setDefaultStyleSheet(style_sheet(theme))
        line, shown = self.fontMetrics().height() + _PADDING, 0
        room = (position + self.viewport().height()) / line
        while shown < len(page) and room > 0:
            room, shown = room - _lines(page[shown]), shown + 1
        rest = sum(map(_lines, page[shown:]))
        if rest < _WORTH_LEAVING or self.hasFocus():
            self._lay_out(page, position)
        else:
            self._lay_out(page[:shown], position, rest * line)
            self._unfinished = page

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._finish()
        super().focusInEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().height() > event.oldSize().height():
            self._finish()

    def _finish(self) -> None:
        if self._unfinished:
            self._lay_out(self._unfinished, self.verticalScrollBar().value())

    def _lay_out(self, page: Page, position: int, blank: int = 0) -> None:
        self._unfinished = []
        document = self.document()
        document.setLayoutEnabled(False)  # Or the scroll bar would go and come, and each time lay the page out again.
        self.setHtml(page_html(page) + f"<p style='margin-top: {blank}px'>&nbsp;</p>" * bool(blank))
        if page and isinstance(page[-1], Manual):
            self._append_manual(page[-1].text)
        document.setLayoutEnabled(True)
        self.verticalScrollBar().setValue(position)

    def _append_manual(self, markdown: str) -> None:
        cursor = QTextCursor(self.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertHtml("<hr>")
        cursor.insertBlock(QTextBlockFormat(), QTextCharFormat())
        features, start = QTextDocument.MarkdownFeature, cursor.position()
        cursor.insertMarkdown(markdown, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        wrapped = QTextBlockFormat()
        wrapped.setNonBreakableLines(False)  # Long lines of example code would make the whole page scroll sideways.
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeBlockFormat(wrapped)


def _lines(block: Block) -> int:
    """At least."""
    return len(block.rows) + bool(block.rows and block.columns) if isinstance(block, Table) else 1
