"""Calls as columns: the only thing that the simulator reads."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from queuescope.calls.enums import Kind
from queuescope.calls.form import Form
from queuescope.calls.settings import Origin, Settings
from queuescope.calls.vocabulary import FORMS
from queuescope.columns import NONE, Blobs, Column, Mask, Strings, Table
from queuescope.errors import InputError

Index = int | np.integer[Any]

_RECENT_FORMS = 1024


@cache
def _decoder() -> msgspec.msgpack.Decoder[Form]:
    return msgspec.msgpack.Decoder(reduce(or_, FORMS))


@cache
def tag_code(declared: type[Form]) -> int:
    return zlib.crc32(str(declared.__struct_config__.tag).encode())


class Forms(Blobs):
    """The distinct forms, each as MessagePack, decoded when asked for."""

    title = Column(np.int32, "strings")
    traits = Column(np.uint16)
    tag = Column(np.uint32)
    """The CRC-32 of the tag that says its class, so that a class's forms are found without decoding any."""

    @classmethod
    def of(cls, forms: list[Form], string: Callable[[str], int]) -> Self:
        packed = Blobs.pack(map(msgspec.msgpack.Encoder().encode, forms))
        title = np.array([string(form.title) for form in forms], np.int32)
        traits = np.array([form.traits for form in forms], np.uint16)
        tag = np.fromiter(map(tag_code, map(type, forms)), np.uint32, len(forms))
        table = cls({**packed.store, "title": title, "traits": traits, "tag": tag})
        table.all = forms
        return table

    @cached_property
    def all(self) -> list[Form]:
        return [self._check(row, self._decode(raw)) for row, raw in enumerate(self.each_raw())]

    @cached_property
    def _recent(self) -> dict[int, Form]:
        return {}

    @cached_property
    def _rows_by_class(self) -> dict[type[Form], list[int]]:
        return {}

    def rows(self, *classes: type[Form]) -> list[int]:
        """The rows that hold forms of these classes."""
        found = self._rows_by_class
        for each in classes:
            if each not in found:
                found[each] = np.flatnonzero(self.tag == tag_code(each)).tolist()
        return [row for each in classes for row in found[each]]

    def are(self, *classes: type[Form]) -> Mask:
        """Per form, whether it is of one of these classes. Index it with a `form` column."""
        mask = np.zeros(len(self), np.bool_)
        mask[self.rows(*classes)] = True
        return mask

    def have(self, traits: int) -> Mask:
        """Per form, whether it has any of these traits."""
        mask: Mask = (self.traits & int(traits)) != 0
        return mask

    def __getitem__(self, row: Index) -> Form:
        if "all" in self.__dict__:
            return self.all[row]
        if (form := self._recent.get(row := int(row))) is None:
            if len(self._recent) > _RECENT_FORMS:
                self._recent.clear()
            form = self._recent[row] = self._check(row, self._decode(self.raw(row)))
        return form

    def __iter__(self) -> Iterator[Form]:
        return iter(self.all)

    def _check(self, row: Index, form: Form) -> Form:
        """Only forms that come from a file need it."""
        return form

    @staticmethod
    def _decode(raw: bytes) -> Form:
        try:
            return _decoder().decode(raw)
        except msgspec.DecodeError as error:
            raise InputError(f"the capture holds a call that cannot be read: {error}") from None


class Objects(Table):
    """One row per object. A name that is used again after `Release` is a new row, so names may repeat."""

    kind = Column(np.uint8)
    name = Column(np.int32, "strings")


class Rows(Table):
    """One row per call, in the input's order."""

    form = Column(np.int32, "forms")
    on = Column(np.int32, "objects")
    thread = Column(np.int32, "threads")
    line = Column(np.int32)
    """Its place in the input, as `Origin.place` counts."""
    label = Column(np.int32, "strings")
    extra = Column(np.int32, "strings")
    """The arguments that the model does not read, as the text of a JSON object."""
    at = Column(np.int32, "strings")
    """Its source location, `file:line`."""
    fail = Column(np.uint8)
    t = Column(np.int64)
    """The CPU time that the input gives, in ns."""
    gpu_ns = Column(np.int64)


@dataclass(frozen=True)
class Calls:
    """An input, whatever its format. Edit one with `dataclasses.replace` or `CallsBuilder.like`."""

    rows: Rows
    forms: Forms
    objects: Objects
    strings: Strings
    threads: Sequence[str]
    settings: Settings
    origin: Origin

    @property
    def can_be_reordered(self) -> bool:
        """Whether its threads could have made their calls in another order."""
        return self.settings.order == "free" and len(self.threads) > 1

    def __len__(self) -> int:
        return len(self.rows)

    def form(self, call: Index) -> Form:
        return self.forms[self.rows.form[call]]

    def name(self, obj: Index) -> str:
        return "" if obj == NONE else self.strings[self.objects.name[obj]]

    def kind(self, obj: Index) -> Kind:
        return Kind(int(self.objects.kind[obj]))

    def where(self, *classes: type[Form]) -> NDArray[np.intp]:
        """The calls whose form is of one of these classes."""
        if not self.forms.rows(*classes):
            return np.empty(0, np.intp)
        return np.flatnonzero(self.forms.are(*classes)[self.rows.form])
