"""What only the whole log can tell. A running scenario has no whole log, and uses `Facts` as it is."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from heapq import heappop, heappush
from itertools import accumulate, chain, islice

import numpy as np

from queuescope.arrays import unique
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import Kind, Trait
from queuescope.calls.form import Form
from queuescope.calls.tables import Calls
from queuescope.columns import NONE, Ints
from queuescope.sim.objects import CommandList


class Facts:
    whole = False
    no_closes = False
    no_list_resets = False
    no_allocator_resets = False
    no_commands = False
    frame_events_unclear = False
    """Whether frame events wait for presents whose queue is unknown."""

    def owner(self, made: CommandList, since: int) -> int:
        """The thread that finishes the list's open recording, which began at the call `since`."""
        return NONE

    def is_registered(self, event: int) -> bool:
        return True

    def is_called(self, command_list: int) -> bool:
        """Whether an `ExecuteBundle` names it, which makes it a bundle unless its creation says otherwise."""
        return False

    def fence_start(self, fence: int) -> int:
        """The value of a fence that the log does not create."""
        return 0

    def has_signaller(self, target: int, value: int, thread: int, call: int) -> bool:
        """Whether a line, other than `thread`'s after `call`, signals the fence to `value`, or notifies or unlocks."""
        return True

    def sole_signal(self, fence: int, value: int) -> tuple[int, int]:
        """Of a value that some line signals, the thread and its first such call, or NONE twice if several do."""
        return NONE, NONE

    def is_last_line(self, thread: int, call: int) -> bool:
        return False


