"""Works out what each call depends on and changes, by watching the simulator take it.

This mirrors `sim.handlers` and the rules: whatever state they read or write must have a key here. The tests compare
the result with brute force over all schedules.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import islice

from queuescope.analysis.explore.buffers import Buffers
from queuescope.analysis.explore.gpu import Gpu
from queuescope.analysis.explore.rounds import Rounds
from queuescope.analysis.explore.steps import (
    ADD,
    CHAINS,
    LATE_REFERENCES,
    PENDING,
    PRESENTS,
    READ,
    SUSPENDED,
    WRITE,
    Caution,
    Footprint,
    contents_of,
    itself,
    merge,
    objects_in,
    value_of,
)
from queuescope.analysis.explore.uses import WRITES, Uses, uses_of
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, Trait
from queuescope.calls.form import RECORDER_KINDS, Form, Packet
from queuescope.columns import NONE
from queuescope.sim.clocks import Clock
from queuescope.sim.objects import Execution, Op, Recording, Thread
from queuescope.sim.world import World

_STATEFUL = frozenset({*RECORDER_KINDS, Kind.ALLOCATOR, Kind.QUEUE, Kind.SWAP_CHAIN})
_FENCE_WAITS = (v.WaitForValue, v.SetEventOnCompletion, v.GetCompletedValue)


class Footprints:
    """Call `before` and `after` around each call, or each batch of commands."""

    def __init__(self, world: World, name: Callable[[int], str], caution: Caution, known: dict[int, Uses]) -> None:
        """`known` keeps each form's uses, and may serve every run in which forms have the same ids."""
        self._world, self._name, self._caution, self._known = world, name, caution, known
        self._buffers = Buffers(world, self._uses_of)
        self.gpu = Gpu(world, self._buffers)
        self.rounds = Rounds()
        self.stray_unlock = False
        self._recorded: defaultdict[Recording, Uses] = defaultdict(Uses)
        self._commands: defaultdict[Recording, list[Packet]] = defaultdict(list)
        self._event_users: dict[int, Thread] = {}
        self._only_fence: dict[int, int] = {}
        """By event. NONE once it has had two."""
        self._round: dict[Thread, tuple[Collection[int], int]] = {}
        self._found: Footprint = {}

    def before(self, forms: Collection[int], on: int, thread: Thread) -> None:
        w = self._world
        self._form, self._on, self._thread = w.forms[next(iter(forms))], on, thread
        self._tick, self._clock, self._deaths = w.seq + 1, thread.strand.clock, len(w.dead)
        if thread not in self._round or self._round[thread][0] != forms:
            self._round[thread] = forms, self._tick
        self._uses = uses = Uses()
        for form in forms:
            uses.add(self._uses_of(form))
        found = self._found = dict(uses.named)
        self._kind = w.kinds[on] if on != NONE else NONE
        if on != NONE:
            found[itself(on)] = WRITE if self._kind in _STATEFUL else READ
        if self._kind == Kind.SWAP_CHAIN or isinstance(self._form, v.CreateSwapChain):
            found[CHAINS] = ADD
        self._pending: Execution | None = None
        if self._kind == Kind.LIST:
            self._before_list_call(forms)
            if self._pending:
                merge(found, uses.named.items())
        else:
            self._before_synchronising(self._form)

    def after(self, made: Iterable[tuple[int, Packet]]) -> Footprint:
        """`made` has each call with its number. They may be left out if the program runs no packets."""
        w, form, found = self._world, self._form, self._found
        for obj in form.created():
            found[itself(obj)] = WRITE
        if killed := {itself(obj): WRITE for obj in islice(reversed(w.dead), len(w.dead) - self._deaths)}:
            self._write_memory(killed)
            self._use(LATE_REFERENCES, READ)
        if self._kind == Kind.LIST:
            self._after_list_call(self._on, made)
        elif isinstance(form, v.CreateList):
            self._after_list_call(form.name, ())
        elif isinstance(form, v.ExecuteCommandLists):
            self._submit(w.queues[self._on].ops[-1])
        elif isinstance(form, v.FenceSignal):
            self.gpu.signalled(self._on, touched := dict[int, int]())
            self.gpu.note({value_of(self._on): WRITE}, *self._moment(), timed=True)
            merge(found, touched.items() if self._caution.gpu else [(value_of(self._on), WRITE)])
        elif isinstance(form, (*WRITES, v.CpuWrite, v.CpuRead)):
            self._access(form)
        if self._pending or Trait.COMMAND not in form.traits:
            touched = self.gpu.catch_up()
            merge(found, touched.items() if self._caution.gpu else ())
        return found

    def _use(self, key: int, mode: int) -> None:
        self._found[key] = self._found.get(key, 0) | mode

    def _uses_of(self, form: int) -> Uses:
        if form not in self._known:
            self._known[form] = uses_of(self._world.forms[form])
        return self._known[form]

    def _moment(self) -> tuple[int, int, Clock]:
        return self._thread.strand.axis, self._tick, self._clock

    def _before_synchronising(self, form: Form) -> None:
        w, thread, caution = self._world, self._thread, self._caution
        if isinstance(form, v.Notify | v.WaitFor):
            waits = isinstance(form, v.WaitFor)
            self.rounds.add(form.event, waits, self._round[thread][1], *self._moment())
            if w.settings.partial or self._name(form.event) in caution.objects:
                self._use((contents_of if waits else value_of)(form.event), WRITE)
        elif isinstance(form, v.Lock | v.Unlock):
            holds = w.mutexes[form.mutex].holder is thread
            self.stray_unlock |= isinstance(form, v.Unlock) and not holds
            if caution.mutexes or not holds:
                self._use(value_of(form.mutex), WRITE)
        elif isinstance(form, v.Present | v.Suspend | v.Resume):
            self._before_queue_call(form)
        elif isinstance(form, v.SetFrameIntervalX | v.WaitFrameEventX):
            self._use(PRESENTS, READ if isinstance(form, v.WaitFrameEventX) else WRITE)
        if isinstance(form, _FENCE_WAITS) and caution.gpu:
            self._use(value_of(self._on), READ)
        if isinstance(form, v.SetEventOnCompletion | v.WaitForSingleObject | v.ResetEvent) and form.event != NONE:
            self._use(itself(form.event), WRITE)
            self._tie_to_fences(form.event, self._on if isinstance(form, v.SetEventOnCompletion) else NONE)
            # With one thread and one registration at a time, an event is no more than a wait for the fence.
            piles_up = w.events[form.event].untaken and not isinstance(form, v.WaitForSingleObject)
            if piles_up or self._event_users.setdefault(form.event, thread) is not thread:
                self.gpu.timing_matters = True

    def _tie_to_fences(self, event: int, fence: int) -> None:
        """Makes an event's calls conflict with its fences' signals. `fence` is one that it is now registered with.

        There may be an event for each wait, or a fence for each upload. So an event with one fence reads that, and an
        event with several is written by their signals.
        """
        if fence != NONE:
            self._only_fence.setdefault(event, fence)
        only = self._only_fence.get(event, NONE)
        if only != NONE and self._caution.gpu:
            self._use(value_of(only), READ)
        if fence not in (NONE, only):
            self._only_fence[event] = NONE
            for each in {fence, only} - {NONE}:
                self.gpu.events[each].add(event)

    def _before_queue_call(self, form: v.Present | v.Suspend | v.Resume) -> None:
        w = self._world
        if self._kind == Kind.SWAP_CHAIN and (queue := w.chains[self._on].queue) != NONE:
            self._use(itself(queue), WRITE)
        if w.settings.xbox:
            self._use(PRESENTS if isinstance(form, v.Present) else SUSPENDED, WRITE)
            if isinstance(form, v.Suspend) or (w.settings.pix_capture and isinstance(form, v.Present)):
                self._use(PENDING, READ)

    def _before_list_call(self, forms: Collection[int]) -> None:
        w = self._world
        if w.settings.xbox:
            self._use(SUSPENDED, READ)
        recording = w.lists[self._on].recording
        self._pending = recording.pending if recording else None
        if recording and Trait.COMMAND not in self._form.traits:
            if recording.open and recording.allocator:
                self._use(itself(recording.allocator.id), WRITE)
            for bundle in recording.bundles:
                self._use(itself(bundle.list), READ)
        for form in map(w.forms.__getitem__, forms):
            if isinstance(form, v.ExecuteBundle) and (called := w.lists[form.bundle].recording):
                self._use_memory_of(called, READ)
                self._uses.add(self._recorded[called])

    def _after_list_call(self, obj: int, made: Iterable[tuple[int, Packet]]) -> None:
        w, form = self._world, self._form
        recording = w.lists[obj].recording
        if isinstance(form, v.CreateList | v.ResetList) and form.allocator != NONE:
            self._use(itself(form.allocator), WRITE)
        if recording is None:
            return
        if Trait.COMMAND in form.traits:
            ran = [packet for call, packet in made if call not in w.outcomes]
            self._commands[recording] += ran
            if self._uses.on_buffers:
                self._uses.on_buffers = [each for packet in ran for each in self._on_buffers(packet.form)]
        self._recorded[recording].add(self._uses)
        if isinstance(form, v.CloseBundleX):
            if w.now not in w.outcomes:
                self._buffers.copy(form, recording.initial_state, self._commands[recording])
            self._write_memory({contents_of(form.buffer): WRITE})
        if self._pending:
            self.gpu.give(self._pending, self._uses, w.stamp(self._thread))
            if not recording.pending:
                self._use(PENDING, ADD)

    def _on_buffers(self, row: int) -> list[Form]:
        form = self._world.forms[row]
        called = self._world.lists[form.bundle].recording if isinstance(form, v.ExecuteBundle) else None
        return (self._recorded[called] if called else self._uses_of(row)).on_buffers

    def _submit(self, op: Op) -> None:
        for execution in op.executions:
            self._use(itself(execution.list.id), WRITE)
            if not (recording := execution.recording):
                continue
            uses = self._recorded[recording]
            self._use_memory_of(recording, WRITE)
            for bundle in recording.bundles:
                self._use_memory_of(bundle, READ)
            merge(self._found, uses.named.items())
            if op.ticket:
                self.gpu.give(execution, Uses({}, dict(uses.on_gpu), list(uses.on_buffers)))
            if execution.hold:
                self._use(PENDING, ADD)
            if execution.hold or any(isinstance(form, v.ExecuteIndirectBundleX) for form in uses.on_buffers):
                self._use(LATE_REFERENCES, ADD)
                self._use(CHAINS, READ)
            else:
                for chain in filter(None, map(self._world.back_buffers.get, objects_in(uses.named))):
                    self._use(itself(chain.id), READ)

    def _use_memory_of(self, recording: Recording, mode: int) -> None:
        self._use(itself(recording.list), mode)
        if recording.allocator:
            self._use(itself(recording.allocator.id), mode)

    def _access(self, form: Form) -> None:
        """A race with the GPU is found in either order, so only what the GPU will go on to read counts here."""
        if self._world.now not in self._world.outcomes:
            self._buffers.write(form, self._on)
        if self._kind in (Kind.TEXTURE, Kind.RESOURCE):
            self._write_memory({value_of(self._on): READ if isinstance(form, v.CpuRead) else WRITE})
        if not isinstance(form, v.CpuRead):
            self._write_memory({contents_of(self._on): ADD if isinstance(form, v.CpuWrite) else WRITE})

    def _write_memory(self, uses: Footprint) -> None:
        merge(self._found, uses.items())
        self.gpu.note(uses, *self._moment(), timed=False)
