"""Getting a large capture ready, so that the first step is as quick as the rest."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import chain

import numpy as np

from queuescope.calls.form import arguments_of
from queuescope.calls.vocabulary import FORMS
from queuescope.capture.file.spill import spill_of
from queuescope.capture.model import Capture
from queuescope.debug import breakpoints, index, lane_sets, stepping, timing, why
from queuescope.debug.order import Moment, first_execution
from queuescope.debug.state import fences, lanes, objects, queries, waiting
from queuescope.progress import Progress

_STATES = (
    partial(lanes.threads_at, lanes=np.zeros(1, int)),
    partial(waiting.blocking_waits_at, most=1),
    partial(fences.fences_at, most=1),
    queries.open_queries,
)
_FIRST_USES: tuple[Callable[[Capture], object], ...] = (
    timing.prepare_queues,  # These two need the most memory, so they go while least is held.
    objects.build_long_histories,
    partial(first_execution, call=0),
    *(partial(state_at, moment=Moment(0, 0)) for state_at in _STATES),
    partial(lanes.liveliest_queues, start=0, end=0, most=1),
    partial(timing.critical_path, frame=0),
    partial(index.waits_of, event=0),
    partial(why.waits_between, lane=0, after=0, by=0),
    why.wait_cycle,
    index.arrows_by_end,
    index.lane_queues,
    stepping.action_steps,
    breakpoints.suggestions,
    lanes.earliest_steps,
    partial(index.strings_with, text=""),
    objects.recording_nodes,
    lane_sets.name_hashes,
)


def read_columns(capture: Capture, progress: Progress) -> None:
    """Read, or build, every column that is otherwise left until its first use."""
    calls, names = capture.calls, Capture.table_types()
    given = calls.rows, calls.forms, calls.objects, calls.strings
    for done, table in enumerate(chain(given, (getattr(capture, name) for name in names))):
        for column in table.columns():
            progress("Reading", done, len(given) + len(names))
            getattr(table, column)


def warm_up(capture: Capture) -> None:
    """Build the look-ups that are otherwise built on first use. It may run on another thread."""
    if not len(capture.calls):
        return
    for use in _FIRST_USES:
        use(capture)
        spill_of(capture).put_away()
    for declared in FORMS:
        arguments_of(declared)
    import_module("numpy.ma")  # The first `np.unique` would.
    if capture.findings:
        import_module("queuescope.rules.pages")
