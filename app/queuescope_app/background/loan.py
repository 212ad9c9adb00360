"""A capture that another process borrows column by column, from memory: its file may have changed or gone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec import msgpack, structs
from numpy.typing import NDArray

from queuescope.calls.settings import Origin, Settings
from queuescope.calls.tables import Calls, Forms, Objects, Rows
from queuescope.capture.meta import Lane, Meta
from queuescope.capture.model import Capture
from queuescope.columns import Strings, Table

_OF_CALLS = {"rows": Rows, "forms": Forms, "objects": Objects, "strings": Strings}
_LANES_AT_ONCE = 20_000


@dataclass(frozen=True)
class Wanted:
    table: str
    column: str

    def taken_from(self, capture: Capture) -> "Lent":
        values = getattr(_table(capture, self.table), self.column)
        return values[:1] if values.strides == (0,) else values, len(values)


Lent = tuple[NDArray[Any], int]
"""A column's values, or the one value that it holds throughout, and its length."""


@dataclass(frozen=True)
class Loan:
    """All of a capture but its columns and bookmarks."""

    sizes: dict[str, int]
    settings: Settings
    origin: Origin
    meta: bytes
    threads: bytes
    lanes: list[bytes]
    """Pickling thousands of lanes, or even packing them all at once, would hold up the window."""

    @classmethod
    def of(cls, capture: Capture) -> Self:
        calls = capture.calls
        sizes = {name: len(_table(capture, name)) for name in (*_OF_CALLS, *Capture.table_types())}
        meta, lanes = structs.replace(capture.meta, lanes=()), capture.lanes
        parts = [msgpack.encode(lanes[at : at + _LANES_AT_ONCE]) for at in range(0, len(lanes), _LANES_AT_ONCE)]
        return cls(sizes, calls.settings, calls.origin, msgpack.encode(meta), msgpack.encode(calls.threads), parts)

    def capture(self, ask: Callable[[Wanted], Lent]) -> Capture:
        def table(name: str) -> Any:
            kind = (_OF_CALLS | Capture.table_types())[name]
            return kind(_Borrowed(name, kind, ask), self.sizes[name])

        tables = {name: table(name) for name in _OF_CALLS}
        threads = msgpack.decode(self.threads, type=tuple[str, ...])
        lanes = tuple(lane for part in self.lanes for lane in msgpack.decode(part, type=list[Lane]))
        calls = Calls(**tables, threads=threads, settings=self.settings, origin=self.origin)
        return Capture(calls, structs.replace(msgpack.decode(self.meta, type=Meta), lanes=lanes), table)


class _Borrowed(Mapping[str, NDArray[Any]]):
    def __init__(self, name: str, kind: type[Table], ask: Callable[[Wanted], Lent]) -> None:
        self._name, self._columns, self._ask = name, kind.columns(), ask

    def __getitem__(self, column: str) -> NDArray[Any]:
        values, length = self._ask(Wanted(self._name, column))
        return np.broadcast_to(values, length)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)


def _table(capture: Capture, name: str) -> Table:
    table: Table = getattr(capture.calls if name in _OF_CALLS else capture, name)
    return table
