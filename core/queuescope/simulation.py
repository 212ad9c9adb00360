"""From calls to a capture."""

from queuescope import rules
from queuescope.assemble.capture import assemble
from queuescope.calls.tables import Calls
from queuescope.capture.model import Capture
from queuescope.garbage import collector_paused
from queuescope.limits import DEFAULT_LIMITS, Limits
from queuescope.progress import Progress, silent
from queuescope.sim.checks import Judge
from queuescope.sim.cost import CostModel
from queuescope.sim.facts import LogFacts
from queuescope.sim.indirect import read_bundles, with_copied_forms
from queuescope.sim.ordered import Ordered
from queuescope.sim.review import FINISHED, RECORDED, Review
from queuescope.sim.run import Run
from queuescope.sim.tree import expand

CHECKING = "Checking"
"""The second of the two stages that `simulate` reports."""


def simulate(
    calls: Calls, cost: CostModel | None = None, limits: Limits = DEFAULT_LIMITS, progress: Progress = silent
) -> Capture:
    """The same calls and cost model always give the same capture."""
    limits.check("max_calls", len(calls), f"the input has {len(calls):,} calls")
    with collector_paused():
        calls = with_copied_forms(calls)
        facts = LogFacts(calls)
        judge = Judge(calls.settings, rules.switched_off(calls.settings, facts))
        judge.not_checked |= rules.unchecked_in_places(facts)
        ordered = Ordered(calls, facts, judge, progress)
        progress(CHECKING, 0, 3)
        run = Run(ordered, expand(ordered, limits))
        indirect = read_bundles(run, limits)
        if indirect.reads:
            run = Run(ordered, run.tree)
        progress(CHECKING, 1, 3)
        judge(RECORDED, run)
        review = Review(run, indirect, limits)
        judge(FINISHED, review)
        progress(CHECKING, 2, 3)
        return assemble(review, cost or CostModel.load(), limits)
