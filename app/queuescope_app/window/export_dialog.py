"""Asks where a report or another export goes, and how much of the run it holds."""

from itertools import pairwise
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QHBoxLayout, QPushButton, QSpinBox, QWidget

from queuescope.errors import InputError, OutputError
from queuescope.output import refuse_overwriting
from queuescope_app.background.jobs import Job
from queuescope_app.window.command import title_of
from queuescope_app.window.document import Document
from queuescope_app.window.exports import EXPORTS, Order, write
from queuescope_app.window.messages import ask, plain_label
from queuescope_app.window.prompts import Prompt


class ExportFileDialog(Prompt):
    def __init__(self, window: QWidget, document: Document, kind: str, folder: Path) -> None:
        export = EXPORTS[kind]
        title = title_of(export.text)
        super().__init__(window, title, "&Save to:", self._start, str(folder / f"{document.path.stem}{export.suffix}"))
        self.setMinimumWidth(600)
        self._document, self._kind, self._folder = document, kind, folder
        assert document.opened
        self._frame_count = len(document.opened.capture.frames)
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        self.first, self.last = self._frame_box("First frame", 1), self._frame_box("Last frame", self._frame_count)
        self.anonymize = QCheckBox("&Replace the names of objects, markers, threads and files")
        frames = QHBoxLayout()
        for widget in (self.first, plain_label("to"), self.last):
            frames.addWidget(widget)
        frames.addStretch()
        self.row.addWidget(browse)
        self.form.insertRow(0, plain_label(export.description, wrap=True))
        self.form.addRow("Frames:", frames)
        self.form.addRow("", self.anonymize)
        for pair in pairwise((self.field, browse, self.first, self.last, self.anonymize)):
            self.setTabOrder(*pair)

    def _frame_box(self, name: str, value: int) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=self._frame_count, value=value)
        box.setAccessibleName(name)
        return box

    def _browse(self) -> None:
        option = QFileDialog.Option.DontConfirmOverwrite
        name, _ = QFileDialog.getSaveFileName(self, self.windowTitle(), self.field.text(), options=option)
        if name:
            self.field.setText(name)

    def _start(self, name: str) -> None:
        document, target = self._document, self._folder / Path(name.strip()).expanduser()
        frames = (self.first.value(), self.last.value())
        if not name.strip():
            raise InputError("Name the file to write.")
        if frames[0] > frames[1]:
            raise InputError("The first frame is after the last.")
        if document.loading or not document.opened:
            raise InputError(f"{document.path.name} is being read again; try when that is done.")
        refuse_overwriting(target, document.path)
        if target.is_file() and not ask(self, f"Replace {target.name}?", "A file of that name exists.", "Replace"):
            raise OutputError("Choose another name.")
        order = Order(
            self._kind,
            document.path,
            document.opened.file,
            document.opened.capture.bookmarks,
            target,
            None if frames == (1, self._frame_count) else frames,
            self.anonymize.isChecked(),
            document.options.limits,
        )
        document.write(Job(document, write, order), target)
