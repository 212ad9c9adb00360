"""Build-Your-Own-Bundles: plays the writes to packet buffers in logical order, and reads each bundle in turn."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from queuescope import packets
from queuescope.arrays import Longs, longs, prefix_sums, ranges
from queuescope.calls import vocabulary as v
from queuescope.calls.builder import CallsBuilder
from queuescope.calls.enums import ListType, Trait
from queuescope.calls.form import Form, Packet
from queuescope.calls.tables import Calls
from queuescope.capture.enums import NodeKind, Outcome, Status
from queuescope.columns import NONE
from queuescope.limits import Limits
from queuescope.packets.codec import valid_prefix
from queuescope.sim.checks import Hook
from queuescope.sim.memory import Memory
from queuescope.sim.objects import Op
from queuescope.sim.rebinding import Rebinding, rebound_forms
from queuescope.sim.run import CALL_KEY, Run
from queuescope.sim.tree import Tree

_WORD = 4
_WRITES = (v.WriteBundle, v.WriteUInt32, v.PatchBundle)


class Span(NamedTuple):
    buffer: int
    offset: int
    size: int


@dataclass(eq=False)
class Read:
    """What the GPU finds at one `ExecuteIndirectBundleX`. It is also a `Place`."""

    node: int
    form: v.ExecuteIndirectBundleX
    op: Op
    taken: int
    """The order of the last call before it."""
    list_type: ListType | None
    max_size: int
    length: int = NONE
    flaw: str = ""
    """Why the bytes are not whole, valid packets."""
    data: bytes = b""
    decoded: list[packets.Decoded] = field(default_factory=list)
    outcome: Outcome = Outcome.RAN
    spans: list[Span] = field(default_factory=list)
    writers: set[int] = field(default_factory=set)
    """The CPU calls that wrote what it reads."""
    traits: Trait = Trait.NONE
    """Those of all its packets."""

    @property
    def writer(self) -> int:
        return max(self.writers, default=NONE)


READ: Hook[[Run, Read]] = Hook()
"""A check that stops the bundle gives its `Outcome` as the result."""


@dataclass
class Indirect:
    reads: list[Read] = field(default_factory=list)
    cpu_writes: dict[int, list[Span]] = field(default_factory=dict)
    gpu_writes: dict[int, list[Span]] = field(default_factory=dict)
    """By call, and by node."""


def with_copied_forms(calls: Calls) -> Calls:
    """Adds the forms of packets that no call spells out: a copied bundle's initial state, and what patching makes."""
    if not calls.forms.rows(v.CloseBundleX, v.PatchBundle):
        return calls
    builder = CallsBuilder.like(calls)
    for row in calls.forms.rows(v.CreateList, v.ResetList) if calls.forms.rows(v.CloseBundleX) else ():
        builder.form(v.SetPipeline(getattr(calls.forms[row], "initial_state", NONE)))
    for form in rebound_forms(calls):
        builder.form(form)
    grown = builder.finish(calls.settings, calls.origin)
    return replace(calls, forms=grown.forms, strings=grown.strings)


def read_bundles(run: Run, limits: Limits) -> Indirect:
    """Also inserts the packets into the tree, so `run` is stale afterwards if there were any reads."""
    if not run.calls.forms.rows(v.ExecuteIndirectBundleX, v.CloseBundleX, *_WRITES):
        return Indirect()
    player = _Player(run, limits)
    player.play()
    found = player.found
    found.reads.sort(key=lambda read: read.node)
    if found.reads:
        moved = _insert_packets(run.tree, run.calls, found.reads)
        found.gpu_writes = {int(moved[node]): spans for node, spans in found.gpu_writes.items()}
    return found


