"""What spares the simulator a scan gives the answers of that scan."""

import random

import pytest

from queuescope.columns import NONE
from queuescope.sim.clocks import Clocks
from queuescope.sim.latest import Latest, Tick
from queuescope.sim.objects import Signal
from queuescope.sim.records import Record, Records
from queuescope.sim.signals import _Chain

seeds = pytest.mark.parametrize("seed", range(5))


def extent(rng, widest):
    return (first := rng.randrange(5000)), first + rng.randint(1, widest)


def overlap(a, b):
    return max(a[0], b[0]) < min(a[1], b[1])


@seeds
def test_the_last_access_in_flight_within_an_extent(seed):
    rng = random.Random(seed)
    extents = [extent(rng, 30) for _ in range(400)]
    record = Record(0, sorted({edge for each in extents for edge in each}))
    for row, each in enumerate(extents):
        record.add(row, row + 1, each)
        asked, proved = extent(rng, 2000), row - rng.choice([0, 2, 5, 100])
        last = max((at for at in range(row + 1) if overlap(asked, extents[at])), default=NONE)
        assert record.last_within(asked, proved) in ({last} if last + 1 > proved else {last, NONE})


@seeds
def test_records_near_an_extent_of_any_width(seed):
    rng, clocks, records, made = random.Random(seed), Clocks(), Records(), []
    for _ in range(100):
        record = Record(clocks.new_axis(), list(own := extent(rng, rng.choice([2, 40]))))
        record.add(0, 1, own)
        records.note(record)
        made.append((record, own))
        asked = extent(rng, rng.choice([10, 4000]))
        assert set(records.unproved(0, asked, NONE)) >= {each for each, own in made if overlap(own, asked)}


@seeds
def test_askers_that_know_very_different_things(seed):
    rng, clocks, latest = random.Random(seed), Clocks(), Latest()
    known = {0: 0, 1: 0, 2: 0}
    for _ in range(200):
        latest.note(axis := clocks.new_axis(), Tick(axis, 1))
        for asker, odds in enumerate((1, 0.5, 0)):
            known[asker] = clocks.advance(known[asker], axis, int(rng.random() < odds))
        asker = rng.randrange(3)
        expected = {use for use in latest.values() if use.in_flight(known[asker])}
        assert set(latest.unproved(known[asker], asker)) == expected
    assert len(latest._views) > 1


@seeds
def test_the_last_signal_below_a_value_on_a_fence_that_keeps_going_back(seed):
    rng, chain, signals = random.Random(seed), _Chain(), []
    for tick in range(1, 400):
        signals.append(Signal(tick, max(tick - rng.choice([0, 3, 3, 60]), 0), 0, tick, tick, tick))
        chain.add(signals[-1])
        value, known = rng.randint(0, tick), rng.randint(0, tick)
        assert chain.last_below(value, known) is next((x for x in signals[:known][::-1] if x.value < value), None)