class LogFacts(Facts):
    whole = True

    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        if calls.settings.partial:
            rows = calls.rows
            on_list = np.append(calls.objects.kind, 0)[rows.on] == Kind.LIST
            self.no_closes = not len(calls.where(v.Close, v.CloseBundleX))
            self.no_list_resets = not len(calls.where(v.ResetList))
            self.no_allocator_resets = not len(calls.where(v.ResetAllocator))
            self.no_commands = not (on_list & calls.forms.have(Trait.COMMAND)[rows.form]).any()
            if len(calls.where(v.WaitFrameEventX)):
                created = [obj for form in self._forms_called(v.CreateSwapChain) for obj in form.created()]
                unknown = np.setdiff1d(rows.on[calls.where(v.Present)], created)
                self.frame_events_unclear = bool((calls.objects.kind[unknown] == Kind.SWAP_CHAIN).any())

    def closer(self, made: CommandList, since: int) -> int:
        """The `Close` that ends that recording, reached or not.

        In free order it may stand above the `Reset`. It is then the first that its thread has yet to make,
        preferably of a thread that has no `Reset` of its own to make before it.
        """
        if self._calls.settings.order != "free":
            return _next(self._all_closes.get(made.id, []), since)
        closes, resets = self._closes.get(made.id, {}), self._resets.get(made.id, {})
        if made.closers is None:
            made.closers = sorted((calls[0], thread) for thread, calls in closes.items())
        heap, unmade, found = made.closers, [], NONE
        while heap and found == NONE:
            close, thread = heappop(heap)
            after = made.reached.get(thread, NONE)
            if close > after:
                unmade.append((close, thread))
                found = NONE if after < _next(resets.get(thread, []), after) < close else close
            elif (close := _next(closes[thread], after)) != NONE:
                heappush(heap, (close, thread))
        for each in unmade:
            heappush(heap, each)
        return unmade[0][0] if found == NONE and unmade else found

    def owner(self, made: CommandList, since: int) -> int:
        call = self.closer(made, since)
        return int(self._calls.rows.thread[max(since, self._last_command_on[made.id]) if call == NONE else call])

    def is_registered(self, event: int) -> bool:
        return event in self._registered

    def is_called(self, command_list: int) -> bool:
        return command_list in self.called

    def fence_start(self, fence: int) -> int:
        return min((value for _, _, value in self.signals.get(fence, ())), default=1) - 1

    def has_signaller(self, target: int, value: int, thread: int, call: int) -> bool:
        if self._calls.objects.kind[target] in (Kind.EVENT, Kind.MUTEX):  # Counted, whatever the order of the lines.
            own = self._highest.get(target, {}).get(thread, ([], []))[0]
            return len(self.signals.get(target, ())) - len(own) + bisect_left(own, call) >= max(value, 1)
        for signaller, (calls, highest) in islice(self._highest.get(target, {}).items(), 2):
            count = bisect_left(calls, call) if signaller == thread else len(calls)
            if count and highest[count - 1] >= value:
                return True
        return False

    def sole_signal(self, fence: int, value: int) -> tuple[int, int]:
        thread, (calls, highest) = next(iter(self._highest[fence].items()))
        if self.has_signaller(fence, value, thread, 0):
            return NONE, NONE
        return thread, calls[bisect_left(highest, value)]

    def is_last_line(self, thread: int, call: int) -> bool:
        return bool(self._last_call_by[thread] == call)

    @cached_property
    def signals(self) -> dict[int, list[tuple[int, int, int]]]:
        """Per fence, event or mutex: the call, thread and value of each signal. The nth `Notify` or `Unlock` has n."""
        found: dict[int, list[tuple[int, int, int]]] = {}
        for call, form, on, thread in self._each(v.QueueSignal, v.FenceSignal, v.Notify, v.Unlock):
            signals = found.setdefault(on if isinstance(form, v.FenceSignal) else form.named()[0], [])
            signals.append((call, thread, getattr(form, "value", len(signals) + 1)))
        return found

    @cached_property
    def _highest(self) -> dict[int, dict[int, tuple[list[int], list[int]]]]:
        """Per target and thread, its signals' calls and the highest value so far. The highest thread comes first."""
        found: dict[int, dict[int, tuple[list[int], list[int]]]] = {}
        for target, signals in self.signals.items():
            by_thread: dict[int, tuple[list[int], list[int]]] = {}
            for call, thread, value in signals:
                calls, values = by_thread.setdefault(thread, ([], []))
                calls.append(call)
                values.append(value)
            for _, values in by_thread.values():
                values[:] = accumulate(values, max)
            found[target] = dict(sorted(by_thread.items(), key=lambda item: -item[1][1][-1]))
        return found

    @cached_property
    def _closes(self) -> dict[int, dict[int, list[int]]]:
        return self._by_receiver_and_thread(v.Close, v.CloseBundleX)

    @cached_property
    def _all_closes(self) -> dict[int, list[int]]:
        return {made: sorted(chain.from_iterable(closes.values())) for made, closes in self._closes.items()}

    @cached_property
    def _resets(self) -> dict[int, dict[int, list[int]]]:
        return self._by_receiver_and_thread(v.ResetList)

    def _by_receiver_and_thread(self, *classes: type[Form]) -> dict[int, dict[int, list[int]]]:
        found: dict[int, dict[int, list[int]]] = {}
        for call, _, on, thread in self._each(*classes):
            found.setdefault(on, {}).setdefault(thread, []).append(call)
        return found

    @cached_property
    def _registered(self) -> set[int]:
        return self._named_by(v.SetEventOnCompletion)

    @cached_property
    def called(self) -> set[int]:
        return self._named_by(v.ExecuteBundle)

    def _named_by(self, declared: type[Form]) -> set[int]:
        return {obj for form in self._forms_called(declared) for obj in form.named()}

    def _forms_called(self, declared: type[Form]) -> list[Form]:
        """An edited log keeps the forms of calls that it no longer has."""
        calls = self._calls
        return [calls.forms[row] for row in unique(calls.rows.form[calls.where(declared)]).tolist()]

    @cached_property
    def _last_command_on(self) -> list[int]:
        rows = self._calls.rows
        receivers = np.where(self._calls.forms.have(Trait.COMMAND)[rows.form], rows.on, NONE)
        return self._last_call(receivers, len(self._calls.objects))

    @cached_property
    def _last_call_by(self) -> list[int]:
        return self._last_call(self._calls.rows.thread, len(self._calls.threads))

    def _last_call(self, column: Ints, size: int) -> list[int]:
        last = np.full(size + 1, NONE)  # The spare row takes NONE.
        np.maximum.at(last, column, np.arange(len(self._calls)))
        return list(last.tolist())

    def _each(self, *classes: type[Form]) -> list[tuple[int, Form, int, int]]:
        calls, rows = self._calls.where(*classes), self._calls.rows
        forms = map(self._calls.forms.all.__getitem__, rows.form[calls].tolist())
        return list(zip(calls.tolist(), forms, rows.on[calls].tolist(), rows.thread[calls].tolist(), strict=True))


def _next(calls: list[int], after: int) -> int:
    row = bisect_right(calls, after)
    return calls[row] if row < len(calls) else NONE
