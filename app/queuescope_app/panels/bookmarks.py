"""The list of bookmarks, and the note on the selected event."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QHBoxLayout, QLineEdit

from queuescope.columns import NONE
from queuescope.debug.describe import event_name
from queuescope.debug.session import Session
from queuescope.text import shorten
from queuescope_app.background.searching import Searcher
from queuescope_app.panels.base import Panel, button, named
from queuescope_app.panels.item_list import ItemList


class BookmarksPanel(Panel):
    def __init__(self, session: Session, searcher: Searcher) -> None:
        super().__init__(session, "Bookmarks", session.bookmarks.changed, session.selection_changed)
        self.list = ItemList(
            "Bookmarks", "Press Ctrl+B on an event, or write a note below. Both are saved with the capture."
        )
        self.note = named(QLineEdit(), "Note on the selected event")
        self.toggle_button = button("Add", "Add or remove the bookmark")
        row = QHBoxLayout()
        row.addWidget(self.note, 1)
        row.addWidget(self.toggle_button)
        self.column.addWidget(self.list, 1)
        self.column.addLayout(row)
        self.setFocusProxy(self.list)
        self.list.itemSelectionChanged.connect(self._visit)
        self.list.itemActivated.connect(lambda _: self.note.setFocus())
        self.list.removal_asked.connect(self._remove)
        self.note.textEdited.connect(searcher.give_up_moves)  # The rest of the note would go to another event.
        # Every key is kept at once, so that no note is lost by closing the window in the middle of it.
        self.note.textEdited.connect(lambda text: session.bookmarks.set_note(session.selected, text))
        self.toggle_button.clicked.connect(lambda: session.bookmarks.toggle(session.selected))

    def refresh(self) -> None:
        capture, marks, event = self.session.capture, self.session.bookmarks, self.session.selected
        mark = marks.get(event)
        texts = [
            f"{number}. "
            + f"{shorten(each.note)}  ·  " * bool(each.note)
            + "its event is gone; now on " * bool(marks.missing(each))
            + event_name(capture, each.event)
            for number, each in enumerate(marks, 1)
        ]
        with QSignalBlocker(self.list):
            self.list.show_texts(texts)
            if mark:
                self.list.setCurrentRow(list(marks).index(mark))
            else:
                self.list.clearSelection()
        if self.note.text() != (text := mark.note if mark else ""):
            self.note.setText(text)
        self.note.setPlaceholderText(
            "Select an event first" if event == NONE else f"Note on {event_name(capture, event)}"
        )
        self.toggle_button.setText("Remove" if mark else "Add")
        for widget in (self.note, self.toggle_button):
            widget.setEnabled(event != NONE)

    def _visit(self) -> None:
        for index in self.list.selectedIndexes():
            if index.row() < len(self.session.bookmarks):
                self.session.select(self.session.bookmarks[index.row()].event)

    def _remove(self) -> None:
        if self.session.bookmarks.get(self.session.selected):
            self.session.bookmarks.toggle(self.session.selected)
