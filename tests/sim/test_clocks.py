"""Trees of packed clocks, and `Latest`, against plain dictionaries."""

import random
from typing import NamedTuple

import pytest

from queuescope.sim.clocks import Clocks, axes_ahead, tick_of
from queuescope.sim.latest import Latest


def evolve(rng, clocks, axes, steps):
    """Clocks that derive from each other, each with the dictionary that it stands for."""
    made = [(0, {})]
    for _ in range(steps):
        (a, plain_a), (b, plain_b) = rng.choices(made[-12:], k=2)
        axis, tick = rng.choice(axes), rng.choice([1, 2, 3, 2**31 - 1])
        both = [(each, plain_a.get(each, 0), plain_b.get(each, 0)) for each in {*plain_a, *plain_b}]
        options = [
            (clocks.advance(a, axis, tick), plain_a | {axis: max(tick, plain_a.get(axis, 0))}),
            (clocks.join(a, b), {each: max(x, y) for each, x, y in both}),
            (clocks.meet(a, b), {each: min(x, y) for each, x, y in both}),
        ]
        made += rng.choices(options, [6, 3, 1])
    return made


@pytest.mark.parametrize("count", [3, 128, 129, 1200, 12_000])
def test_clocks_behave_like_dictionaries(count):
    rng, clocks = random.Random(count), Clocks()
    axes = [clocks.new_axis() for _ in range(count)]
    axes = [axes[0], axes[-1], *rng.choices(axes, k=30)]
    made = evolve(rng, clocks, axes, 300)
    for clock, plain in made:
        assert [tick_of(clock, axis) for axis in axes] == [plain.get(axis, 0) for axis in axes]
        other, plain_other = rng.choice(made)
        assert set(axes_ahead(clock, other)) == {axis for axis in plain if plain[axis] > plain_other.get(axis, 0)}


def test_a_clock_shares_what_it_did_not_change():
    clocks, main = Clocks(), 0
    for axis in (axes := [clocks.new_axis() for _ in range(5000)]):
        main = clocks.advance(main, axis, 1)
    joined = clocks.join(main, clocks.advance(main, axes[-1], 2))
    assert sum(branch is not before for branch, before in zip(joined, main, strict=True)) == 1


class Use(NamedTuple):
    axis: int
    tick: int

    def in_flight(self, clock):
        return tick_of(clock, self.axis) < self.tick


@pytest.mark.parametrize("seed", range(6))
def test_latest_finds_every_unproved_use_however_it_was_asked_before(seed):
    rng, clocks, latest = random.Random(seed), Clocks(), Latest()
    axes = rng.sample([clocks.new_axis() for _ in range(400)], 40)
    made = evolve(rng, clocks, axes, 400)
    for _ in range(400):
        use, (clock, _) = Use(rng.choice(axes), rng.randint(1, 3)), rng.choice(made)
        latest.note(use.axis, use)
        expected = sorted(use for use in latest.values() if use.in_flight(clock))
        if rng.random() < 0.5:
            assert sorted(latest.unproved(clock)) == expected
        else:
            assert latest.first_unproved(clock) in (expected or [None])
