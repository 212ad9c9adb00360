"""Goes through the schedules that can differ: dynamic partial-order reduction, with source sets and sleep sets.

Each run is searched for races, and each race leaves a note, at its earlier step, of another thread to try there. A
thread that has been tried at a step sleeps in the runs that branch off there, until a step conflicts with its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from queuescope.analysis.explore.offers import Offer
from queuescope.analysis.explore.programs import Walkable
from queuescope.analysis.explore.races import Races
from queuescope.analysis.explore.steps import Caution, Footprint, Step, conflict
from queuescope.analysis.explore.walk import Abandoned, Walk
from queuescope.columns import NONE
from queuescope.progress import Progress


@dataclass(slots=True)
class _Node:
    """A step of the current run, with what is left to try in its place."""

    thread: int
    offered: tuple[int, list[int]]
    """The usual thread, and those that had arrived."""
    asleep: dict[int, Footprint]
    answer: int = 0
    untried: dict[int, None] = field(default_factory=dict)


class Search:
    def __init__(self, runner: Walkable) -> None:
        self._runner = runner
        self._nodes: list[_Node] = []
        self.caution = Caution()
        self.finished = False
        """Whether no schedule is left."""
        self.erratic = False
        """Whether a run went another way than before, given the same choices."""

    def walks(self, progress: Progress) -> Iterator[Walk | None]:
        """One run for each schedule, the input's own first. None is a run that turned out to be needless."""
        while not self.finished:
            replayed = len(self._nodes)
            walk = self._runner.walk(self, self.caution, progress)
            self.erratic |= len(walk.steps) < replayed
            if self.erratic:
                return
            races = walk.races(progress)
            if (needed := walk.caution_needed(races)) != self.caution:
                self.caution, self._nodes = needed, []
                yield None
                continue
            self._note_races(races, replayed - 1)
            self.finished = not self._turn_back(walk.steps)
            yield walk if walk.calls else None

    def thread(self, steps: Sequence[Step], offer: Offer) -> int:
        nodes, offered = self._nodes, (offer.usual, offer.arrived)
        if len(steps) < len(nodes):
            if offered != nodes[len(steps)].offered:
                raise Abandoned
            return nodes[len(steps)].thread
        earlier = nodes[-1].asleep if nodes else {}
        asleep = {thread: own for thread, own in earlier.items() if not conflict(own, steps[-1].footprint)}
        for thread in offer:
            if thread not in asleep:
                nodes.append(_Node(thread, offered, asleep))
                return thread
        raise Abandoned

    def answer(self, steps: Sequence[Step]) -> int:
        answer = self._nodes[len(steps) - 1].answer
        if answer >= len(steps[-1].answers):
            self.erratic = True
            raise Abandoned
        return answer

    def _note_races(self, races: Races, first_new: int) -> None:
        """A race needs a note unless a thread that opens it has been tried there, or is to be."""
        opened: dict[int, int] = {}
        for race in races.found:
            if race.later >= first_new:
                row, node = race.earlier, self._nodes[race.earlier]
                if row not in opened:
                    opened[row] = races.opened_from(row, [*node.asleep, *node.untried])
                if race.later < opened[row] and (thread := races.opener(race)) != NONE and thread not in node.asleep:
                    node.untried[thread] = None
                    opened[row] = min(opened[row], races.opened_from(row, [thread]))

    def _turn_back(self, steps: Sequence[Step]) -> bool:
        """Change the last choice that has an alternative left."""
        while self._nodes:
            node, step = self._nodes[-1], steps[len(self._nodes) - 1]
            if node.answer + 1 < len(step.answers):
                node.answer += 1
                return True
            if node.untried:
                node.asleep[node.thread] = step.footprint
                node.thread, node.answer = node.untried.popitem()[0], 0
                return True
            self._nodes.pop()
        return False
