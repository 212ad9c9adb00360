"""Which packets an `ExecuteIndirectBundleX` finds in its buffer.

`sim.indirect` works out the bytes once a run is over. A step needs to know at once, but only which writes it reads.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from queuescope.analysis.explore.uses import Uses, uses_of
from queuescope.calls import vocabulary as v
from queuescope.calls.form import Form, Packet
from queuescope.columns import NONE
from queuescope.packets import encoded_size
from queuescope.packets.layout import WORD, layout_of
from queuescope.sim.memory import Extents
from queuescope.sim.world import World


class _Bundle(NamedTuple):
    packets: list[Uses]
    starts: list[int]
    parts: dict[tuple[int, int], Uses]

    def between(self, start: int, stop: int) -> Uses:
        """Of the packets that have any of these bytes."""
        if (start, stop) not in self.parts:
            uses = self.parts[start, stop] = Uses()
            rows = slice(bisect_right(self.starts, start) - 1, bisect_left(self.starts, stop))
            for packet in dict.fromkeys(self.packets[rows]):
                uses.add(packet)
        return self.parts[start, stop]


@dataclass(slots=True)
class _Buffer:
    packets: Extents[range] = field(default_factory=Extents)
    """By row of `Buffers._bundles`. A word that is written over a packet leaves it here."""
    bytes: Extents[range] = field(default_factory=Extents)
    """By the number of the word, or 0 for packets."""
    sizes: dict[int, int] = field(default_factory=dict)
    """Of the packets last written at each offset."""
    words: dict[int, tuple[int, int | None]] = field(default_factory=dict)
    """The word last written at each offset: its number, and its value if that is certain."""


class Buffers:
    def __init__(self, world: World, uses: Callable[[int], Uses]) -> None:
        """`uses` gives those of a row of the forms."""
        self._world, self._uses = world, uses
        self._buffers: defaultdict[int, _Buffer] = defaultdict(_Buffer)
        self._bundles: list[_Bundle] = []
        self._words = 0

    def write(self, form: Form, on: int = NONE) -> None:
        if isinstance(form, v.WriteBundle | v.WriteUInt32):
            buffer = self._buffers[on if form.buffer == NONE else form.buffer]
            if isinstance(form, v.WriteUInt32):
                self._put_word(buffer, form.offset, form.value % 2**32)
            else:
                size = self._put_packets(buffer, form.offset, self._measured(form.packets))
                if form.size_offset != NONE:
                    self._put_word(buffer, form.size_offset, size)

    def copy(self, form: v.CloseBundleX, initial_state: int, commands: Sequence[Packet]) -> None:
        setting = v.SetPipeline(initial_state)
        first = [] if initial_state == NONE else [(uses_of(setting), WORD * layout_of(setting).words)]
        self._put_packets(self._buffers[form.buffer], form.offset, first + self._measured(commands))

    def run(self, commands: Iterable[Form]) -> set[Uses]:
        """Those of the bundles that the GPU reads, as it goes through these."""
        found: set[Uses] = set()
        for form in commands:
            if not isinstance(form, v.ExecuteIndirectBundleX):
                self.write(form)
                continue
            length = self._length(form)
            for start, data, row in self._buffers[form.buffer].packets.touching(form.offset, length):
                stop = min(start + len(data), form.offset + length)
                found.add(bundle := self._bundles[row].between(max(start, form.offset), stop))
                for packet in bundle.on_buffers:
                    if isinstance(packet, v.WriteUInt32):  # It may be skipped.
                        self._put_word(self._buffers[packet.buffer], packet.offset, None)
        return found

    def _length(self, form: v.ExecuteIndirectBundleX) -> int:
        """The most that it reads."""
        exact = self._buffers[form.buffer].sizes.get(form.offset, 0)
        most = exact if isinstance(form.max_size, str) else form.max_size
        if form.size_buffer == NONE:
            return most
        holder = self._buffers[form.size_buffer]
        if not (writers := holder.bytes.writers(form.size_offset, WORD)):
            return 0  # Or a shader wrote it, and then the simulator runs nothing.
        number, value = holder.words.get(form.size_offset, (NONE, None))
        if value is None or value > most or writers != {number}:
            return max(most, exact)
        return value

    def _put_packets(self, buffer: _Buffer, offset: int, packets: Sequence[tuple[Uses, int]]) -> int:
        """Each comes with its size. Gives the size of the whole."""
        starts = list(accumulate((size for _, size in packets), initial=offset))
        size = buffer.sizes[offset] = starts.pop() - offset
        buffer.packets.write(offset, range(size), len(self._bundles))
        buffer.bytes.write(offset, range(size), 0)
        self._bundles.append(_Bundle([uses for uses, _ in packets], starts, {}))
        return size

    def _measured(self, packets: Sequence[Packet]) -> list[tuple[Uses, int]]:
        known = {packet: (self._uses(packet.form), encoded_size(self._world, [packet])) for packet in set(packets)}
        return [known[packet] for packet in packets]

    def _put_word(self, buffer: _Buffer, offset: int, value: int | None) -> None:
        self._words += 1
        buffer.words[offset] = self._words, value
        buffer.bytes.write(offset, range(WORD), self._words)
