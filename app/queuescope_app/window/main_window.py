"""The window: a start page, or captures in tabs, under one set of menus."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QFileDialog,
    QMainWindow,
    QMenu,
    QStackedWidget,
    QTabBar,
    QTabWidget,
)

from queuescope.capture.file import SUFFIX
from queuescope.debug.session import Session
from queuescope.errors import OutputError
from queuescope.examples import examples
from queuescope.export.caveats import caveats
from queuescope.loading import DEFAULT_OPTIONS, Options
from queuescope.output import refuse_overwriting
from queuescope.readers import FORMATS, SCENARIO
from queuescope.resources import data_path
from queuescope.text import counted
from queuescope_app import theme
from queuescope_app.analysis.repair_bar import attach
from queuescope_app.background.worker import Failed
from queuescope_app.qt import observe, tooltip
from queuescope_app.window import commands, sharing
from queuescope_app.window.actions import Actions
from queuescope_app.window.document import Document
from queuescope_app.window.icons import icon
from queuescope_app.window.messages import ask, inform, tell, without_mnemonic
from queuescope_app.window.palette import Palette
from queuescope_app.window.preferences import Preferences
from queuescope_app.window.reading import is_scenario
from queuescope_app.window.shortcut_sheet import ShortcutSheet
from queuescope_app.window.start_page import StartPage
from queuescope_app.window.status import Status
from queuescope_app.window.toolbar import Toolbar
from queuescope_app.window.workspace import Workspace

_SUFFIXES = (SUFFIX, *(suffix for each in (*FORMATS, SCENARIO) for suffix in each.suffixes), ".png")
_FIRST_SIZE = QSize(1600, 960)
_INPUTS = f"Captures, logs, traces, scenarios and pictures (*{' *'.join(_SUFFIXES)});;All files (*)"


class MainWindow(QMainWindow):
    def __init__(self, preferences: Preferences, options: Options = DEFAULT_OPTIONS) -> None:
        super().__init__()
        self.preferences, self._options = preferences, options
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.tabs = QTabWidget(documentMode=True, tabsClosable=True, movable=True, tabBarAutoHide=True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideMiddle)
        self.tabs.tabBar().setAccessibleName("Open captures")
        self.tabs.tabBar().setExpanding(False)
        self.tabs.tabBar().setSelectionBehaviorOnRemove(QTabBar.SelectionBehavior.SelectPreviousTab)
        self.tabs.currentChanged.connect(self.refresh)
        self.tabs.tabCloseRequested.connect(lambda index: self.close_document(self.documents[index]))
        self.start_page = StartPage()
        self.start_page.chosen.connect(self.open)
        self.start_page.browse.connect(self.browse)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.tabs)
        self.setCentralWidget(self._pages)

        self.commands = Actions(self, commands.MENUS, preferences.keys)
        self.commands.menus["Open recent"].aboutToShow.connect(self._list_recent)
        self.commands.menus["Open example"].aboutToShow.connect(self._list_examples)
        self.toolbar: Toolbar = Toolbar(self.commands, commands.TOOLBAR)
        self.toolbar.lane_chosen.connect(lambda lane: self.session.set_lane(lane))
        self.toolbar.find_field.entered.connect(self.find_next)
        self.toolbar.find_field.escaped.connect(lambda: self.workspace.searcher.cancel())
        self.toolbar.find_field.escaped.connect(lambda: self.workspace.setFocus())
        self.addToolBar(self.toolbar)
        self.status: Status = Status()
        self.setStatusBar(self.status)
        self._playing = False
        observe(self, theme.changed, self._draw_icons)
        self._draw_icons()
        if not self.restoreGeometry(QByteArray(preferences.geometry)):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() * 0.9))
        self.start_page.show_recent(preferences.recent)
        self.refresh()

    @property
    def documents(self) -> list[Document]:
        return [tab for tab in map(self.tabs.widget, range(self.tabs.count())) if isinstance(tab, Document)]

    @property
    def document(self) -> Document:
        return cast(Document, self.tabs.currentWidget())

    @property
    def workspace(self) -> Workspace:
        assert self.document.workspace
        return self.document.workspace

    @property
    def session(self) -> Session:
        return self.workspace.session

    # Opening, saving and closing

    def browse(self) -> None:
        names, _ = QFileDialog.getOpenFileNames(self, "Open", str(self.preferences.folder), _INPUTS)
        self.open_all([Path(name) for name in names])

    def open_all(self, paths: Iterable[Path]) -> None:
        for path in paths:
            self.open(path)

    def open(self, path: Path) -> Document | None:
        """Start opening any input, or go to its tab."""
        path = path.absolute()
        if path.suffix.lower() == ".png":
            sharing.return_to_picture(self, path)
            return None
        document = next((each for each in self.documents if each.path.resolve() == path.resolve()), None)
        if document:
            self.tabs.setCurrentWidget(document)
            return document
        if is_scenario(path) and path.is_file() and not self._may_run(path):
            return None
        document = self.add_document(path)
        document.when_ready(lambda: self._remember(path))
        document.load()
        return document if document in self.documents else None

    def add_document(self, path: Path) -> Document:
        document = Document(path, self._options, self.preferences)
        document.changed.connect(self.refresh)
        document.workspace_made.connect(self._adopt)
        document.workspace_made.connect(lambda made: made.panel_built.connect(partial(attach, self, document)))
        document.abandoned.connect(lambda: self.close_document(document))
        document.working.connect(self.status.show_work)
        document.saved.connect(self._remember)
        document.said.connect(self.say)
        self.tabs.setCurrentIndex(self.tabs.addTab(document, ""))
        self.refresh()
        document.setFocus()
        return document

    def save(self, document: Document, then: Callable[[], object] | None = None) -> None:
        if document.is_capture_file and not document.temporary and not _is_example(document.path):
            document.save(document.path, then)
        else:
            self.save_as(document, then)

    def save_as(self, document: Document, then: Callable[[], object] | None = None) -> None:
        suggested = self.folder_for(document) / document.path.with_suffix(SUFFIX).name
        dialog = QFileDialog(self, "Save as a capture", str(suggested), f"Captures (*{SUFFIX})")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(SUFFIX)
        accepted = dialog.exec()
        dialog.deleteLater()
        if accepted:
            target = Path(dialog.selectedFiles()[0])
            try:
                refuse_overwriting(target, *(() if document.is_capture_file else (document.path,)))
            except OutputError as error:
                tell(self, f"{target.name} was not saved", Failed.of(error))
                return
            document.save(target, then)

    def folder_for(self, document: Document) -> Path:
        """Where to suggest that files made from a document go."""
        return self.preferences.folder if document.temporary or _is_example(document.path) else document.path.parent

    def close_document(self, document: Document) -> None:
        if self._may_close(document, partial(self.close_document, document)):
            document.hide()
            self.tabs.removeTab(self.tabs.indexOf(document))
            document.discard()
            self.refresh()
            (self.document if self.documents else self.start_page).setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(self._may_close(document, self.close) for document in self.documents):
            event.ignore()
            return
        self.preferences.geometry = bytes(self.saveGeometry().data())
        for document in self.documents:
            document.discard()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        # A question asked during the drop would freeze the program that the file came from.
        QTimer.singleShot(0, self, lambda: self.open_all(paths))

    # Commands

    def say(self, text: str) -> None:
        self.status.say(text)

    def find_next(self, backwards: bool = False) -> None:
        text = self.toolbar.find_field.text().strip()
        if text:
            title, nothing = f"Find {'previous' if backwards else 'next'} {text}", f"Nothing matches {text}"
            self.workspace.searcher.move(
                title, lambda session: session.find(text, backwards), partial(self.say, nothing)
            )
        else:
            self.toolbar.find_field.begin()

    def toggle_bookmark(self) -> None:
        bookmarks, event = self.session.bookmarks, self.session.selected
        mark = bookmarks.get(event)
        if not (mark and mark.note) or ask(self, "Remove this bookmark and its note?", mark.note, "Remove"):
            bookmarks.toggle(event)

    def turn_tab(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())
        self.document.setFocus()

    def show_palette(self) -> None:
        Palette(self, self.commands).show()

    def show_shortcuts(self) -> None:
        ShortcutSheet(self, self.commands).open()

    def show_caveats(self) -> None:
        lines = caveats(self.session.capture) or ["Every call was modelled, and every rule was checked."]
        inform(self, f"What queuescope could not see in {self.document.path.name}", "\n\n".join(lines))

    def show_about(self) -> None:
        from importlib.metadata import version  # Too slow for the way to the first paint.

        about = "A debugger for Direct3D command submission.\nIcons: Codicons by Microsoft, CC BY 4.0."
        inform(self, f"queuescope {version('queuescope')}", about)

    def apply_preferences(self) -> None:
        if theme.chosen() != self.preferences.theme:
            theme.choose(self.preferences.theme)
        for document in self.documents:
            if document.workspace:
                document.workspace.apply_preferences()

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        space = overriding and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
        if space and isinstance(self.focusWidget(), QAbstractButton | QComboBox):
            event.accept()  # Space presses a focused button, whatever else it is the key of.
            return True
        return super().event(event)

    def refresh(self) -> None:
        """Bring the title, tabs, actions and bars up to date."""
        documents = self.documents
        for index, document in enumerate(documents):
            self.tabs.setTabText(index, without_mnemonic(document.title))
            self.tabs.setTabToolTip(index, tooltip(str(document.path)))
        self.setWindowTitle(f"{self.document.title} - queuescope" if documents else "queuescope")
        self._pages.setCurrentWidget(self.tabs if documents else self.start_page)
        self._show_session()

    def _show_session(self) -> None:
        workspace = self.document.workspace if self.tabs.count() else None
        self.commands.refresh()
        self.status.show_session(workspace.session if workspace else None)
        self.toolbar.show_session(workspace.session if workspace and workspace.ready else None)
        playing = workspace is not None and workspace.playback.playing
        if playing != self._playing:
            self._playing = playing
            self._draw_play_icon()

    def _adopt(self, workspace: Workspace) -> None:
        session = workspace.session
        for notifier in (session.moved, session.selection_changed, session.lane_changed, session.breakpoints.changed):
            observe(workspace, notifier, self._show_session)
        workspace.working.connect(self.status.show_work)
        workspace.searcher.refused.connect(self.say)
        workspace.timeline.pointer.said.connect(self.say)
        for signal in (workspace.searcher.working, workspace.searcher.rested):
            signal.connect(self._show_session)
        workspace.playback.changed.connect(self._show_session)
        workspace.tree.changed.connect(self._show_session)
        workspace.tree.menu_wanted.connect(self._show_tree_menu)
        workspace.timeline.menu_opening.connect(lambda menu: self._extend(menu, commands.ON_TIMELINE))

    def _show_tree_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._extend(menu, commands.ON_TREE)
        menu.popup(at)

    def _extend(self, menu: QMenu, groups: Iterable[Sequence[str]]) -> None:
        for group in groups:
            menu.addSeparator()
            menu.addActions([self.commands[name] for name in group])

    def _draw_icons(self) -> None:
        self.commands.draw_icons()
        self._draw_play_icon()

    def _draw_play_icon(self) -> None:
        self.commands["play"].setIcon(icon("debug-pause" if self._playing else self.commands.commands["play"].icon))

    def _list_recent(self) -> None:
        self._list_files("Open recent", [(path, Path(path)) for path in self.preferences.recent])

    def _list_examples(self) -> None:
        self._list_files("Open example", [(example.title, example.capture) for example in examples()])

    def _list_files(self, title: str, files: list[tuple[str, Path]]) -> None:
        menu = self.commands.menus[title]
        menu.clear()
        for text, path in files:
            menu.addAction(without_mnemonic(text)).triggered.connect(lambda _=False, path=path: self.open(path))
        if not files:
            menu.addAction("No files yet").setEnabled(False)

    def _remember(self, path: Path) -> None:
        if not _is_example(path):
            self.preferences.remember(path)
            self.start_page.show_recent(self.preferences.recent)

    def _may_run(self, path: Path) -> bool:
        explanation = (
            f"{path} is a Python program. It can do anything that you can, so run it only if you trust it. "
            "While it is open, it runs again each time that it changes."
        )
        return bool(ask(self, f"Run {path.name}?", explanation, "Run"))

    def _may_close(self, document: Document, try_again: Callable[[], object]) -> bool:
        """If the user chooses to save first, the answer is no, and `try_again` is called once the file is written."""
        name = document.path.name
        if document.writing and not ask(self, "Stop saving?", f"A file made from {name} is not finished.", "Stop"):
            return False
        if not (document.unsaved and document.workspace):
            return True
        self.tabs.setCurrentWidget(document)
        explanation = f"It has {counted(len(document.workspace.session.bookmarks), 'bookmark')}, with unsaved changes."
        answer = ask(self, f"Save the bookmarks and notes of {name}?", explanation, "Save", "Discard", default="Save")
        if answer == "Save":
            self.save(document, try_again)
        return answer == "Discard"


def _is_example(path: Path) -> bool:
    return path.resolve().parent == data_path("captures").resolve()
