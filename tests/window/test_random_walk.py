"""Thousands of random actions over every example. pytest-qt fails the test on any exception in a slot or a paint."""

import gc
import random
import threading
import weakref

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from queuescope.examples import examples
from queuescope_app import theme
from support.window import flush

ACTIONS_PER_EXAMPLE = 240
ACTIONS_PER_PAINT = 20
"""Painting is most of the time, so it waits for a few actions, as it does under a held key."""
LEAVE_THE_CAPTURE = {"open", "save", "save_as", "close", "quit", "reload", "bookmark"}
"""These, and the analyses, which start processes and open tabs, have tests of their own."""
NOT_CLICKED = ("QDockWidget", "QDockWidgetTitleButton")
SLOW = ("theme", "export", "copy_image", "about", "palette", "shortcuts", "reset_layout", "go_to", "note")
TEXTS = ["Draw", "+Draw -Depth", "$violation()", "$hold()", "$frame(1)", "7", "((", "$queue(x", "no such thing", ""]
TREE_KEYS = ["Up", "Down", "Left", "Right", "Home", "End", "PgDown", "Return", "*", "-"]


class Walk:
    def __init__(self, user, seed):
        self.user, self.window, self.random = user, user.window, random.Random(seed)
        places = self.window.commands.places
        self.names = [name for name in places if name not in LEAVE_THE_CAPTURE and places[name] != "Analyse"]

    def act(self):
        moves = {self.command: 12, self.click: 4, self.tree_key: 3, self.search: 1, self.drag: 1, self.bookmark: 0.5}
        self.random.choices(list(moves), list(moves.values()))[0]()
        while box := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            box.close()
            self.user.activate()

    def key(self, key, widget):
        combination = QKeySequence(key)[0]
        QTest.keyClick(widget, combination.key(), combination.keyboardModifiers())

    def command(self):
        name = self.random.choice(self.names)
        if name.startswith(SLOW) and self.random.random() > 0.15:
            self.command()
        elif keys := self.window.commands.keys(name):
            self.key(keys[0], self.window.focusWidget() or self.window)
        else:
            self.window.commands[name].trigger()

    def somewhere(self):
        workspace = self.window.workspace
        at = QPoint(self.random.randrange(workspace.width()), self.random.randrange(workspace.height()))
        widget = workspace.childAt(at) or workspace.timeline
        return widget, widget.mapFrom(workspace, at)

    def click(self):
        widget, at = self.somewhere()
        if not any(map(widget.inherits, NOT_CLICKED)) and "analysis" not in type(widget.parent()).__module__:
            button = self.random.choice([Qt.MouseButton.LeftButton] * 4 + [Qt.MouseButton.RightButton])
            self.random.choice([QTest.mouseClick] * 4 + [QTest.mouseDClick])(widget, button, pos=at)
            QTest.mouseRelease(widget, button, pos=at)

    def drag(self):
        canvas = self.window.workspace.timeline.canvas
        start, end = (
            QPoint(self.random.randrange(canvas.width()), self.random.randrange(canvas.height())) for _ in "ab"
        )
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=start)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=end)

    def tree_key(self):
        if self.user.tree:
            self.key(self.random.choice(TREE_KEYS), self.user.tree)

    def search(self):
        field = self.random.choice([self.window.toolbar.find_field, self.window.workspace.tree.filter])
        field.setText(self.random.choice(TEXTS))
        self.key("Return", field)

    def bookmark(self):
        self.key("Ctrl+B", self.window)


def census(window):
    flush()
    gc.collect()
    flush()
    return len(window.findChildren(QObject)), len(QApplication.allWidgets()), len(theme.changed._listeners)


def walk_through(user, example, actions):
    """Returns a weak reference to the capture that was open."""
    user.open(example.capture)
    walk = Walk(user, example.name)
    for number in range(actions):
        walk.act()
        if number % ACTIONS_PER_PAINT == 0:
            flush()
    user.settle()
    user.session.bookmarks.replace([])
    capture = weakref.ref(user.session.capture)
    user.window.close_document(user.window.document)
    return capture


def test_a_random_walk_raises_nothing_and_leaks_nothing(user):
    user.window.resize(1000, 600)
    walk_through(user, examples()[0], 60)  # Qt makes some objects of its own on first use.
    before, threads = census(user.window), threading.active_count()
    captures = {example.name: walk_through(user, example, ACTIONS_PER_EXAMPLE) for example in examples()}
    user.wait(lambda: threading.active_count() <= threads)  # One that paints a picture keeps its capture till it ends.
    after = census(user.window)
    assert [name for name, capture in captures.items() if capture()] == []
    assert all(now <= then + 3 for now, then in zip(after, before, strict=True)), (before, after)
