"""Immutable tables of numpy columns, each fetched on first use."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

NONE = -1
"""No object, string, row or time."""

Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Store = Mapping[str, NDArray[Any]]
"""Columns by name: a dict, or a mapping that reads them from a file."""

T = TypeVar("T", bound=np.generic)


class Column(Generic[T]):
    """Declares a column. `into` names the table whose rows its values index, where NONE is allowed too.

    With `bound`, values are range limits and may also equal that table's length. A `ragged` column has a length of
    its own.
    """

    def __init__(self, dtype: type[T], into: str = "", *, bound: bool = False, ragged: bool = False) -> None:
        self.dtype = dtype
        self.into = into
        self.bound = bound
        self.ragged = ragged

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, table: None, owner: type) -> Self: ...
    @overload
    def __get__(self, table: "Table", owner: type) -> NDArray[T]: ...
    def __get__(self, table: "Table | None", owner: type) -> "Self | NDArray[T]":
        if table is None:
            return self
        values = np.asarray(table.store[self.name], dtype=self.dtype).view()
        values.flags.writeable = False
        table.__dict__[self.name] = values
        return values


class Table:
    """Columns of equal length. One that holds a single value throughout may be a `constant`, which takes no memory."""

    def __init__(self, store: Store, rows: int | None = None) -> None:
        self.store = store
        self._rows = len(store[next(iter(self.columns()))]) if rows is None else rows

    @classmethod
    def columns(cls) -> dict[str, Column[Any]]:
        return {name: c for base in cls.__mro__ for name, c in vars(base).items() if isinstance(c, Column)}

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[int]]) -> Self:
        """Build a small table from tuples in the order of its columns."""
        columns = cls.columns()
        values = zip(*rows, strict=True) if rows else [()] * len(columns)
        return cls({name: np.array(v, c.dtype) for (name, c), v in zip(columns.items(), values, strict=True)})

    def take(self, rows: Ints | Mask) -> Self:
        """A table of these rows, in this order."""
        return type(self)(self.arrays(rows))

    def arrays(self, rows: Ints | Mask | slice = slice(None)) -> dict[str, NDArray[Any]]:
        """Every column, by name. With an array of rows they are copies, which may be changed."""
        return {name: getattr(self, name)[rows] for name in self.columns()}

    def __len__(self) -> int:
        return self._rows


def constant(value: int, rows: int, dtype: type[T]) -> NDArray[T]:
    return np.broadcast_to(np.array(value, dtype), (rows,))


class Blobs(Table):
    """Byte strings laid end to end, so that a million cost nothing until one is asked for."""

    end = Column(np.int64)
    data = Column(np.uint8, ragged=True)

    @classmethod
    def pack(cls, blobs: Iterable[bytes]) -> Self:
        items = list(blobs)
        ends = np.cumsum(np.fromiter(map(len, items), np.int64, len(items)))
        return cls({"end": ends, "data": np.frombuffer(b"".join(items), np.uint8)})

    def raw(self, row: int) -> bytes:
        return self.data[self.end.item(row - 1) if row else 0 : self.end.item(row)].tobytes()

    def each_raw(self) -> Iterator[bytes]:
        data, start = self.data.tobytes(), 0
        for end in self.end.tolist():
            yield data[start:end]
            start = end


class Strings(Blobs):
    """UTF-8 texts. `strings[NONE]` is empty."""

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        return cls.pack(text.encode("utf-8", "replace") for text in texts)

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return "" if row < 0 else self.raw(int(row)).decode("utf-8", "replace")

    def __iter__(self) -> Iterator[str]:
        return (raw.decode("utf-8", "replace") for raw in self.each_raw())
