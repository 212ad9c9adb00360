"""Steers a running scenario."""

from collections.abc import Sequence

from queuescope.analysis.explore.steps import Caution
from queuescope.analysis.explore.walk import Guide, Walk
from queuescope.calls import vocabulary as v
from queuescope.calls.form import Packet
from queuescope.scenario.choosing import Stepper
from queuescope.sim.machine import Machine
from queuescope.sim.world import World


class Steering(Stepper):
    def __init__(self, guide: Guide, caution: Caution) -> None:
        self._guide, self._caution = guide, caution
        self._batching = False
        self._paused = False

    def begin(self, world: World, names: Sequence[str]) -> None:
        self._world, self._machine, self._names = world, Machine(world), names
        self.walk = Walk(self._guide, self._caution, world, names.__getitem__, {})

    def step(self, arrived: Sequence[int], usual: int, current: int) -> int:
        offer = self.walk.offer
        for thread in arrived:
            offer.add(thread, thread)
        # A scenario that is simply run has no turn where it has been paused.
        offer.favourite, self._paused = current if self._paused and current in offer else usual, False
        return self.walk.pick()

    def value(self, values: Sequence[int], fence: int, thread: int) -> int:
        return self.walk.choose(values)

    def pauses(self, form: int, on: int) -> bool:
        step = self.walk.steps[-1]
        self._paused = step.count > 0 and not (self._batching and step.on == on and self._can_batch(form, on))
        return self._paused

    def before(self, form: int, on: int) -> None:
        self._batching = self._can_batch(form, on)
        if isinstance(self._world.forms[form], v.GetCompletedValue):
            self.walk.notice_poll()
        self.walk.before((form,), on)

    def after(self, call: int, made: Packet) -> None:
        self.walk.after([(call, made)])

    def _can_batch(self, form: int, on: int) -> bool:
        return self._machine.is_routine(form, on) and self._names[on] not in self._caution.objects
