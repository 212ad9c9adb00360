"""The decisions that a scenario leaves open. Another `Chooser` gives another legal run of the same scenario."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from queuescope.calls.form import Form, Packet
from queuescope.sim.world import World


class Ready(NamedTuple):
    """A thread that can go next."""

    thread: int
    """A row of `Calls.threads`."""
    clock: int
    """The `Work`, in ns, that it has done or waited for."""
    form: Form | None
    """The synchronisation call that it is about to make. None after `Work` or a wait: it records until it meets one."""
    on: int


class Chooser:
    """Makes the default run: threads go in the order of their `Work`, and the GPU is never behind.

    It is asked only when there is more than one answer.
    """

    def thread(self, ready: Sequence[Ready], current: int) -> Ready:
        """Which thread goes next. `current` is the one that ran last."""
        return min(ready, key=lambda each: (each.clock, each.thread != current, each.thread))

    def value(self, values: Sequence[int], fence: int, thread: int) -> int:
        """Which of these values, newest first, `GetCompletedValue` returns."""
        return values[0]


class Stepper(Chooser, ABC):
    """A chooser that is asked at every turn, sees every call, and can switch threads between recording calls too."""

    @abstractmethod
    def begin(self, world: World, names: Sequence[str]) -> None:
        """The run starts. `names` are the objects', and grow with it."""

    @abstractmethod
    def step(self, arrived: Sequence[int], usual: int, current: int) -> int:
        """Which thread goes next, of those that have arrived since they last went. `usual` is what `thread` gives."""

    @abstractmethod
    def pauses(self, form: int, on: int) -> bool:
        """Whether the current thread must be chosen again before it makes this call."""

    @abstractmethod
    def before(self, form: int, on: int) -> None:
        """The current thread is about to make this call."""

    @abstractmethod
    def after(self, call: int, made: Packet) -> None:
        """The simulator has answered it."""
