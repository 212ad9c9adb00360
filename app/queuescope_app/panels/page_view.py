"""Panels that show a page of text with links."""

from collections.abc import Callable
from typing import get_args

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextBlockFormat, QTextCharFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QFrame, QTextBrowser

from queuescope.debug.pages.links import follow
from queuescope.debug.pages.page import LinkKind, Manual, Page
from queuescope.debug.session import Session
from queuescope.notifier import Notifier
from queuescope_app import theme
from queuescope_app.panels.base import Panel, named
from queuescope_app.panels.markup import page_html, style_sheet
from queuescope_app.qt import observe


class PagePanel(Panel):
    """Tab moves from link to link, and Enter follows one."""

    def __init__(
        self,
        session: Session,
        title: str,
        build: Callable[[Session], Page],
        answers: Callable[[Session], bool] | None = None,
        also: tuple[Notifier, ...] = (),
    ) -> None:
        super().__init__(session, title, session.moved, session.selection_changed, *also)
        self.build = build
        self._shown: tuple[Page, theme.Theme] | None = None
        self.browser = named(QTextBrowser(openLinks=False), title)
        self.browser.setFrameShape(QFrame.Shape.NoFrame)
        self.browser.setTextInteractionFlags(Qt.TextInteractionFlag.TextBrowserInteraction)
        self.browser.anchorClicked.connect(self._follow)
        self.column.addWidget(self.browser, 1)
        self.setFocusProxy(self.browser)
        self._answers = answers
        observe(self, session.selection_changed, lambda: self.wanted.emit() if self.answers() else None)

    def answers(self) -> bool:
        return self._answers is not None and self._answers(self.session)

    def refresh(self) -> None:
        page, before = self.build(self.session), self._shown
        self._shown = page, theme.current()
        if self._shown == before:
            return
        bar = self.browser.verticalScrollBar()
        position = bar.value() if before and self.keeps_place(before[0], page) else 0
        document = self.browser.document()
        document.setLayoutEnabled(False)  # Or the scroll bar would go and come, and each time lay the page out again.
        if not before or before[1] is not theme.current():
            document.setDefaultStyleSheet(style_sheet(theme.current()))
        self.browser.setHtml(page_html(page))
        if page and isinstance(page[-1], Manual):
            self._append_manual(page[-1].text)
        document.setLayoutEnabled(True)
        bar.setValue(position)

    def keeps_place(self, before: Page, now: Page) -> bool:
        """Whether to stay scrolled: the new page is about the same thing."""
        return before[:1] == now[:1]

    def _append_manual(self, markdown: str) -> None:
        cursor = QTextCursor(self.browser.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.insertHtml("<hr>")
        cursor.insertBlock(QTextBlockFormat(), QTextCharFormat())
        features, start = QTextDocument.MarkdownFeature, cursor.position()
        cursor.insertMarkdown(markdown, features.MarkdownDialectGitHub | features.MarkdownNoHTML)
        wrapped = QTextBlockFormat()
        wrapped.setNonBreakableLines(False)  # Long lines of example code would make the whole page scroll sideways.
        cursor.setPosition(start, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeBlockFormat(wrapped)

    def _follow(self, url: QUrl) -> None:
        for kind in get_args(LinkKind):
            if url.scheme() == kind:
                follow(self.session, kind, int(url.path()))
        if url.scheme() == "https":  # Only the manual has such links.
            QDesktopServices.openUrl(url)


class StatePanel(PagePanel):
    """It stays where it was scrolled to, so that one row can be watched while stepping."""

    def keeps_place(self, before: Page, now: Page) -> bool:
        return True
