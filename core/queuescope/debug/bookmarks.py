"""The user's marks and notes."""

from collections.abc import Iterable, Iterator

from queuescope.capture.meta import Bookmark
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug.addresses import same_event
from queuescope.notifier import Notifier


class Bookmarks:
    """In time order. They live in `Capture.bookmarks`, so that saving the capture saves them."""

    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._saved = capture.bookmarks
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

    def carry_over(self, old: "Bookmarks") -> None:
        """Add the marks of an earlier version of the input. A note whose event is gone moves to the last call."""
        notes: dict[int, list[str]] = {}
        for mark in old:
            event = same_event(mark.event, old._capture, self._capture)
            if event == NONE and mark.note:
                event = len(self._capture.calls) - 1
            if event != NONE:
                notes.setdefault(event, []).append(mark.note)
        self.replace([*self, *(Bookmark(event, " / ".join(filter(None, texts))) for event, texts in notes.items())])

    def _order(self, mark: Bookmark) -> tuple[bool, int, int]:
        start = self._capture.span_of(mark.event)[0]
        return start == NONE, start, mark.event
