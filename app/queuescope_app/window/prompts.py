"""Dialogs that ask for one line of text: an event id or a note."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget
from shiboken6 import isValid

from queuescope.capture.words import event_title
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.errors import InputError, QueuescopeError
from queuescope_app import theme
from queuescope_app.background.searching import Searcher
from queuescope_app.timeline.text import one_line
from queuescope_app.window.messages import plain_label


class Prompt(QDialog):
    """It stays open, and says why, for as long as `take` raises one of our errors."""

    def __init__(self, parent: QWidget, title: str, label: str, take: Callable[[str], object], text: str = "") -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)
        self._take = take
        self.field = QLineEdit(text)
        self.field.setAccessibleName(title)
        self.field.selectAll()
        self.problem = plain_label(wrap=True)
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.WindowText, theme.current().error_text)
        self.problem.setPalette(palette)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.form = QFormLayout()
        self.row = QHBoxLayout()
        self.row.addWidget(self.field)
        prompt = plain_label(label)
        prompt.setBuddy(self.field)
        self.form.addRow(prompt, self.row)
        layout = QVBoxLayout(self)
        layout.addLayout(self.form)
        layout.addWidget(self.problem)
        layout.addWidget(buttons)
        self.field.setFocus()

    def accept(self) -> None:
        try:
            self._take(self.field.text())
        except QueuescopeError as error:
            self.problem.setText(one_line(str(error)))
        else:
            super().accept()


def ask_event(parent: QWidget, session: Session) -> None:
    last = len(session.capture.calls)

    def go(text: str) -> None:
        digits = text.strip().removeprefix("#").replace(",", "")
        if not (digits.isdecimal() and len(digits) < 12 and session.go_to(int(digits))):
            raise InputError(f"Event ids run from 1 to {last:,}.")

    prompt = Prompt(parent, "Go to event", "&Event id:", go)
    prompt.field.setPlaceholderText(f"1 to {last:,}")
    prompt.open()


def ask_note(parent: QWidget, session: Session, searcher: Searcher) -> None:
    """It opens at once, also if the event is still being searched for, or the note's letters would be commands."""
    event, capture = NONE, session.capture

    def take(note: str) -> None:
        if event == NONE:
            raise InputError("The search has not ended yet." if searcher.busy else "No event is selected.")
        session.bookmarks.set_note(event, note)

    def aim() -> None:
        nonlocal event
        if isValid(prompt) and (event := session.selected) != NONE:
            title = f"Note on event {capture.call_of(event) + 1}, {one_line(event_title(capture, event), 40)}"
            prompt.setWindowTitle(title)
            prompt.field.setAccessibleName(title)
            prompt.problem.clear()
            if (mark := session.bookmarks.get(event)) and mark.note:
                prompt.field.setText(" / ".join(filter(None, (mark.note, typed := prompt.field.text()))))
                if not typed:
                    prompt.field.selectAll()

    prompt = Prompt(parent, "Note on the event that is being searched for", "&Note:", take)
    searcher.after_moves("Note", aim)
    prompt.open()
