"""A strip that shows background work, with its Cancel button."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QPushButton, QSizePolicy, QWidget

from queuescope_app.background.jobs import Background, Job
from queuescope_app.background.worker import Progressed

_STEPS = 1000
_WIDEST_TITLE = 320


class ProgressStrip(QWidget):
    """It goes away when the work ends, or goes with its owner."""

    def __init__(self, work: Background, title: str) -> None:
        super().__init__()
        self._title = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, _WIDEST_TITLE)
        self.label = QLabel(f"{self._title}…", textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.label.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.label.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{self._title}: simulating…"))
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setAccessibleName(title)
        self.bar.setFixedSize(180, 10)
        self.cancel = QPushButton("Cancel")
        self.cancel.clicked.connect(work.cancel)
        layout = self._layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.label, self.bar, self.cancel):
            layout.addWidget(widget, 0, Qt.AlignmentFlag.AlignVCenter)
        work.progressed.connect(self._show)
        work.ended.connect(self.deleteLater)
        work.destroyed.connect(self.deleteLater)

    def offer_to_stop(self, job: Job) -> None:
        self.stop = QPushButton("Stop and show")
        self.stop.setToolTip("Keep what the scenario has done so far")
        self.stop.clicked.connect(job.stop_early)
        self._layout.insertWidget(2, self.stop)
        self.setTabOrder(self.stop, self.cancel)

    def _show(self, report: Progressed) -> None:
        count = f" ({report.done:,})" if report.done and not report.total else ""
        self.label.setText(f"{self._title}: {report.stage[:1].lower()}{report.stage[1:]}{count}…")
        self.bar.setMaximum(_STEPS if report.total else 0)
        self.bar.setValue(_STEPS * report.done // max(report.total, 1))
