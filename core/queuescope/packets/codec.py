"""Packets to bytes and back. A handle is a row of `Calls.forms` or `Calls.strings`, plus one so that 0 is none."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

import msgspec

from queuescope.calls.form import Form, Packet
from queuescope.calls.tables import Calls, Forms
from queuescope.calls.vocabulary import NopX
from queuescope.columns import NONE
from queuescope.errors import InputError
from queuescope.packets.layout import (
    BY_OPCODE,
    HAS_EXTRA,
    HAS_LABEL,
    LONG_NOP,
    MAGIC,
    NOP_BITS,
    PLACEHOLDER,
    SHORT_NOP,
    WORD,
    Operand,
    header,
    layout_of,
    object_handle,
)

_NOP_MASK = (1 << NOP_BITS) - 1
_SITE = 2 * WORD


class _HasForms(Protocol):
    @property
    def forms(self) -> Sequence[Form] | Forms: ...


class Decoded(NamedTuple):
    offset: int
    size: int
    form: int
    """A row of `Calls.forms`."""
    label: int
    extra: int
    placeholder: bool
    """Whether it was built offline and is still unpatched."""


class MalformedError(ValueError):
    """The bytes at `offset` are not a whole, valid packet."""

    def __init__(self, offset: int, reason: str) -> None:
        super().__init__(f"at byte {offset}, {reason}")
        self.offset = offset
        self.reason = reason


def encoded_size(calls: _HasForms, packets: Sequence[Packet]) -> int:
    """The length of `encode`'s result, found without making it."""
    return WORD * sum(_words(calls, packet, False)[1] for packet in packets)


def encode(calls: Calls, packets: Sequence[Packet], *, offline: bool) -> bytes:
    made: dict[Packet, bytes] = {}
    for packet in set(packets):
        words, length = _words(calls, packet, offline)
        if length > _NOP_MASK:
            raise InputError(f"a NopX of {length:,} dwords is longer than a packet can be ({_NOP_MASK:,})")
        made[packet] = struct.pack(f"<{len(words)}I", *words).ljust(WORD * length, b"\0")
    return b"".join(made[packet] for packet in packets)


def decode(calls: Calls, data: bytes) -> list[Decoded]:
    return list(each_packet(calls, data))


def patch(calls: Calls, data: bytes, today: Callable[[int], int] = int) -> bytes:
    """Bind the patch sites of the whole, valid packets at the start of `data`. `today` may give a packet a new form."""
    patched = bytearray(data)
    for packet in valid_prefix(calls, data)[0]:
        for site in patch_sites(calls, packet):
            row = today(packet.form)
            struct.pack_into("<2I", patched, site - WORD, row + 1, object_handle(calls.forms[row]))
    return bytes(patched)


def patch_sites(calls: Calls, packet: Decoded) -> tuple[int, ...]:
    """The offsets of its words that are placeholders when it is built offline."""
    return (packet.offset + _SITE,) if layout_of(calls.forms[packet.form]).operand is Operand.PATCH_SITE else ()


def valid_prefix(calls: Calls, data: bytes) -> tuple[list[Decoded], MalformedError | None]:
    """The packets up to the first fault, and that fault."""
    packets: list[Decoded] = []
    try:
        for packet in each_packet(calls, data):
            packets.append(packet)
    except MalformedError as error:
        return packets, error
    return packets, None


def packet_offsets(data: bytes) -> list[int]:
    """Where each packet starts, going by their lengths alone, and last the end of the bytes."""
    offsets = [0]
    try:
        while (offset := offsets[-1]) < len(data):
            offsets.append(offset + _size_at(data, offset))
    except MalformedError:
        offsets.append(len(data))
    return offsets


def each_packet(calls: Calls, data: bytes) -> Iterator[Decoded]:
    seen: dict[bytes, Decoded] = {}
    offset = 0
    while offset < len(data):
        size = _size_at(data, offset)
        # Only the first words of a NopX mean anything, and no other packet is longer than this.
        start = bytes(data[offset : offset + min(size, 5 * WORD)])
        if start not in seen:
            words = struct.unpack(f"<{len(start) // WORD}I", start)
            seen[start] = (_command if words[0] >> 24 == MAGIC else _nop)(calls, words, offset, size)
        yield Decoded(offset, *seen[start][1:])
        offset += size


