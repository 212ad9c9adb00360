"""What has happened to an object, and what state a resource is in."""

from dataclasses import dataclass

import numpy as np

from queuescope.arrays import unique
from queuescope.calls.enums import State, Trait
from queuescope.calls.vocabulary import CreateClosedList
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import Change
from queuescope.capture.file.spill import spill_of
from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.index import forms_naming, gather
from queuescope.debug.order import Moment, lane_nodes, steps_of
from queuescope.debug.state.lanes import last_begun, liveliest_queues

_NEAR = 1000
_MOST_QUEUES = 64
_HISTORIES_KEPT = 16
_LONG_HISTORY = 500_000
"""One of more events than this is built ahead and kept. Only a few objects can have one."""


@dataclass(frozen=True)
class History:
    """In step order; what never happened comes last."""

    events: Ints
    steps: Ints

    @classmethod
    def of(cls, events: Ints, steps: Ints) -> "History":
        order = np.argsort(steps, kind="stable")
        return cls(events.astype(np.int32)[order], steps.astype(np.uint32)[order])

    def joined(self, other: "History") -> "History":
        if not len(other.events):
            return self
        at = self.steps.searchsorted(other.steps, "right")
        return History(np.insert(self.events, at, other.events), np.insert(self.steps, at, other.steps))

    def count_at(self, moment: Moment) -> int:
        """How many of the events have happened."""
        return int(self.steps.searchsorted(np.uint32(moment.step), "right"))


@dataclass(frozen=True)
class ResourceState:
    subresource: int
    """NONE for the whole resource."""
    text: str
    change: Change | None
    """None for the state that it was created in."""
    event: int


def history(capture: Capture, obj: int) -> History:
    """Every call that creates, names or is made on an object, except commands: for those, every execution."""
    kept = _histories(capture)
    if obj not in kept:
        for old in [each for each in kept if len(kept[each].events) <= _LONG_HISTORY][:-_HISTORIES_KEPT]:
            del kept[old]
        forms = forms_naming(capture, np.arange(len(capture.calls.objects) + 1) == obj)
        direct, call_forms, receivers = direct_calls(capture)
        mine = gather(forms, call_forms) | (receivers == obj)
        kept[obj] = History(direct.events[mine], direct.steps[mine]).joined(_executed(capture, obj, forms))
    return kept[obj]


def build_long_histories(capture: Capture) -> None:
    _, call_forms, receivers = direct_calls(capture)
    forms, objects, mentions = len(capture.calls.forms), len(capture.calls.objects), capture.mentions
    per_form = np.zeros(forms, np.int64)
    for column in (call_forms, capture.nodes.form):
        np.add.at(per_form, column, 1)  # `bincount` would first copy the column at twice the size.
    uses = np.bincount(mentions.object, per_form[mentions.form], objects)
    uses = uses + np.bincount(receivers + 1, minlength=objects + 1)[1:]
    for obj in np.flatnonzero(uses > _LONG_HISTORY)[:_HISTORIES_KEPT].tolist():
        spill_of(capture).put_away()
        history(capture, obj)


def _executed(capture: Capture, obj: int, forms: Mask) -> History:
    """`forms` are those that name the object."""
    used = gather(forms & capture.calls.forms.have(Trait.COMMAND), capture.nodes.form)
    mine = transitions_of(capture, obj)
    changed, decays = capture.transitions.node[mine], capture.transitions.change[mine] == Change.DECAY
    used[changed[~decays]] = True
    nodes = np.flatnonzero(used).astype(np.int32) + len(capture.calls)
    # A decay belongs to its submission, but comes after all that the submission holds.
    ended = unique(changed[decays])
    lasts = capture.nodes.stop[ended] - 1 + len(capture.calls)
    decayed = History.of(ended + len(capture.calls), steps_of(capture, lasts))
    return History.of(nodes, steps_of(capture, nodes)).joined(decayed)


def creation(capture: Capture, obj: int) -> int:
    """The call that created an object, or NONE."""
    calls = history(capture, obj).events
    first = int(calls.min()) if len(calls) else NONE
    return first if first != NONE and obj in capture.form_of(first).created() else NONE


