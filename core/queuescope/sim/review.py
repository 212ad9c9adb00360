"""The points at which rules look back over a whole run, and what they are given."""

from functools import cached_property
from typing import Any

from queuescope.limits import Limits
from queuescope.sim.accesses import Accesses
from queuescope.sim.checks import Hook
from queuescope.sim.indirect import Indirect
from queuescope.sim.races import Races, find_races
from queuescope.sim.resource_states import States, follow_states
from queuescope.sim.run import Run
from queuescope.sim.stuck import Stuck


class Review:
    def __init__(self, run: Run, indirect: Indirect, limits: Limits) -> None:
        self.run, self.indirect, self._limits = run, indirect, limits
        self.shared: dict[type, Any] = {}
        """What several rules work out together, by its class."""

    @cached_property
    def accesses(self) -> Accesses:
        return Accesses(self.run, self.indirect, self._limits)

    @cached_property
    def states(self) -> States:
        return follow_states(self.run, self.accesses)

    @cached_property
    def races(self) -> Races:
        return find_races(self.run, self.accesses)

    @cached_property
    def stuck(self) -> Stuck:
        return Stuck(self.run)


RECORDED: Hook[[Run]] = Hook()
"""For rules about commands that depend on the state that their list had, whether or not it ever ran."""
FINISHED: Hook[[Review]] = Hook()
