"""An event's place in terms of calls, which other versions of its input can make sense of."""

from typing import Annotated, Self

import msgspec
import numpy as np

from queuescope.capture.caching import per_capture
from queuescope.capture.model import Capture
from queuescope.columns import NONE

Number = Annotated[int, msgspec.Meta(ge=NONE, lt=2**62)]


class Address(msgspec.Struct, frozen=True, array_like=True):
    """An event, in terms that still hold when its log has grown. Event numbers do not: nodes follow the calls."""

    call: Number
    node: Number = NONE
    """Which of that call's nodes, or NONE for the call itself."""

    @classmethod
    def of(cls, capture: Capture, event: int) -> Self | None:
        if event == NONE:
            return None
        call, node, ranks = capture.call_of(event), capture.node_of(event), _ranks(capture)
        if node != NONE and node not in ranks:
            ranks[node] = int(np.count_nonzero(capture.nodes.call[:node] == call))
        return cls(call, ranks.get(node, NONE))

    def event_in(self, capture: Capture) -> int:
        """The event; its call, if that node is gone; NONE, if the call is."""
        if not 0 <= self.call < len(capture.calls):
            return NONE
        if self.node == NONE:
            return self.call
        if self not in (events := _events(capture)):
            nodes = np.flatnonzero(capture.nodes.call == self.call)
            events[self] = capture.node_event(nodes[self.node]) if self.node < len(nodes) else self.call
        return events[self]


# Each answer takes a pass over the nodes.
_ranks = per_capture(lambda _: dict[int, int]())
_events = per_capture(lambda _: dict[Address, int]())


def event_at(address: Address | None, capture: Capture) -> int:
    return address.event_in(capture) if address else NONE