class _Player:
    def __init__(self, run: Run, limits: Limits) -> None:
        self.found = Indirect()
        self._run, self._calls = run, run.calls
        self._memory: defaultdict[int, Memory] = defaultdict(Memory)
        self._limits, self._commands, self._words = limits, len(run.tree), 0
        self._encode = cache(self._encoded)
        self._decode = cache(self._decoded)
        forms = run.calls.forms
        self._buffers = {obj for row in forms.rows(v.ExecuteIndirectBundleX) for obj in run.world.named[row]}
        self._rebinding = Rebinding(run)
        self._taken = NONE
        """The order of the last call before the event being played."""

    def play(self) -> None:
        run, forms = self._run, self._calls.forms
        relevant = forms.are(v.ExecuteIndirectBundleX, *_WRITES)
        relevant[[row for row in forms.rows(v.Draw, v.Dispatch, v.Copy) if self._overwritten(forms[row])]] = True
        nodes = np.flatnonzero(relevant[run.nodes.form] & run.began & run.submitted)
        made = longs(call for call, _, _ in run.world.cpu_accesses)
        events = np.concatenate([made, nodes + run.first_node])
        keys = run.keys_of(events)
        order = np.argsort(keys, kind="stable")
        for event, key in zip(events[order].tolist(), keys[order].tolist(), strict=True):
            self._taken = key >> CALL_KEY
            call, node = run.call_of(event), event - run.first_node
            form = self._calls.form(call)
            if node < 0:
                self.found.cpu_writes[call] = self._write(form, int(self._calls.rows.on[call]), call)
            elif isinstance(form, v.ExecuteIndirectBundleX):
                self._read(node, form)
            else:
                self.found.gpu_writes[node] = self._write(form, NONE, NONE)

    def _overwritten(self, form: Form) -> set[int]:
        parts = (form.dst,) if isinstance(form, v.Copy) else getattr(form, "writes", ())
        return self._buffers.intersection(part.resource for part in parts)

    def _write(self, form: Form, on: int, writer: int) -> list[Span]:
        if isinstance(form, v.CloseBundleX):
            form = v.WriteBundle(form.offset, self._copy(writer), buffer=form.buffer)
        if not isinstance(form, _WRITES):
            for buffer in {on} if isinstance(form, v.CpuWrite) else self._overwritten(form):
                self._memory[buffer].opaque = True
            return []
        buffer = on if form.buffer == NONE else form.buffer
        memory = self._memory[buffer]
        if isinstance(form, v.WriteUInt32):
            writes = [(form.offset, _word(form.value))]
        elif isinstance(form, v.PatchBundle):
            data, _ = memory.read(form.offset, memory.bundle_sizes.get(form.offset, 0))
            writes = [(form.offset, packets.patch(self._calls, data, partial(self._rebinding.today, self._taken)))]
        else:
            data = self._encode(form)
            memory.bundle_sizes[form.offset] = len(data)
            writes = [(form.offset, data), *([(form.size_offset, _word(len(data)))] * (form.size_offset != NONE))]
        for offset, data in writes:
            memory.write(offset, data, writer)
        return [Span(buffer, offset, len(data)) for offset, data in writes]

    def _copy(self, close: int) -> tuple[Packet, ...]:
        ordered, rows = self._run.ordered, self._calls.rows
        recording = ordered.recording[close]
        if recording == NONE:
            return ()
        made = ordered.commands[ordered.command_bounds[recording] : ordered.command_bounds[recording + 1]]
        made = made[ordered.status[made] == Status.RAN]
        initial = int(ordered.recordings.initial_state[recording])
        first = [] if initial == NONE else [Packet(self._rebinding.rows[v.SetPipeline(initial)])]
        return (*first, *map(Packet, rows.form[made].tolist(), rows.label[made].tolist(), rows.extra[made].tolist()))

    def _read(self, node: int, form: v.ExecuteIndirectBundleX) -> None:
        run, memory = self._run, self._memory[form.buffer]
        op, _ = run.segment(node)
        assert op
        exact = memory.bundle_sizes.get(form.offset, 0)
        max_size = exact if isinstance(form.max_size, str) else form.max_size
        list_type = run.world.lists[int(self._calls.rows.on[run.nodes.call[node]])].type
        read = Read(node, form, op, self._taken, list_type, max_size, length=max_size)
        self.found.reads.append(read)
        if form.size_buffer != NONE:
            word = self._fetch(read, Span(form.size_buffer, form.size_offset, _WORD), "the size word")
            read.length = NONE if word is None else int.from_bytes(word, "little")
        elif isinstance(form.max_size, str) and form.offset not in memory.bundle_sizes and memory.opaque:
            read.length, read.outcome = NONE, Outcome.UNKNOWN

        if read.length > max_size:
            read.data, _ = memory.read(form.offset, exact)
            read.spans.append(Span(form.buffer, form.offset, max_size))
        elif read.length > 0:
            read.data = self._fetch(read, Span(form.buffer, form.offset, read.length), "the bundle") or b""
        elif isinstance(form.max_size, str) or read.length == NONE:
            read.spans.append(Span(form.buffer, form.offset, _WORD))  # A write here would have changed what ran.
        if isinstance(found := self._decode(read.data), packets.MalformedError):
            read.flaw, forms = f"at byte {form.offset + found.offset}, {found.reason}", set[int]()
        else:
            read.data, read.decoded, forms, read.traits = found
        self._commands += len(read.decoded)
        self._limits.check("max_calls", self._commands, f"the run expands to at least {self._commands:,} commands")
        if stop := run.world.judge(READ, run, read):
            read.outcome = Outcome(stop.result)
        elif read.outcome is Outcome.RAN:
            for packet in forms:
                self._write(self._calls.forms[packet], NONE, NONE)

    def _encoded(self, form: v.WriteBundle) -> bytes:
        self._words += packets.encoded_size(self._calls, form.packets) // _WORD
        self._limits.check("max_calls", self._words, f"the bundles written hold {self._words:,} dwords of packets")
        return packets.encode(self._calls, form.packets, offline=form.offline)

    def _decoded(self, data: bytes) -> tuple[bytes, list[packets.Decoded], set[int], Trait] | packets.MalformedError:
        """The bytes come back too, so that equal reads share one copy."""
        decoded, fault = valid_prefix(self._calls, data)
        if fault:
            return fault.with_traceback(None)
        forms = {each.form for each in decoded}
        return data, decoded, forms, Trait(int(np.bitwise_or.reduce(self._calls.forms.traits[list(forms)])))

    def _fetch(self, read: Read, span: Span, what: str) -> bytes | None:
        read.spans.append(span)
        creation = self._run.world.created.get(span.buffer)
        size = getattr(creation.form, "size", None) if creation else None
        if size is not None and span.offset + span.size > size:
            read.flaw = f"{what}, {span.size:,} bytes at {span.offset:,}, leaves its buffer of {size:,}"
            return None
        memory = self._memory[span.buffer]
        memory.opaque |= creation is None
        data, known = memory.read(span.offset, span.size)
        read.writers |= memory.writers(span.offset, span.size)
        if not known:
            read.outcome = Outcome.UNKNOWN
        return data if known else None


