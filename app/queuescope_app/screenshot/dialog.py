"""The export dialog."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from queuescope.capture.meta import Bookmark
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.errors import QueuescopeError
from queuescope.output import refuse_overwriting
from queuescope.text import capitalized
from queuescope_app.background.jobs import Task
from queuescope_app.background.progress import ProgressStrip
from queuescope_app.screenshot import request
from queuescope_app.screenshot.choices import choices_for, picture_of_view
from queuescope_app.screenshot.order import Order
from queuescope_app.screenshot.studio import Studio
from queuescope_app.timeline.widget import TimelineWidget

_PREVIEW_DELAY_MS = 120
_PROGRESS_DELAY_MS = 300
_FILTERS: dict[request.Format, str] = {
    "png": "PNG image (*.png)",
    "svg": "SVG drawing (*.svg)",
    "pdf": "PDF document (*.pdf)",
}


class ExportDialog(QDialog):
    done_with = Signal(str)
    """What became of the picture, in words."""

    def __init__(self, session: Session, window: QWidget, timeline: TimelineWidget, source: Path, folder: Path) -> None:
        """`source` is the input, which is never overwritten. `folder` is offered first."""
        super().__init__(window)
        self.setWindowTitle("Export image")
        self._session, self._window, self._source, self._folder = session, window, source, folder
        self._defaults = picture_of_view(session, timeline)
        self._choices = choices_for(session)
        self._studio = Studio(self, session.capture)
        self._work: Task | None = None
        """The preview, saving or copying that is under way."""

        self.what, self.format, self.theme = QComboBox(), QComboBox(), QComboBox()
        self.what.addItems([choice.text for choice in self._choices])
        self.what.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.what.setMinimumContentsLength(24)
        self.format.addItems([kind.upper() for kind in _FILTERS])
        self.theme.addItems(["Light", "Dark"])
        self.theme.setCurrentText(self._defaults.theme.capitalize())
        self.picture_width = QSpinBox(minimum=request.MIN_WIDTH, maximum=request.MAX_SIDE, singleStep=80)
        self.picture_width.setValue(self._defaults.width)
        self.picture_height = QSpinBox(minimum=0, maximum=request.MAX_SIDE, singleStep=request.MIN_HEIGHT)
        self.picture_height.setSpecialValueText("As needed")
        self.scale = QDoubleSpinBox(minimum=request.MIN_SCALE, maximum=request.MAX_SCALE, singleStep=0.5, suffix="×")
        self.scale.setValue(self._defaults.scale)
        self.callout = QLineEdit()
        self.callout.setPlaceholderText(
            "Select an event first" if session.selected == NONE else "A note on the selection"
        )
        self.anonymize = QCheckBox("&Replace names")
        self.anonymize.setToolTip("Of objects, markers, threads and files. The filter and bookmarks are left out.")
        self.anonymize.toggled.connect(self._changed)
        self.preview = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.preview.setAccessibleName("Preview")
        self.preview.setFrameShape(QLabel.Shape.StyledPanel)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._over_preview = QHBoxLayout(self.preview)
        self.status = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS)
        self._timer.timeout.connect(self._show_preview)
        self._lay_out()
        for box in (self.what, self.format, self.theme):
            box.currentIndexChanged.connect(self._changed)
        for field in (self.picture_width, self.picture_height, self.scale, self.callout):
            field.textChanged.connect(self._changed)
        self._changed()

    def save(self, path: Path) -> None:
        """Close on success. On failure stay open, and say why."""

        def start() -> Task:
            refuse_overwriting(path, self._source)
            return self._studio.save(self._order(), path)

        self._deliver(start, f"Saving {path.name}", f"Wrote {path}")

    def done(self, result: int) -> None:
        self._timer.stop()
        if self._work:
            self._work.cancel()
        self._studio.close()
        super().done(result)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._timer.start()

    def _lay_out(self) -> None:
        form = QFormLayout()
        for label, field in (
            ("Sho&w", self.what),
            ("&Format", self.format),
            ("&Theme", self.theme),
            ("W&idth", self.picture_width),
            ("&Height", self.picture_height),
            ("Sc&ale", self.scale),
            ("Call&out", self.callout),
        ):
            form.addRow(label, field)
            field.setAccessibleName(label.replace("&", ""))
        form.addRow("", self.anonymize)
        form.addRow(QLabel("Bookmarks' notes are shown as callouts too.", wordWrap=True))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.copy_button = buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = buttons.addButton("&Save…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.copy_button.clicked.connect(self._copy)
        buttons.accepted.connect(self._ask_where)
        buttons.rejected.connect(self.reject)
        top, bottom, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addLayout(form)
        top.addWidget(self.preview, 1)
        bottom.addWidget(self.status, 1)
        bottom.addWidget(buttons)
        whole.addLayout(top, 1)
        whole.addLayout(bottom)
        self.save_button.setDefault(True)  # This only takes once the button is inside the dialog.
        self.resize(1080, 600)

    def _kind(self) -> request.Format:
        return list(_FILTERS)[self.format.currentIndex()]

    def _order(self) -> Order:
        choice, anonymize = self._choices[self.what.currentIndex()], self.anonymize.isChecked()
        callouts = () if anonymize else self._defaults.callouts
        if self.callout.text().strip():
            callouts += (Bookmark(self._session.selected, self.callout.text()),)
        picture = replace(
            self._defaults,
            subject=choice.subject,
            width=self.picture_width.value(),
            height=self.picture_height.value() or None,
            scale=self.scale.value(),
            theme=self.theme.currentText().lower(),
            callouts=callouts,
        )
        return Order.of(self._session, picture, self._window, choice.framing, anonymize=anonymize)

    def _changed(self) -> None:
        subject = self._choices[self.what.currentIndex()].subject
        for field in (self.theme, self.picture_width, self.picture_height):
            field.setEnabled(subject != "window")
        self.scale.setEnabled(self._kind() == "png")
        self.callout.setEnabled(subject == "timeline" and self._session.selected != NONE)
        self._timer.start()

    def _show_preview(self) -> None:
        """One that is under way is left to finish: cancelling would cost the next a new process."""
        if self._work:
            self._timer.start()
            return
        kind, density = self._kind(), self.devicePixelRatioF()
        room = self.preview.contentsRect().size() * density

        def show(image: QImage, size: tuple[int, int]) -> None:
            pixmap = QPixmap.fromImage(image)
            pixmap.setDevicePixelRatio(density)
            self._offer(pixmap)
            self.status.setText(f"{size[0]} × {size[1]}{' pixels' if kind == 'png' else ', vector'}")

        def stopped() -> None:
            self.preview.clear()
            self.status.setText("The preview was cancelled")
            self.anonymize.setChecked(False)

        if task := self._begin(lambda: self._studio.preview(self._order(), kind, room, density), "Preview", stopped):
            task.succeeded.connect(lambda result: show(*result))
            task.failed.connect(lambda _: self._offer(QPixmap()))
        else:
            self._offer(QPixmap())

    def _offer(self, preview: QPixmap) -> None:
        """A picture that has no preview cannot be made."""
        self.preview.setPixmap(preview)
        for button in (self.save_button, self.copy_button):
            button.setEnabled(not preview.isNull())

    def _copy(self) -> None:
        self._deliver(lambda: self._studio.copy(self._order()), "Copying", "Copied the image")

    def _deliver(self, start: Callable[[], Task], title: str, outcome: str) -> None:
        if task := self._begin(start, title, lambda: self.status.setText("Cancelled")):
            self._timer.stop()
            task.succeeded.connect(lambda _: self.done_with.emit(outcome))
            task.succeeded.connect(self.accept)

    def _begin(self, start: Callable[[], Task], title: str, stopped: Callable[[], None]) -> Task | None:
        """It replaces any work that is under way. None if it is refused at once. `stopped` answers its Cancel."""
        try:
            task = start()
        except QueuescopeError as error:
            self._refuse(str(error))
            return None
        if self._work:
            self._work.cancel()
        self._work = task
        task.failed.connect(lambda failure: self._refuse(failure.message))
        task.ended.connect(self._ended)
        strip = ProgressStrip(task, title)
        strip.hide()
        strip.setAutoFillBackground(True)
        strip.setContentsMargins(12, 8, 12, 8)
        strip.cancel.setAutoDefault(False)
        strip.cancel.clicked.connect(stopped)
        self._over_preview.addWidget(strip, 0, Qt.AlignmentFlag.AlignCenter)
        QTimer.singleShot(_PROGRESS_DELAY_MS, strip, strip.show)
        return task

    def _ended(self) -> None:
        self._work = None

    def _ask_where(self) -> None:
        kind = self._kind()
        chooser = QFileDialog(self, "Export image", str(self._folder), _FILTERS[kind])
        chooser.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix(kind)
        chooser.selectFile(f"{'anonymous' if self.anonymize.isChecked() else self._source.stem}.{kind}")
        chooser.fileSelected.connect(lambda name: self.save(Path(name)))
        chooser.open()

    def _refuse(self, cause: str) -> None:
        self.status.setText(f"⚠ {capitalized(cause)}")
