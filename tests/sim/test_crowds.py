"""A fence that very many signallers race at is indexed. The index answers as looking at every signal does."""

import random

import pytest

from queuescope.sim import signals
from queuescope.sim.clocks import Clocks, axes_ahead
from queuescope.sim.objects import Signal


def same(a, b):
    return not list(axes_ahead(a, b)) and not list(axes_ahead(b, a))


@pytest.mark.parametrize("seed", range(12))
def test_the_index_changes_no_answer(seed, monkeypatch):
    rng, clocks = random.Random(seed), Clocks()
    every = [clocks.new_axis() for _ in range([5, 200, 1500][seed % 3])]
    known = dict.fromkeys(rng.sample(every, min(len(every), 40)), 0)
    initial = rng.choice([0, 0, 20])
    plain, indexed = (signals.Fence(0, initial, initial) for _ in range(2))
    for seq in range(1, 300):
        axis, other = rng.sample(sorted(known), 2)
        if rng.random() < 0.3:
            known[axis] = clocks.join(known[axis], known[other])
        clock = known[axis] = clocks.advance(known[axis], axis, seq)
        assert indexed.last_ordered_before(clock) is plain.last_ordered_before(clock)
        signal = Signal(seq, rng.randrange(60) if seed % 2 else seq + rng.randrange(3) + initial, axis, seq, clock, seq)
        for fence, most in (plain, 1000), (indexed, 2):
            monkeypatch.setattr(signals, "_CROWD", most)
            fence.add(signal, clocks)
        value, waiter = rng.randint(0, signal.value), known[other] if plain.rewound else 0
        (wanted, first), (found, its_first) = (fence.proof(value, waiter, clocks) for fence in (plain, indexed))
        assert same(clocks.join(found, waiter), clocks.join(wanted, waiter))
        assert its_first is first
    assert indexed._crowd


def test_the_first_signal_to_reach_a_value_is_found_past_any_number_of_rewinds():
    rng, clocks, fence = random.Random(0), Clocks(), signals.Fence(0, 0, 0)
    axis, made = clocks.new_axis(), []
    for seq in range(1, 200):
        made.append(Signal(seq, int(rng.expovariate(0.1)), axis, seq, clocks.advance(0, axis, seq), seq))
        fence.add(made[-1], clocks)
        for value, done in ((rng.randrange(50), rng.randrange(seq)) for _ in range(5)):
            wanted = next((signal for signal in made[done:] if signal.value >= value), None)
            assert fence._chains[0].first_reaching(value, made[done - 1].clock if done else 0) is wanted