def _word(value: int) -> bytes:
    return (value % 2**32).to_bytes(_WORD, "little")


def _insert_packets(tree: Tree, calls: Calls, reads: list[Read]) -> Longs:
    """Returns where each old node went."""
    columns, bundles = tree.columns, longs(read.node for read in reads)
    counts = longs(len(read.decoded) for read in reads)
    skipped = np.array([read.outcome > Outcome.UNKNOWN for read in reads])
    columns["status"][bundles[skipped]] = Status.SKIPPED
    copies = np.ones(len(tree), np.int64)
    copies[bundles] += counts
    moved = prefix_sums(copies)
    for name in ("parent", "stop", "scope"):
        columns[name][:] = np.where(columns[name] == NONE, NONE, moved[columns[name]])
    columns.update({name: np.repeat(column, copies) for name, column in columns.items()})

    bundles = moved[bundles]
    of, nodes = ranges(bundles + 1, counts)
    form = longs(packet.form for read in reads for packet in read.decoded)
    label = longs(packet.label for read in reads for packet in read.decoded)
    columns["status"][nodes[skipped[of]]] = Status.DROPPED
    columns["depth"][nodes] += 1
    values = {"kind": np.array(NodeKind.PACKET), "parent": bundles[of], "scope": bundles[of], "stop": nodes + 1}
    values |= {"form": form, "label": label, "name": np.where(label == NONE, calls.forms.title[form], label)}
    for name, column in values.items():
        columns[name][nodes] = column

    for read, node in zip(reads, bundles.tolist(), strict=True):
        read.node = node
    tree.unread = longs(read.node for read in reads if read.outcome is Outcome.UNKNOWN)
    tree.place_nodes, tree.segment_nodes = moved[tree.place_nodes], moved[tree.segment_nodes]
    tree.number_places()
    return moved
