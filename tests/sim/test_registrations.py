import random

from hypothesis import given
from hypothesis import strategies as st

from queuescope.sim.handlers import fences
from queuescope.sim.registrations import Registration, Registrations
from queuescope.sim.world import World
from support.logs import call, run

actions = st.sampled_from(["add", "add", "fire", "fire", "take", "take", "forget"])
steps = st.tuples(actions, st.builds(Registration, st.integers(0, 1), st.integers(1, 3)), st.integers(0, 1))


@given(st.lists(steps, min_size=20, max_size=80))
def test_the_heaps_agree_with_a_plain_list(steps):
    registrations, unfired, only_for = Registrations(), [], {}
    changed = []
    for action, registration, thread in steps:
        changed += [registration.fence] * (registration.value == 3)
        if action == "add":
            is_new = registration not in unfired and registration not in only_for
            assert registrations.add(registration, thread) == is_new
            unfired += [registration] * is_new
            if only_for.get(registration, thread) != thread:
                only_for[registration] = None
        elif action == "fire":
            registrations.fire(registration)
            if registration in unfired:
                unfired.remove(registration)
                only_for[registration] = None
        elif action == "forget":
            registrations.forget_fired()
            only_for.clear()
        elif mine := [each for each, owner in only_for.items() if owner in (None, thread)]:
            taken, lowest = registrations.take(thread, tuple, changed)
            assert taken == mine[0]
            rest = mine[1:]
            assert set(lowest) == {min(other for other in rest if other.fence == each.fence) for each in rest}
            only_for |= dict.fromkeys(mine, thread)
            del only_for[taken]
        else:
            assert registrations.take(thread, tuple, changed) is None
        assert list(registrations.unfired) == unfired
        assert len(registrations) == len(unfired) + len(only_for)


def uploads(rng, count):
    """Fences that share an event. A few of them race or go back."""
    yield from (call("CreateCommandQueue", name=name, type="copy") for name in "ab")
    yield from (call("CreateFence", name=f"u{n}", initial=int(n % 7 == 0)) for n in range(count))
    for _ in range(3 * count):
        fence, value, thread = f"u{rng.randrange(count)}", rng.randint(1, 3), rng.choice(["main", "main", "other"])
        signal = call("Signal", rng.choice("ab"), fence=fence, value=value)
        lines = [signal if rng.random() < 0.8 else call("Signal", fence, value=value)]
        lines.insert(rng.randrange(2), call("SetEventOnCompletion", fence, value=rng.randint(1, value), event="e"))
        lines += [call("WaitForSingleObject", event="e", timeout_ms=1)] * rng.choice([0, 0, 0, 1, 2])
        yield from (line | {"thread": thread} for line in lines)


def test_ranking_by_signaller_proves_what_looking_at_every_fence_does(monkeypatch):
    def known(w, wait):
        return w.stamp(wait.waiter)

    def proofs(lines):
        found = []
        monkeypatch.setattr(
            World, "end_wait", lambda w, wait, *rest: (end(w, wait, *rest), found.append(known(w, wait)))
        )
        run(*lines)
        return found

    end, logs = World.end_wait, [list(uploads(random.Random(seed), 3 + seed)) for seed in range(30)]
    ranked = [proofs(lines) for lines in logs]
    monkeypatch.setattr(fences, "_rank", lambda w, registration: registration)
    assert ranked == [proofs(lines) for lines in logs]
    assert len({clock for each in ranked for clock in each}) > 100
