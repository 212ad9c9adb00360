import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from queuescope.debug.lane_sets import Lanes
from queuescope.debug.session import Session
from support.logs import call, run

SOME = st.frozensets(st.integers(0, 40))


@given(SOME, SOME)
def test_lanes_behave_as_a_set(a, b):
    assert (set(Lanes(a) | b), set(Lanes(a) - b), len(Lanes(a)), Lanes(a) == Lanes(b)) == (a | b, a - b, len(a), a == b)
    assert Lanes(a).holds(np.arange(50)).tolist() == [n in a for n in range(50)] == [n in Lanes(a) for n in range(50)]


def test_thousands_of_lanes_are_saved_as_the_few_others():
    capture = run(*(call("Work", ns=1, thread=f"t{n}") for n in range(1100)))
    session, restored = Session(capture), Session(capture)
    session.view.set_collapsed(7, False)
    session.view.set_hidden(9, True)
    snapshot = session.snapshot()
    assert (snapshot.collapsed, snapshot.hidden) == (("t7",), ("t9",))
    restored.restore(snapshot)
    assert (set(restored.view.collapsed), set(restored.view.hidden)) == (set(range(1100)) - {7}, {9})
