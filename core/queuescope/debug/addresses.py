"""An event's place in terms of calls, which other versions of its input can make sense of."""

from typing import Annotated, Self

import msgspec
import numpy as np

from queuescope.capture.caching import per_key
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
        node = capture.node_of(event)
        return cls(capture.call_of(event), NONE if node == NONE else _rank(capture, node))

    def event_in(self, capture: Capture) -> int:
        """The event; its call, if that node is gone; NONE, if the call is."""
        if not 0 <= self.call < len(capture.calls):
            return NONE
        return self.call if self.node == NONE else _execution(capture, self)


@per_key
def _rank(capture: Capture, node: int) -> int:
    """Among its call's nodes."""
    return int(np.count_nonzero(capture.nodes.call[:node] == capture.nodes.call[node]))


@per_key
def _execution(capture: Capture, address: Address) -> int:
    nodes = np.flatnonzero(capture.nodes.call == address.call)
    return capture.node_event(nodes[address.node]) if address.node < len(nodes) else address.call


def event_at(address: Address | None, capture: Capture) -> int:
    return address.event_in(capture) if address else NONE
