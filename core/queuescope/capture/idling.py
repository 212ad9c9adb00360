"""Waits in which a thread merely has no work yet. They order calls like any other, but are not shown as blocking."""

import msgspec
import numpy as np

from queuescope.calls.tables import Forms
from queuescope.calls.vocabulary import WaitFor
from queuescope.capture.caching import per_capture
from queuescope.capture.enums import WaitKind
from queuescope.capture.model import Capture
from queuescope.columns import Ints, Mask


def idle_forms(forms: Forms) -> Mask:
    # A default is not stored, so the short ones need not be decoded.
    shortest = len(msgspec.msgpack.encode(WaitFor(event=0, idle=True)))
    mask: Mask = forms.are(WaitFor) & (np.diff(forms.end, prepend=0) >= shortest)
    mask[mask] = [getattr(forms[row], "idle", False) for row in np.flatnonzero(mask).tolist()]
    return mask


def are_idle(capture: Capture, rows: Ints) -> Mask:
    """For rows of `Waits`. A `WaitFor` that never ends is a worker's last, unless the run has a deadlock."""
    return _idle_waits(capture)[rows]


@per_capture
def _idle_waits(capture: Capture) -> Mask:
    waits, calls = capture.waits, capture.calls
    idle: Mask = (waits.kind == int(WaitKind.EVENT)) & (waits.event < len(calls))
    if idle.any():
        form, hangs = calls.rows.form[waits.event[idle]], any(each.rule == "deadlock" for each in capture.findings)
        idle[idle] = np.where(
            waits.ended[idle], idle_forms(calls.forms)[form], calls.forms.are(WaitFor)[form] & (not hangs)
        )
    return idle
