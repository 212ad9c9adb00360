"""Panels that show a page of text with links."""

from collections.abc import Callable
from typing import get_args

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from queuescope.debug.pages.links import follow
from queuescope.debug.pages.page import LinkKind, Page
from queuescope.debug.session import Session
from queuescope.notifier import Notifier
from queuescope_app import theme
from queuescope_app.panels.base import Panel, named
from queuescope_app.panels.page_browser import PageBrowser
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
        self.browser = named(PageBrowser(), title)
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
        self.browser.show_page(page, theme.current(), position)

    def keeps_place(self, before: Page, now: Page) -> bool:
        """Whether to stay scrolled: the new page is about the same thing."""
        return before[:1] == now[:1]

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
