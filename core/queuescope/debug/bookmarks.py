"""The user's marks and notes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from queuescope.capture.meta import Bookmark
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.following import Missing, missing, same_event
from queuescope.notifier import Notifier

_Part = tuple[str, Missing | None]
"""A note, and its event if that is lost."""


class Bookmarks:
    """In time order. They live in `Capture.bookmarks`, so that saving the capture saves them."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._saved = capture.bookmarks
        self._carried: dict[Bookmark, list[_Part]] = {}
        self.changed = Notifier()

    def __len__(self) -> int:
        return len(self._capture.bookmarks)

    def __getitem__(self, index: int) -> Bookmark:
        return self._capture.bookmarks[index]

    def __iter__(self) -> Iterator[Bookmark]:
        return iter(self._capture.bookmarks)

    @property
    def unsaved(self) -> bool:
        return self._capture.bookmarks != self._saved

    def mark_saved(self) -> None:
        self._saved = self._capture.bookmarks
        self.changed.emit()

    @property
    def removed(self) -> list[Bookmark]:
        """The saved marks that have since been taken off their events."""
        marked = {mark.event for mark in self}
        return [mark for mark in self._saved if mark.event not in marked]

    def get(self, event: int) -> Bookmark | None:
        return next((mark for mark in self if mark.event == event), None)

    def toggle(self, event: int) -> None:
        if self.get(event):
            self.replace(mark for mark in self if mark.event != event)
        else:
            self.set_note(event, "")

    def set_note(self, event: int, note: str) -> None:
        """Bookmarks the event, if need be."""
        if event != NONE:
            self.replace([*self, Bookmark(int(event), note)])

    def replace(self, marks: Iterable[Bookmark]) -> None:
        """Of several marks on one event, the last is kept."""
        ordered = tuple(sorted({mark.event: mark for mark in marks}.values(), key=self._order))
        if ordered != self._capture.bookmarks:
            self._capture.bookmarks = ordered
            self.changed.emit()

    def missing(self, mark: Bookmark | None = None) -> list[Missing]:
        """The lost events that this mark, or any, stands in for."""
        return [gone for each in ([mark] if mark else self._kept()) for _, gone in self._parts(each) if gone]

    def carry_over(self, old: "Bookmarks") -> None:
        """Add the marks of an earlier version of the input, and take off those that were removed from it.

        One whose event is gone goes on what is in its place, or on the last call. Unless it is then changed or removed,
        it goes back to its event in a version that has it again.
        """
        capture, parts = self._capture, defaultdict[int, list[_Part]](list)
        for mark in old._kept():
            event = same_event(mark.event, old._capture, capture)
            for note, gone in old._parts(mark):
                if gone and (back := gone.event_in(capture)) != NONE:
                    parts[back].append((note, None))
                else:
                    lost = gone or missing(mark.event, old._capture, capture)
                    parts[len(capture.calls) - 1 if event == NONE else event].append((note, lost))
        self._carried = {
            Bookmark(event, " / ".join(note for note, _ in each if note)): each for event, each in parts.items()
        }
        removed = {Bookmark(same_event(mark.event, old._capture, capture), mark.note) for mark in old.removed}
        own = [mark for mark in self if mark not in removed]
        self.replace([*own, *(mark for mark in self._carried if mark.event != NONE)])

    def _kept(self) -> list[Bookmark]:
        """With those that an input of no calls has no place for."""
        return [*self, *(mark for mark in self._carried if mark.event == NONE)]

    def _parts(self, mark: Bookmark) -> list[_Part]:
        return self._carried.get(mark, [(mark.note, None)])

    def _order(self, mark: Bookmark) -> tuple[bool, int, int]:
        start = self._capture.span_of(mark.event)[0]
        return start == NONE, start, mark.event