def recordings_of(capture: Capture, obj: int) -> Ints:
    """The rows of `Recordings` that a list, context or allocator made or holds."""
    table = capture.recordings
    rows = np.flatnonzero((table.owner == obj) | (table.list == obj) | (table.allocator == obj))
    born_closed = len(rows) and isinstance(capture.calls.form(table.opened[rows[0]]), CreateClosedList)
    return rows[1:] if born_closed and table.opened[rows[0]] != NONE else rows


def executions(capture: Capture, recording: int) -> Ints:
    """The nodes that run a recording, or would have."""
    recordings, nodes = recording_nodes(capture)
    first, stop = np.searchsorted(recordings, np.array([recording, recording + 1], np.int32))
    return nodes[first:stop]


def executions_near(capture: Capture, recording: int, moment: Moment) -> Ints:
    """Of very many executions, only those around the point that each queue has reached."""
    nodes = executions(capture, recording)
    if len(nodes) <= _NEAR:
        return nodes
    queues = (
        lane_nodes(capture, lane) for lane in liveliest_queues(capture, moment.time, moment.time, _MOST_QUEUES).tolist()
    )
    reached = [max(last_begun(capture, each.start, each.stop, moment), each.start) for each in queues]
    return unique(np.concatenate([nodes[max(at - _NEAR, 0) : at + _NEAR] for at in nodes.searchsorted(reached)]))


def transitions_of(capture: Capture, resource: int) -> slice:
    first, stop = np.searchsorted(capture.transitions.resource, np.array([resource, resource + 1], np.int32))
    return slice(int(first), int(stop))


def transition_text(capture: Capture, row: int) -> str:
    change, state = Change(int(capture.transitions.change[row])), State(int(capture.transitions.state[row]))
    special = {Change.INDETERMINATE: "indeterminate", Change.UNTRACKED: "unknown", Change.SPLIT: "in a split barrier"}
    return special.get(change, state.text)


def resource_states(capture: Capture, resource: int, moment: Moment) -> list[ResourceState]:
    """The state of the whole resource, if that is known, then of each subresource that has changed since."""
    table, mine = capture.transitions, transitions_of(capture, resource)
    nodes = table.node[mine]
    done = steps_of(capture, nodes + len(capture.calls)) <= moment.step
    done &= (table.change[mine] != Change.DECAY) | (capture.nodes.end[nodes] <= moment.time)
    rows = mine.start + np.flatnonzero(done)
    whole = np.flatnonzero(table.subresource[rows] == NONE)
    latest = rows[whole[-1] if len(whole) else 0 :][::-1]
    found = [
        ResourceState(
            int(table.subresource[row]),
            transition_text(capture, row),
            Change(int(table.change[row])),
            capture.node_event(table.node[row]),
        )
        for row in latest[np.unique(table.subresource[latest], return_index=True)[1]]
    ]
    created = NONE if len(whole) else creation(capture, resource)
    if created != NONE:
        found.insert(
            0, ResourceState(NONE, getattr(capture.form_of(created), "state", State.COMMON).text, None, created)
        )
    return found


@per_capture
def direct_calls(capture: Capture) -> tuple[History, Ints, Ints]:
    """The calls that are not recorded commands, with their forms and receivers."""
    rows = capture.calls.rows
    calls = np.flatnonzero(
        ~gather(capture.calls.forms.have(Trait.COMMAND), rows.form) | (capture.cpu.recording == NONE)
    )
    direct = History.of(calls, steps_of(capture, calls))
    return direct, rows.form[direct.events], rows.on[direct.events]


@per_capture
def recording_nodes(capture: Capture) -> tuple[Ints, Ints]:
    """The recording of each submitted list and bundle, sorted, and its node."""
    table = capture.nodes
    nodes = np.flatnonzero(table.recording != NONE)
    nodes = nodes[table.lane[nodes] != NONE]
    nodes = nodes[np.argsort(table.recording[nodes], kind="stable")]
    return table.recording[nodes], nodes


@per_capture
def _histories(_: Capture) -> dict[int, History]:
    return {}
