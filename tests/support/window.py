"""Drives the real window as a person would: by keys and mouse."""

from contextlib import contextmanager

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from queuescope.debug.tree.rows import row_title
from queuescope_app import theme
from queuescope_app.qt import application
from queuescope_app.window.main_window import MainWindow
from queuescope_app.window.preferences import Preferences

PATIENCE_MS = 60_000


class User:
    def __init__(self, qtbot, preferences=None):
        application()
        self.qtbot = qtbot
        self.window = MainWindow(preferences or Preferences())
        self.window.resize(1280, 720)
        self.window.show()
        self.activate()

    @property
    def session(self):
        return self.window.session

    @property
    def tree(self):
        return self.window.workspace.tree.view

    @property
    def selected(self):
        return row_title(self.session.capture, self.session.selected)

    @property
    def status(self):
        return self.window.status.position.text()

    def activate(self, widget=None):
        widget = widget or self.window
        widget.activateWindow()
        self.wait(widget.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        """Wait for all loading and saving, and for the panels."""
        self.wait(lambda: not any(each.loading or each.writing for each in self.window.documents))
        if self.window.documents:
            self.window.workspace.build_panels()
            self.wait(lambda: self.tree)
        flush()

    def open(self, path):
        self.window.open(path)
        self.settle()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            target = QApplication.activePopupWidget() or QApplication.activeWindow() or self.window
            QTest.keyClick(target.focusWidget() or target, combination.key(), combination.keyboardModifiers())
            flush()

    def type(self, text):
        QTest.keyClicks((QApplication.activePopupWidget() or QApplication.activeWindow()).focusWidget(), text)

    def click(self, widget):
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)
        flush()

    def dialog(self):
        """The dialog that is open, made ready for keys."""
        self.wait(QApplication.activeModalWidget)
        found = QApplication.activeModalWidget()
        self.activate(found)
        return found

    def fill_in(self, text):
        """Type into the open dialog, and press Enter."""
        self.dialog()
        self.type(text)
        self.press("Return")
        if not QApplication.activeModalWidget():
            self.activate()

    def read_message(self):
        box = self.dialog()
        text = box.text()
        self.press("Return")
        self.activate()
        return text

    @contextmanager
    def answering(self, *answers):
        """Answer the dialogs that block, in turn: with a button's text, or a file dialog with a path."""
        waiting, asked = list(answers), []

        def answer():
            box = QApplication.activeModalWidget()
            if not waiting or box is None or box.property("answered"):
                return
            box.setProperty("answered", True)
            given = waiting.pop(0)
            if isinstance(box, QFileDialog):
                box.findChild(QLineEdit, "fileNameEdit").setText(str(given))
                QTimer.singleShot(0, box, box.accept)  # It may ask a question of its own.
            elif isinstance(box, QMessageBox):
                asked.append(box.text())
                QTest.mouseClick(
                    next(each for each in box.buttons() if each.text().replace("&", "") == given),
                    Qt.MouseButton.LeftButton,
                )

        timer = QTimer(interval=5)
        timer.timeout.connect(answer)
        timer.start()
        try:
            yield asked
            self.wait(lambda: not waiting)
        finally:
            timer.stop()

        def moved_on():  # Work that the answer started may do either at any moment.
            return not self.window.isVisible() or QApplication.activeModalWidget()

        if not moved_on():
            self.window.activateWindow()
            self.wait(lambda: self.window.isActiveWindow() or moved_on())

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        rest = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(300, 300), *rest))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(300, 300), *rest))
        flush()

    def titles(self):
        tree = self.tree.tree
        return [tree[row].title for row in range(len(tree))]

    def click_row(self, title, x=250, button=Qt.MouseButton.LeftButton, double=False):
        index = self.tree.model().index(self.titles().index(title), 0)
        self.tree.scrollTo(index)
        at = QPoint(int(x), self.tree.visualRect(index).center().y())
        (QTest.mouseDClick if double else QTest.mouseClick)(self.tree.viewport(), button, pos=at)
        flush()

    def leave(self):
        """Throw the window away, whatever is unsaved."""
        while box := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            box.close()
        for document in self.window.documents:
            document.discard()
        self.window.hide()
        self.window.deleteLater()
        flush()
        theme.choose("system")
        QApplication.clipboard().clear()  # The offscreen clipboard would free its data after Python has ended.


def flush():
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def user(qtbot):
    found = User(qtbot)
    yield found
    found.leave()