def _words(calls: _HasForms, packet: Packet, offline: bool) -> tuple[list[int], int]:
    """A packet's leading words, and its length in words. Zeros fill the rest."""
    form = calls.forms[packet.form]
    if isinstance(form, NopX):
        if form.dwords == 1:
            return [SHORT_NOP << NOP_BITS | packet.label + 1], 1
        length = max(form.dwords, 0)
        return [LONG_NOP << NOP_BITS | length, packet.label + 1, packet.extra + 1][:length], length
    layout = layout_of(form)
    flags = HAS_LABEL * (packet.label != NONE) | HAS_EXTRA * (packet.extra != NONE)
    words = [header(layout, flags), packet.form + 1]
    if layout.operand is not Operand.NOTHING:
        words.append(PLACEHOLDER if offline and layout.operand is Operand.PATCH_SITE else object_handle(form))
    words += [text + 1 for text in (packet.label, packet.extra) if text != NONE]
    return words, len(words)


def _size_at(data: bytes, offset: int) -> int:
    left = len(data) - offset
    if left < WORD:
        raise MalformedError(offset, f"only {left} of a header's {WORD} bytes are left")
    word = int.from_bytes(data[offset : offset + WORD], "little")
    layout, flags = BY_OPCODE.get(word & 0xFF), word >> 16 & (HAS_LABEL | HAS_EXTRA)
    if layout and word == header(layout, flags):
        size = WORD * (word >> 8 & 0xFF)
    elif word >> NOP_BITS == SHORT_NOP:
        size = WORD
    elif word >> NOP_BITS == LONG_NOP and word & _NOP_MASK > 1:
        size = WORD * (word & _NOP_MASK)
    else:
        raise MalformedError(offset, f"0x{word:08X} is not a packet's header" if word else "the bytes are zero")
    if size > left:
        raise MalformedError(offset, f"a packet of {size:,} bytes is cut off after {left:,}")
    return size


def _command(calls: Calls, words: tuple[int, ...], offset: int, size: int) -> Decoded:
    layout, row = BY_OPCODE[words[0] & 0xFF], words[1] - 1
    form = calls.forms[row] if 0 <= row < len(calls.forms) else None
    if form is None or isinstance(form, NopX) or layout_of(form) is not layout:
        raise MalformedError(offset, f"0x{words[1]:08X} is not a call that opcode 0x{layout.opcode:02X} can hold")
    placeholder = layout.operand is Operand.PATCH_SITE and words[2] == PLACEHOLDER
    if layout.operand is not Operand.NOTHING and not placeholder and words[2] != object_handle(form):
        raise MalformedError(offset, f"0x{words[2]:08X} is not the object that this {form.call} was built for")
    handles = iter(words[layout.words :])
    label, extra = (next(handles) - 1 if words[0] >> 16 & flag else NONE for flag in (HAS_LABEL, HAS_EXTRA))
    if label >= len(calls.strings) or not (extra == NONE or _is_extra(calls, extra)):
        raise MalformedError(offset, f"the label or the arguments of this {form.call} are not known")
    return Decoded(offset, size, row, label, extra, placeholder)


def _nop(calls: Calls, words: tuple[int, ...], offset: int, size: int) -> Decoded:
    wanted = NopX(dwords=size // WORD)
    row = next((row for row in calls.forms.rows(NopX) if calls.forms[row] == wanted), NONE)
    if row == NONE:
        raise MalformedError(offset, f"no NopX of {wanted.dwords:,} dwords was ever built")
    # Padding may hold anything, so what is not a handle is no fault.
    label, extra = (words[0] & _NOP_MASK, 0) if size == WORD else (*words, 0)[1:3]
    label = label - 1 if label <= len(calls.strings) else NONE
    return Decoded(offset, size, row, label, extra - 1 if _is_extra(calls, extra - 1) else NONE, False)


def _is_extra(calls: Calls, row: int) -> bool:
    """Whether this string is the text of a JSON object, as all that show extra arguments expect."""
    if not 0 <= row < len(calls.strings):
        return False
    try:
        msgspec.json.decode(calls.strings[row], type=dict[str, msgspec.Raw])
    except msgspec.DecodeError:
        return False
    return True
