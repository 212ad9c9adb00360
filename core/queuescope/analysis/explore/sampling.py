"""Random schedules, for when there are too many to try all.

Threads get random priorities, and the running one drops to the bottom at a few random steps. That finds a bug that
needs few reorderings far sooner than a random choice at every step. A sample depends only on its seed and number.
"""

import math
import multiprocessing
import random
import signal
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from queuescope.analysis.explore.marks import Marks, marks_of
from queuescope.analysis.explore.offers import Offer
from queuescope.analysis.explore.programs import Program, hushed, program_of
from queuescope.analysis.explore.steps import Caution, Plan, Step, plan_of
from queuescope.errors import QueuescopeError
from queuescope.loading import Options
from queuescope.progress import Progress, silent

_POLL = 0.05
_STAGE = "Sampling"


class Sample(NamedTuple):
    plan: Plan
    marks: list[Marks]


@dataclass(frozen=True)
class Sampler:
    seed: int
    caution: Caution
    length: int
    """About how many steps a run takes."""

    def take(self, program: Program, number: int, progress: Progress) -> Sample:
        guide = _Priorities(f"{self.seed} {number}", self.length) if number else _LastFirst()
        walk = program.runner.walk(guide, self.caution, progress)
        assert walk.calls is not None
        return Sample(plan_of(walk.steps), marks_of(program.simulate(walk.calls, progress)))

    def in_processes(
        self, path: Path, options: Options, count: int, jobs: int, progress: Progress
    ) -> Generator[Sample, None, None]:
        """The first `count` samples, in order. Closing the generator ends the processes."""
        context = multiprocessing.get_context("spawn")
        with ExitStack() as stack:
            pipes = []
            for job in range(jobs):
                results, sending = context.Pipe(duplex=False)
                arguments = self, path, options, range(job, count, jobs), sending
                process = context.Process(target=_work, args=arguments, daemon=True)
                with sending:
                    process.start()
                pipes.append(stack.enter_context(results))
                stack.callback(process.join)
                stack.callback(process.kill)
            for number, pipe in zip(range(count), cycle(pipes)):
                try:
                    while not pipe.poll(_POLL):
                        progress(_STAGE, number, count)
                    result = pipe.recv()
                except (EOFError, BrokenPipeError):
                    raise QueuescopeError("a process that was trying schedules ended; try --jobs 1") from None
                if isinstance(result, QueuescopeError):
                    raise result
                yield result


def _work(sampler: Sampler, path: Path, options: Options, numbers: range, results: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which ends this process.
    with suppress(OSError):  # The parent has gone.
        try:
            with hushed():
                program = program_of(path, options, silent)
            for number in numbers:
                results.send(sampler.take(program, number, silent))
        except QueuescopeError as error:
            results.send(error)


class _Ranking(ABC):
    """A guide that takes the thread with the highest priority."""

    def __init__(self) -> None:
        self._waiting: list[tuple[float, int]] = []

    @abstractmethod
    def priority(self, thread: int) -> float: ...

    def thread(self, steps: Sequence[Step], offer: Offer) -> int:
        for thread in offer.arrived:
            heappush(self._waiting, (-self.priority(thread), thread))
        return heappop(self._waiting)[1]


class _Priorities(_Ranking):
    def __init__(self, seed: str, length: int) -> None:
        super().__init__()
        self._random = rng = random.Random(seed)
        self._priority: defaultdict[int, float] = defaultdict(rng.random)
        drops = 2 ** rng.randrange(max(length // 2, 1).bit_length())
        self._drops = {rng.randrange(length) for _ in range(drops)}

    def priority(self, thread: int) -> float:
        return self._priority[thread]

    def thread(self, steps: Sequence[Step], offer: Offer) -> int:
        if steps and len(steps) in self._drops:
            self._priority[steps[-1].thread] = -len(steps)
        return super().thread(steps, offer)

    def answer(self, steps: Sequence[Step]) -> int:
        return self._random.randrange(len(steps[-1].answers))


class _LastFirst(_Ranking):
    """The first sample is the least usual schedule: the last thread to be started overtakes the others."""

    def priority(self, thread: int) -> float:
        return thread or math.inf

    def answer(self, steps: Sequence[Step]) -> int:
        return len(steps[-1].answers) - 1
