"""For a list or bundle that is given new commands between its executions, but is neither closed nor reset.

Those commands are meant for the later execution. If it were closed only once, every execution would run them all.
"""

from bisect import bisect_left
from itertools import pairwise

from queuescope.analysis.editing import Patch, after, before
from queuescope.analysis.fix.case import Case
from queuescope.calls import vocabulary as v
from queuescope.calls.enums import ListType
from queuescope.calls.form import Form
from queuescope.columns import NONE


def is_refilled(case: Case, made: int, call: int) -> bool:
    """From this call on. An Xbox list that is already running may be finished, closed and then run again."""
    executing = _executing(case, made)
    running = case.previous(call, made, executing) > case.previous(call, made, v.CreateList, v.ResetList)
    first = call if running else case.next(call - 1, made, executing)
    end = case.next(call, made, v.ResetList, *[v.Close] * running)
    last = case.previous(len(case.calls) if end == NONE else end, made, executing)
    return NONE != first < last and bool(case.recorded(made, first, last))


def record_afresh(case: Case, patch: Patch, made: int, call: int) -> None:
    """Make the recording that is open at this call into one for each execution."""
    start, end = case.previous(call, made, v.CreateList, v.ResetList), case.next(call, made, v.Close, v.ResetList)
    if start == NONE or not isinstance(begun := case.calls.form(start), v.CreateList | v.ResetList):
        return
    stop, is_open = len(case.calls) if end == NONE else end, True
    for execution, following in pairwise([*case.between(start, stop, made, _executing(case, made)), stop]):
        later = case.recorded(made, execution + 1, following)
        # An Xbox list takes commands after its submission, until the program turns to the queue again.
        turn = case.next(execution, case.on(execution)) if case.calls.settings.xbox else execution
        own = bisect_left(later, turn)
        place = after(later[own - 1]) if own else before(execution)
        if is_open and following == end and own == len(later) and isinstance(case.calls.form(end), v.Close):
            patch.move([end], place)
        elif is_open or own:
            patch.add(place, v.Close(), made)
        if is_open := own < len(later):
            reset = v.ResetList(allocator=begun.allocator, initial_state=begun.initial_state)
            patch.add(before(later[own]), reset, made)


def _executing(case: Case, made: int) -> type[Form]:
    return v.ExecuteBundle if getattr(case.creation(made), "type", None) is ListType.BUNDLE else v.ExecuteCommandLists
