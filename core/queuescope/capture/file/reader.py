"""Opens a capture. The file is never mapped or held open: each column is read, and checked, when it is first used."""

import re
import struct
import threading
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from queuescope.calls.form import Form
from queuescope.calls.tables import Calls, Forms, Index, Objects, Rows, tag_code
from queuescope.capture.file import checks, codec
from queuescope.capture.file.layout import MANIFEST, STAMP, TABLES, VERSION, Damage, Manifest, member_name
from queuescope.capture.file.spill import Spill, spill_of
from queuescope.capture.model import Capture
from queuescope.columns import Strings, Table, constant
from queuescope.errors import InputError, unreadable
from queuescope.limits import DEFAULT_LIMITS, Limits

_LOCAL_HEADER = struct.Struct("<26xHH")
"""A ZIP member's, as far as the lengths of its name and extra field."""
_START = re.compile(rb"PK\x03\x04.{26}" + STAMP.encode() + rb"(\d{1,9})\n", re.DOTALL)


def is_capture(start: bytes) -> bool:
    """Whether a file that starts with these bytes is a capture of any version, whole or not."""
    return _START.match(start) is not None


def open_capture(path: Path | str, limits: Limits = DEFAULT_LIMITS, *, spill: bool = False) -> Capture:
    """With `spill`, large columns other than the timeline's take memory only for the parts that are used."""
    file = _File(Path(path).absolute(), limits)
    manifest = file.manifest
    calls = Calls(
        Rows(_Columns(file, "calls"), file.sizes["calls"]),
        _CheckedForms(file),
        Objects(_Columns(file, "objects"), file.sizes["objects"]),
        Strings(_Columns(file, "strings"), file.sizes["strings"]),
        manifest.threads,
        manifest.settings,
        manifest.origin,
    )
    capture = Capture(calls, manifest.meta, file.table, manifest.bookmarks)
    file.spill = spill_of(capture)
    file.spill.active = spill
    return capture


class _File:
    def __init__(self, path: Path, limits: Limits) -> None:
        self.path = path
        self.spill = Spill()
        self._locks: dict[tuple[str, str], threading.Lock] = {}
        """One a column, so that painting never waits while another thread reads the rest."""
        self._columns: dict[tuple[str, str], NDArray[Any]] = {}
        try:
            with path.open("rb") as stream:
                self._identity = self._identify()
                self._check_version(stream.read(64))
                self.manifest, self._members = _read_directory(stream, self._identity[0])
            self.sizes = checks.table_sizes(self.manifest, limits)
        except OSError as error:
            raise unreadable(path, error) from None
        except Damage as damage:
            raise self.damaged(str(damage)) from None

    def table(self, name: str) -> Table:
        return TABLES[name](_Columns(self, name), self.sizes[name])

    def column(self, table: str, key: str) -> NDArray[Any]:
        with self._locks.setdefault((table, key), threading.Lock()):
            if (table, key) not in self._columns:
                try:
                    values = self._read(table, key)
                    checks.check_column(table, key, values, self.manifest, self.sizes)
                except OSError as error:
                    raise InputError(f"{self.path.name} can no longer be read: {error.strerror or error}") from None
                except Damage as damage:
                    if self._identify() != self._identity:
                        raise InputError(f"{self.path.name} has changed since it was opened; open it again") from None
                    raise self.damaged(f"the column {table}.{key} {damage}") from None
                painted = table == "slices" and key != "event"
                self._columns[table, key] = values if painted else self.spill.keep(values)
            return self._columns[table, key]

    def damaged(self, cause: str) -> InputError:
        return InputError(f"{self.path.name} is damaged: {cause}")

    def _read(self, table: str, key: str) -> NDArray[Any]:
        entry, dtype = self.manifest.tables[table].columns[key], TABLES[table].columns()[key].dtype
        if entry.constant is not None:
            return constant(entry.constant, entry.length, dtype)
        member = self._members.get(member_name(table, key, self.manifest.compressed))
        if member is None:
            raise Damage("is missing")
        with self.path.open("rb") as stream:
            stream.seek(member.header_offset)
            header = stream.read(_LOCAL_HEADER.size)
            if len(header) < _LOCAL_HEADER.size:
                raise Damage("is cut short")
            stream.seek(sum(_LOCAL_HEADER.unpack(header)), 1)
            return codec.decode(stream, member.file_size, entry.xxh3, entry.length, dtype, self.manifest.compressed)

    def _identify(self) -> tuple[int, int]:
        try:
            status = self.path.stat()
        except OSError:
            return 0, 0
        return status.st_size, status.st_mtime_ns

    def _check_version(self, start: bytes) -> None:
        match = _START.match(start)
        if match is None:
            raise InputError(f"{self.path.name} is not a queuescope capture, or its start is damaged")
        if (version := int(match[1])) > VERSION:
            raise InputError(
                f"{self.path.name} has format {version}, and this queuescope reads only format {VERSION}; upgrade it"
            )


def _read_directory(stream: BinaryIO, size: int) -> tuple[Manifest, dict[str, zipfile.ZipInfo]]:
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError):
        raise Damage("it is cut short, or its end was overwritten") from None
    with archive:
        members = {member.filename: member for member in archive.infolist()}
        for each in members.values():
            is_stored = each.compress_type == zipfile.ZIP_STORED and each.compress_size == each.file_size
            if not (is_stored and 0 <= each.header_offset <= size - each.file_size):
                raise Damage("its list of members is wrong")
        try:
            return msgspec.json.decode(archive.read(MANIFEST), type=Manifest), members
        except msgspec.ValidationError as error:
            raise Damage(f"its manifest is wrong: {ascii(str(error))[1:-1][:200]}") from None
        except (zipfile.BadZipFile, msgspec.DecodeError, KeyError, EOFError, RuntimeError, ValueError):
            raise Damage("its manifest cannot be read") from None


class _Columns(Mapping[str, NDArray[Any]]):
    def __init__(self, file: _File, table: str) -> None:
        self._file = file
        self._table = table

    def __getitem__(self, key: str) -> NDArray[np.generic]:
        return self._file.column(self._table, key)

    def __iter__(self) -> Iterator[str]:
        return iter(TABLES[self._table].columns())

    def __len__(self) -> int:
        return len(TABLES[self._table].columns())


class _CheckedForms(Forms):
    """Checks the tag of each form, and the ids inside it, as it is decoded."""

    def __init__(self, file: _File) -> None:
        super().__init__(_Columns(file, "forms"), file.sizes["forms"])
        self._file = file

    def _check(self, row: Index, form: Form) -> Form:
        if self.tag[row] != tag_code(type(form)):
            raise self._file.damaged("a call is listed under another kind of call")
        return form

    def _decode(self, raw: bytes) -> Form:  # type: ignore[override]
        form = Forms._decode(raw)
        try:
            checks.check_form(form, self._file.sizes)
            if any(hasattr(Forms._decode(self.raw(each.form)), "packets") for each in getattr(form, "packets", ())):
                raise Damage("a packet holds packets")
        except Damage as damage:
            raise self._file.damaged(str(damage)) from None
        return form
