"""A session's tree: its rows, and how they follow and drive the selection."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.filter import Filter
from queuescope.debug.session import Session
from queuescope.debug.tree.flat import FlatTree, Folds, Matching
from queuescope.debug.tree.outline import Outline
from queuescope.debug.tree.rows import Row, Rows


@dataclass(frozen=True)
class Marks:
    """What is true of a row just now."""

    expandable: bool
    expanded: bool
    selected: bool
    related: bool
    """The selection is this node's call, a run of this call, or the other end of a finding."""
    current: bool
    """The playhead is at this row, or inside it while it is folded."""
    future: bool
    context: bool
    """The filter does not match it."""
    breakpoint: bool
    note: str | None
    """Its bookmark's note."""
    finding: int
    finding_inside: bool
    """The finding is on a row that this one hides."""


@dataclass(frozen=True)
class Folding:
    """What a tree adds to its session, as plain data."""

    kind: type[Outline]
    folds: Folds
    cursor: int


class Arrangement:
    """The costly part of a tree. It touches no session, so another thread can build it."""

    def __init__(self, kind: type[Outline], capture: Capture) -> None:
        self.outline = kind.of(capture)
        self.rows = Rows(self.outline)
        self.flat = FlatTree(self.outline, self.rows.flagged)
        self._matching: tuple[Filter, Matching] | None = None

    def matching(self, found: Filter) -> Matching:
        """The costly part of following a filter. The answer is kept, so another thread can ask beforehand."""
        kept = self._matching
        if not kept or kept[0] is not found:
            matches = found.nodes if self.outline.LISTS_NODES else found.calls
            kept = self._matching = found, self.flat.matching(self.outline.per_item(matches, False))
        return kept[1]


class EventTree:
    """It does not observe the session: call `follow` after the session has changed."""

    def __init__(self, session: Session, arrangement: Arrangement) -> None:
        self.session, self.arrangement = session, arrangement
        self.outline, self.flat, self._rows = arrangement.outline, arrangement.flat, arrangement.rows
        self._describe = lru_cache(1024)(self._rows.__getitem__)
        self.cursor = NONE
        """The item that is selected."""
        self._filter: Filter | None = None
        self._selected = NONE
        self._current, self._current_item = NONE, NONE
        self._marked: tuple[int, int] | None = None
        self.follow()

    @classmethod
    def folded(cls, session: Session, folding: Folding) -> Self:
        tree = cls(session, Arrangement(folding.kind, session.capture))
        tree.flat.refold(folding.folds)
        tree.cursor = folding.cursor
        return tree

    def folding(self) -> Folding:
        return Folding(type(self.outline), self.flat.folds(), self.cursor)

    def __len__(self) -> int:
        return len(self.flat)

    def __getitem__(self, row: int) -> Row:
        return self._describe(int(self.flat.items[row]))

    @property
    def cursor_row(self) -> int:
        return NONE if self.cursor == NONE else self.flat.row_of(self.cursor)

    def marks(self, row: int) -> Marks:
        session, flat, item, shown = self.session, self.flat, int(self.flat.items[row]), self[row]
        expanded = flat.is_expanded(row)
        stop = item + 1 if expanded else self.outline.stop(item)
        own = self._rows.worst_finding(item, item + 1)
        finding = self._rows.worst_finding(item, stop) if own == NONE else own
        events = () if shown.event == NONE else (shown.event, session.capture.call_of(shown.event))
        bookmark = next(filter(None, map(session.bookmarks.get, events)), None)
        exact = shown.event in (NONE, session.selected)
        return Marks(
            expandable=flat.can_expand(row),
            expanded=expanded,
            selected=item == self.cursor and exact,
            related=item == self.cursor and not exact,
            current=item <= self._current_item < stop,
            future=not session.at_end and shown.start > session.time,
            context=not flat.is_match(row),
            breakpoint=not session.breakpoints.events.isdisjoint(events),
            note=bookmark.note if bookmark else None,
            finding=finding,
            finding_inside=finding != own,
        )

    def follow(self) -> bool:
        """Catch up with the session's filter, selection and playhead. Returns whether the cursor should be shown."""
        session, outline = self.session, self.outline
        refiltered, reselected = session.filter is not self._filter, session.selected != self._selected
        if refiltered:
            found = self._filter = session.filter
            self.flat.filter(self.arrangement.matching(found) if found else None)
        if reselected:
            self._selected = session.selected
            self.cursor = self._item_of(session.selected, self.cursor)
            if self.cursor == NONE and session.occurrence != NONE:
                self.cursor = self._item_of(int(session.capture.occurrences.other[session.occurrence]), NONE)
            self._unmark()
        if self.cursor != NONE and (reselected or (refiltered and not session.filter)):
            self.flat.reveal(self.cursor)
        if session.current != self._current:
            self._current = session.current
            if session.current == NONE or not outline.holds(session.current):
                self._current_item = NONE
            elif session.current == self._selected:
                self._current_item = self.cursor
            else:
                self._current_item = self._item_of(session.current, self._current_item)
        return refiltered or reselected

    def choose(self, row: int, *, move: bool = True) -> None:
        """Select a row. For a heading, that marks its time on the timeline and moves the playhead to its end."""
        session, shown = self.session, self[row]
        self.cursor, self._selected = int(self.flat.items[row]), shown.event
        self.flat.reveal(self.cursor)
        self._unmark()
        session.select(shown.event, move)
        if shown.event == NONE and NONE not in (shown.start, shown.end):
            session.view.mark(shown.start, shown.end)
            self._marked = session.view.marked
            session.view.reveal(shown.start, shown.end)
            if move and session.follow_selection:
                session.seek_time(max(shown.start, shown.end - 1))  # What starts as it ends is not its own.

    def zoom_to_cursor(self) -> None:
        shown = self._describe(self.cursor)
        if NONE not in (shown.start, shown.end):
            margin = max((shown.end - shown.start) // 10, 50)
            self.session.view.show(shown.start - margin, shown.end + margin)

    def _item_of(self, event: int, near: int) -> int:
        return NONE if event == NONE or not len(self.outline) else self.outline.item_of(event, max(near, 0))

    def _unmark(self) -> None:
        if self._marked and self.session.view.marked == self._marked:
            self.session.view.unmark()
        self._marked = None
