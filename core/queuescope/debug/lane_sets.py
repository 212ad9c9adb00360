"""Sets of lanes, such as the hidden ones. The plot of fence `f` counts as lane `len(capture.lanes) + f`."""

from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

import numpy as np

from queuescope.arrays import longs
from queuescope.calls.enums import Kind
from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.capture.words import with_noun
from queuescope.columns import Ints, Mask

_MOST_NAMED = 1000


class Lanes(Set[int]):
    """Immutable, with a bit for each lane, so that nothing takes long in a run with a million threads."""

    def __init__(self, lanes: Iterable[int] | Ints = ()) -> None:
        if isinstance(lanes, Lanes):
            self._bits: int = lanes._bits
        else:
            rows = np.arange(lanes.start, lanes.stop) if isinstance(lanes, range) else lanes
            mask = np.bincount(rows if isinstance(rows, np.ndarray) else longs(rows)).astype(np.bool_)
            self._bits = int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")

    def __contains__(self, lane: object) -> bool:
        return isinstance(lane, int | np.integer) and int(lane) >= 0 and bool(self._bits >> int(lane) & 1)

    def __iter__(self) -> Iterator[int]:
        return iter(np.flatnonzero(self._mask(self._bits.bit_length())).tolist())

    def __len__(self) -> int:
        return self._bits.bit_count()

    def __eq__(self, other: object) -> bool:
        return self._bits == other._bits if isinstance(other, Lanes) else super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self._bits)

    def __repr__(self) -> str:
        return f"Lanes({[*self]})"

    def __or__(self, other: Iterable[int] | Ints) -> "Lanes":  # type: ignore[override]
        return self._of(self._bits | Lanes(other)._bits)

    def __sub__(self, other: Iterable[int] | Ints) -> "Lanes":
        return self._of(self._bits & ~Lanes(other)._bits)

    def holds(self, lanes: Ints) -> Mask:
        """For each of these."""
        return self._mask(int(lanes.max(initial=0)) + 1)[lanes]

    def _mask(self, size: int) -> Mask:
        data = self._bits.to_bytes((max(size, self._bits.bit_length()) + 7) // 8, "little")
        return np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little").view(np.bool_)

    @classmethod
    def _of(cls, bits: int) -> "Lanes":
        made = cls()
        made._bits = bits
        return made


NO_LANES = Lanes()


class NamedLanes(NamedTuple):
    """Lanes as another run of the program would know them."""

    names: tuple[str, ...]
    inverted: bool
    """Whether they are all but these, which is how thousands are told."""

    @classmethod
    def of(cls, capture: Capture, lanes: Lanes) -> "NamedLanes":
        others = _all(capture) - lanes
        inverted = len(lanes) > max(len(others), _MOST_NAMED)
        return cls(tuple(_name(capture, lane) for lane in (others if inverted else _all(capture) - others)), inverted)

    def found_in(self, capture: Capture) -> Lanes:
        wanted = set(self.names)
        likely = _numbers(capture)[np.isin(name_hashes(capture), longs(map(hash, wanted)))].tolist()
        lanes = Lanes(lane for lane in likely if _name(capture, lane) in wanted)
        return _all(capture) - lanes if self.inverted else lanes


@per_capture
def name_hashes(capture: Capture) -> Ints:
    """Of all that can be hidden, collapsed or pinned."""
    return longs(hash(_name(capture, lane)) for lane in _numbers(capture).data)


def _name(capture: Capture, lane: int) -> str:
    fence = lane - len(capture.lanes)
    return capture.lanes[lane].name if fence < 0 else with_noun("fence", capture.calls.name(fence))


@per_capture
def _all(capture: Capture) -> Lanes:
    return Lanes(_numbers(capture))


@per_capture
def _numbers(capture: Capture) -> Ints:
    count = len(capture.lanes)
    return np.append(np.arange(count), count + np.flatnonzero(capture.calls.objects.kind == Kind.FENCE))
