"""The toolbar: the commonest commands, the scope of stepping, and the search field."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QToolBar, QWidget

from queuescope.capture.enums import LaneKind
from queuescope.capture.meta import Lane
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.debug.state.lives import queue_lanes, thread_lanes
from queuescope.export.caveats import tally
from queuescope_app.timeline.text import one_line
from queuescope_app.window.actions import Actions
from queuescope_app.window.messages import plain_label
from queuescope_app.window.search_field import SearchField

_MOST_LISTED = 250
"""Of threads, and of queues. Any other is listed once it has been chosen through the selection."""


class Toolbar(QToolBar):
    lane_chosen = Signal(int)

    def __init__(self, actions: Actions[Any], groups: Iterable[Sequence[str]]) -> None:
        super().__init__("Toolbar", movable=False)
        self.setAccessibleName("Toolbar")
        self.setIconSize(QSize(16, 16))
        self.setContentsMargins(2, 0, 4, 0)
        self.scope = QComboBox(minimumContentsLength=14)
        self.scope.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.scope.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.scope.setAccessibleName("What stepping goes through")
        self.scope.setToolTip("What stepping goes through")
        self.scope.activated.connect(lambda row: self.lane_chosen.emit(self.scope.itemData(row)))
        self._lanes: object = None
        self.tally = plain_label()
        self.tally.setContentsMargins(4, 0, 4, 0)
        beside: dict[str, QWidget] = {"step_out": self.scope, "next_finding": self.tally}
        for group in groups:
            for name in group:
                self.addAction(actions[name])
                button = self.widgetForAction(actions[name])
                button.setAccessibleName(actions.commands[name].title)
                button.setMinimumSize(26, 26)
                if name in beside:
                    self.addWidget(beside[name])
            last_line = self.addSeparator()
        self.removeAction(last_line)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.find_field = SearchField("Find", "Find a name or an event id")
        self.find_field.setMaximumWidth(300)
        self.addWidget(self.find_field)

    def show_session(self, session: Session | None) -> None:
        lanes = session.capture.lanes if session else ()
        if lanes is not self._lanes:
            self._lanes = lanes
            self.scope.clear()
            self.scope.addItem("Whole run", NONE)
            for kind in (thread_lanes(session.capture), queue_lanes(session.capture)) if session else ():
                for lane in kind[:_MOST_LISTED]:
                    self.scope.addItem(_scope_text(lanes[lane]), lane)
            self.tally.setText(tally(session.capture.findings) if session else "")
        chosen = session.lane if session else NONE
        if self.scope.findData(chosen) < 0:
            self.scope.addItem(_scope_text(lanes[chosen]), chosen)
        self.scope.setCurrentIndex(self.scope.findData(chosen))
        self.scope.setEnabled(session is not None)
        self.find_field.setEnabled(session is not None)


def _scope_text(lane: Lane) -> str:
    return f"{'Thread' if lane.kind == LaneKind.THREAD else 'Queue'} {one_line(lane.name, 40)}"
