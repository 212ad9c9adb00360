"""Offline bundles in files: the bytes, with tables for their handles, in which objects are known by name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from queuescope.calls.builder import CallsBuilder
from queuescope.calls.enums import Kind
from queuescope.calls.form import Binding, Packet, Part, arguments_of
from queuescope.calls.settings import Origin, Settings
from queuescope.calls.tables import Forms
from queuescope.columns import NONE, Blobs
from queuescope.errors import InputError, unreadable
from queuescope.output import replacing
from queuescope.packets.codec import MalformedError, decode, encode

S = TypeVar("S", bound=msgspec.Struct)


class _File(msgspec.Struct):
    queuescope_bundle: Literal[1]
    objects: list[tuple[Kind, str]]
    forms: list[bytes]
    strings: list[str]
    data: bytes


def save_bundle(source: CallsBuilder, packets: Sequence[Packet], path: Path) -> None:
    own = CallsBuilder()
    moved = _move(packets, source, own, cache(lambda obj: own.new_object(source.kinds[obj], source.names[obj])))
    calls = own.finish(Settings(), Origin())
    objects = list(zip(own.kinds, own.names, strict=True))
    content = _File(1, objects, list(calls.forms.each_raw()), own.strings, encode(calls, moved, offline=True))
    with replacing(path) as file:
        file.write(msgspec.msgpack.encode(content))


def load_bundle(target: CallsBuilder, today: Mapping[tuple[Kind, str], int], path: Path) -> list[Packet]:
    """The file's packets, with the object of `target` that `today` gives in place of each that they name."""

    def bind(obj: int) -> int:
        kind, name = content.objects[obj]
        if (kind, name) not in today:
            raise InputError(f"{path.name} uses {kind.noun} {name}, which has not been created")
        return today[kind, name]

    try:
        content = msgspec.msgpack.decode(path.read_bytes(), type=_File)
        own = CallsBuilder()
        own.forms, own.strings = Forms(Blobs.pack(content.forms).store, len(content.forms)).all, content.strings
        decoded = decode(own.finish(Settings(), Origin()), content.data)
        return _move([Packet(each.form, each.label, each.extra) for each in decoded], own, target, bind)
    except OSError as error:
        raise unreadable(path, error) from None
    except (msgspec.DecodeError, MalformedError, IndexError) as error:
        raise InputError(f"{path.name} is not an offline bundle, or is damaged: {error}") from None


def _move(
    packets: Sequence[Packet], source: CallsBuilder, target: CallsBuilder, obj: Callable[[int], int]
) -> list[Packet]:
    def string(row: int) -> int:
        return NONE if row == NONE else target.string(source.strings[row])

    @cache
    def form(row: int) -> int:
        return target.form(_with_objects(source.forms[row], obj))

    return [Packet(form(packet.form), string(packet.label), string(packet.extra)) for packet in packets]


def _with_objects(value: S, obj: Callable[[int], int]) -> S:
    changes = {}
    for argument in arguments_of(type(value)):
        if argument.ref or argument.type in (Part, Binding):
            field = getattr(value, argument.name)
            items = tuple(
                (item if item == NONE else obj(item)) if argument.ref else _with_objects(item, obj)
                for item in (field if argument.many else (field,))
            )
            changes[argument.name] = items if argument.many else items[0]
    return msgspec.structs.replace(value, **changes)
