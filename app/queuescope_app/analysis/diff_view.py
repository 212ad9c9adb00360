"""What changed between two runs, above their timelines. The two share one scale, and pan and zoom together."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import QSplitter, QTreeWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from queuescope.analysis.diff import Diff
from queuescope.analysis.diff.words import Row, Section, caveats, sections, summary
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.lane_sets import NamedLanes, name_hashes
from queuescope.debug.session import Session
from queuescope.export.caveats import tally
from queuescope.output import replacing
from queuescope_app import theme
from queuescope_app.analysis.comparison_work import ROWS
from queuescope_app.qt import application, observe, tooltip
from queuescope_app.screenshot.devices import png_of
from queuescope_app.timeline.text import one_line
from queuescope_app.timeline.widget import TimelineWidget
from queuescope_app.window.messages import plain_label

_ROW = Qt.ItemDataRole.UserRole
_SIGNS = {"-": "\N{MINUS SIGN}"}
_PICTURE = 1600, 1200


class DiffView(QWidget):
    def __init__(self, diff: Diff, names: tuple[str, str], listed: list[Section]) -> None:
        super().__init__()
        self.sessions = Session(diff.before), Session(diff.after)
        self.timelines = [TimelineWidget(session) for session in self.sessions]
        self._rows: list[Row] = []
        self._anchors = [0, 0]
        """The times in the two runs that are drawn one above the other."""
        self._aligning = self._arranging = False
        self._scrolls = [0, 0]
        self.changes = QTreeWidget()
        self.changes.setUniformRowHeights(True)
        self.changes.setAllColumnsShowFocus(True)
        self.changes.setAccessibleName("Changes")
        self.changes.setHeaderLabels(["Change", "Before", "After"])
        self.changes.currentItemChanged.connect(self._show)
        self._fill(listed)

        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.changes)
        extent = max(session.view.extent for session in self.sessions)
        for side, (word, name) in enumerate(zip(("Before", "After"), names, strict=True)):
            session = self.sessions[side]
            session.view.extent = extent
            session.view.fit()
            title = f"{word}: {one_line(name, 80)} ({tally(session.capture.findings)})"
            self.timelines[side].setAccessibleName(f"{word} timeline")
            splitter.addWidget(_titled(title, self.timelines[side]))
        old, new = (name_hashes(run)[: len(run.lanes)] for run in (diff.before, diff.after))
        for side, session in enumerate(self.sessions):
            observe(self, session.view.range_changed, partial(self._align, side))
            observe(self, session.view.lanes_changed, partial(self._arrange_alike, side))
            if np.array_equal(old, new):
                self.timelines[side].canvas.scrolled.connect(partial(self._scroll_along, side))
        splitter.setSizes([200, 400, 400])
        self.changes.setVisible(bool(self._rows))

        self.summary = plain_label(" ".join([f"{summary(diff)}.", *caveats(diff)]), wrap=True)
        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(splitter, 1)
        self.setFocusProxy(self.changes if self._rows else self.timelines[0])
        observe(self, theme.changed, self._colour)
        self._colour()

    def _fill(self, listed: list[Section]) -> None:
        for section in listed:
            rows = section.rows[: 2 * ROWS]  # Only the findings can be more.
            left_out = section.left_out + len(section.rows) - len(rows)
            more = f" (and {left_out:,} more, which queuescope diff --json lists)" * bool(left_out)
            group = QTreeWidgetItem(self.changes, [section.title + more])
            font = group.font(0)
            font.setBold(True)
            group.setFont(0, font)
            for row in rows:
                finding = row.findings[1] or row.findings[0]
                subject = f"{row.subject}: {finding.message}" if finding else row.subject
                texts = f"{_SIGNS.get(row.sign, row.sign)} {subject}", row.before, row.after
                item = QTreeWidgetItem(group, [one_line(text, 120) for text in texts])
                item.setToolTip(0, tooltip(finding.message if finding else row.subject))
                item.setData(0, _ROW, len(self._rows))
                self._rows.append(row)
        self.changes.expandAll()
        for column in (0, 1):
            self.changes.setColumnWidth(column, min(self.changes.sizeHintForColumn(column), 560) + 40)

    def _colour(self) -> None:
        """A finding that the second run has is in the colour of its severity."""
        for item in self.changes.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive):
            if item.parent() and (finding := self._rows[item.data(0, _ROW)].findings[1]):
                item.setForeground(0, QBrush(theme.current().severity_text(finding.severity)))

    def _show(self, item: QTreeWidgetItem | None) -> None:
        if item is None or not item.parent():
            return
        row, self._aligning = self._rows[item.data(0, _ROW)], True
        spans = [self._select(side, row) for side in (0, 1)]
        lead = 1 if spans[1] else 0
        captures, view = [session.capture for session in self.sessions], self.sessions[lead].view
        self._anchors = [0, 0]
        if span := spans[lead]:
            # What one run lacks is looked for as far into the same frame.
            frame = int(captures[lead].frames.start.searchsorted(span[0], "right")) - 1
            starts = [each[0] for each in spans if each]
            self._anchors = starts if len(starts) == len(spans) else [_frame_start(each, frame) for each in captures]
            if not any(row.findings):
                length = max(1000, *(each[1] - each[0] for each in spans if each))
                margin = length // 4 if row.frame != NONE else 2 * length
                view.show(span[0] - min(margin, *starts), span[0] + length + margin)
        else:
            view.fit()
        self._aligning = False
        self._align(lead)

    def _select(self, side: int, row: Row) -> tuple[int, int] | None:
        """Gives the times of what the row means in that run, if it has any."""
        session, finding, event = self.sessions[side], row.findings[side], row.events[side]
        capture = session.capture
        session.finish()
        session.deselect()
        session.view.unmark()
        span = None
        if finding:
            session.select_finding(capture.findings.index(finding))
            span = (int(capture.occurrences.time[finding.first]),) * 2
        elif row.frame != NONE:
            span = int(capture.frames.start[row.frame]), int(capture.frames.end[row.frame])
            session.view.mark(*span)
        elif event != NONE:
            session.select(event, move=False)
            span = capture.span_of(event)
        return span if span and span[0] != NONE else None

    def _align(self, lead: int) -> None:
        if not self._aligning:
            self._aligning = True
            view, shift = self.sessions[lead].view, self._anchors[1 - lead] - self._anchors[lead]
            self.sessions[1 - lead].view.show(view.start + shift, view.end + shift)
            self._aligning = False

    def _arrange_alike(self, lead: int) -> None:
        if self._arranging:
            return
        source, target = self.sessions[lead], self.sessions[1 - lead]
        view = source.view
        chosen = (NamedLanes.of(source.capture, lanes) for lanes in (view.hidden, view.collapsed, view.pinned))
        self._arranging = True
        target.view.arrange(*(each.found_in(target.capture) for each in chosen))
        self._arranging = False

    def _scroll_along(self, lead: int) -> None:
        canvas, other = self.timelines[lead].canvas, self.timelines[1 - lead].canvas
        scroll = canvas.plan().scroll
        if scroll != self._scrolls[lead]:
            self._scrolls[lead], self._scrolls[1 - lead] = scroll, min(scroll, other.plan().max_scroll)
            other.scroll_to(scroll)


def save_picture(diff: Diff, names: tuple[str, str], path: Path, look: theme.Choice) -> None:
    application(headless=True)
    theme.choose(look)
    view = DiffView(diff, names, sections(diff, ROWS))
    view.resize(*_PICTURE)
    with replacing(path) as stream:
        stream.write(png_of(view.grab().toImage()))
    view.deleteLater()


def _frame_start(capture: Capture, frame: int) -> int:
    return int(capture.frames.start[min(max(frame, 0), len(capture.frames) - 1)])


def _titled(title: str, widget: QWidget) -> QWidget:
    box, label = QWidget(), plain_label(title)
    font = label.font()
    font.setBold(True)
    label.setFont(font)
    layout = QVBoxLayout(box)
    layout.setContentsMargins(0, 4, 0, 0)
    layout.setSpacing(2)
    layout.addWidget(label)
    layout.addWidget(widget, 1)
    return box
