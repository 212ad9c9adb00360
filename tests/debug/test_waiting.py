import numpy as np
import pytest

from queuescope.debug.session import Session
from queuescope.debug.state import waiting
from support.logs import call, run

JOBS = 60


def job(n):
    wait = call("WaitForValue", "f", value=n + 1) if n % 3 == 0 else call("WaitFor", event=f"e{n}", idle=n % 3 == 1)
    return wait | {"thread": f"t{n}"}


def release(n):
    return call("Work", ns=5000), call("Notify", event=f"e{n}"), call("Signal", "f", value=n + 1)


@pytest.mark.parametrize("released", [0, 17, 58, JOBS])
def test_only_the_waits_asked_for_are_found(released, monkeypatch):
    monkeypatch.setattr(waiting, "_BLOCK", 4)
    releases = [line for n in range(JOBS) for line in release(n)]
    ending = [call("Work", ns=5000)] * 2
    capture = run(call("CreateFence", name="f"), *ending, *map(job, range(JOBS)), *releases, *ending, order="free")
    session = Session(capture)
    session.select(3 + JOBS + 3 * released)
    left = range(released, JOBS)

    def jobs(rows):
        return [lane - 1 for lane in capture.waits.lane[rows].tolist()]

    assert jobs(waiting.blocking_waits_at(capture, session.moment, 9)) == [n for n in left if n % 3 != 1][:9]
    assert jobs(waiting.fence_waits_at(capture, session.moment)) == [n for n in left if n % 3 == 0]
    asked = waiting.lane_waits_at(capture, session.moment, np.array([60, 3, 20]))
    assert jobs(asked) == [n for n in (2, 19, 59) if n in left]
