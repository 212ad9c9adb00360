"""The timeline's context menu."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from queuescope.columns import NONE
from queuescope.debug.state.lives import thread_lanes
from queuescope.debug.view import ALL_ARROWS, View
from queuescope_app.timeline.headers import lane_noun
from queuescope_app.timeline.index import TimelineIndex
from queuescope_app.timeline.text import one_line

_MAX_LISTED = 100


def fill_menu(menu: QMenu, view: View, index: TimelineIndex, lane: int) -> None:
    """`lane` is the one that the menu was asked for, or NONE."""
    if marked := view.marked:
        menu.addAction("Zoom to &range", lambda: view.show(*marked))
        menu.addAction("Clear ra&nge", view.unmark)
    menu.addAction("&Whole run", view.fit)
    menu.addSeparator()
    if lane != NONE:
        name = _name(index, lane)
        _toggle(menu, f"&Collapse {name}", lane in view.collapsed, partial(view.set_collapsed, lane))
        _toggle(menu, f"&Pin {name}", lane in view.pinned, partial(view.set_pinned, lane))
        menu.addAction(f"&Hide {name}", lambda: view.set_hidden(lane, True))
    _fill_lanes(menu.addMenu("&Lanes"), view, index)
    arrows = menu.addMenu("&Arrows")
    for text, depth in (("&None", 0), ("&One hop from the selection", 1), ("The whole &chain", ALL_ARROWS)):
        _toggle(arrows, text, view.arrow_depth == depth, partial(_set_depth, view, depth))


def _fill_lanes(menu: QMenu, view: View, index: TimelineIndex) -> None:
    threads = thread_lanes(index.capture)
    fences = [*map(index.fence_lane, index.fences)]
    menu.addAction("&Show all", view.show_all_lanes).setEnabled(bool(view.hidden))
    menu.addAction("&Expand all", lambda: view.arrange(view.hidden, (), view.pinned))
    menu.addAction("&Collapse threads", lambda: view.arrange(view.hidden, view.collapsed | threads, view.pinned))
    menu.addAction("Hide &fences", lambda: view.arrange(view.hidden | fences, view.collapsed, view.pinned))
    menu.addSeparator()
    first, rest = np.split(index.lanes, [_MAX_LISTED])
    listed = [*first.tolist(), *rest[view.hidden.holds(rest)][:_MAX_LISTED].tolist()]
    for lane in listed:
        text = f"{_name(index, lane)} ({lane_noun(index, lane)})"
        _toggle(menu, text, lane not in view.hidden, partial(_set_shown, view, lane))
    if more := len(index.lanes) - len(listed):
        menu.addAction(f"And {more:,} more").setEnabled(False)


def _name(index: TimelineIndex, lane: int) -> str:
    return one_line(index.lane_name(lane), 32).replace("&", "&&")


def _toggle(menu: QMenu, text: str, on: bool, change: Callable[[bool], None]) -> None:
    action = menu.addAction(text, lambda: change(not on))
    action.setCheckable(True)
    action.setChecked(on)


def _set_shown(view: View, lane: int, on: bool) -> None:
    view.set_hidden(lane, not on)


def _set_depth(view: View, depth: int, _on: bool) -> None:
    view.set_arrow_depth(depth)
