"""Programs that start a thread or a queue for every job. One mistake among hundreds of correct jobs is still found."""

import random

import pytest

from queuescope.debug.pages.why import root_cause
from queuescope.debug.why import wait_cycle
from support.prelude import XBOX, On, a, a_memory, begin, buffer, by, do, done, found, play, record, signal, submit

JOBS = 300
FREE = {"order": "free"}


def job(number, *lines, joined=True):
    start, end = f"start {number}", f"end {number}"
    body = by(f"job {number}", do.WaitFor(event=start), lines, do.Notify(event=end))
    return [do.Notify(event=start), body, [do.WaitFor(event=end)] * joined]


@pytest.mark.parametrize(("forgotten", "expected"), [(None, set()), (0, {"cpu-gpu-race"}), (222, {"cpu-gpu-race"})])
def test_each_job_writes_its_own_range(forgotten, expected):
    jobs = [job(n, buffer.CpuWrite(offset=n, size=1), joined=n != forgotten) for n in range(JOBS)]
    copy = do.CopyResource(dst="staging", src="buffer")
    assert found(jobs, record("a", copy), submit("a"), **FREE) == expected


@pytest.mark.parametrize(("forgotten", "expected"), [(None, set()), (222, {"fence-signal-race"})])
def test_jobs_take_turns_at_one_fence(forgotten, expected):
    jobs = [job(n, done.Signal(value=n + 1), joined=n != forgotten) for n in range(JOBS)]
    assert found(jobs, done.WaitForValue(value=5), **FREE) == expected


@pytest.mark.parametrize(("forgotten", "expected"), [(None, set()), (222, {"fence-event-shared"})])
def test_jobs_take_turns_at_one_event(forgotten, expected):
    def wait(n):
        return [done.SetEventOnCompletion(value=n + 1, event="wake"), do.WaitForSingleObject(event="wake")]

    assert found(signal(JOBS), [job(n, wait(n), joined=n != forgotten) for n in range(JOBS)], **FREE) == expected


@pytest.mark.parametrize(("forgotten", "expected"), [(None, set()), (17, {"allocator-in-flight"})])
def test_each_upload_has_its_own_queue(forgotten, expected):
    def upload(n):
        return [
            do.CreateCommandQueue(name=f"queue {n}", type="direct"),
            do.CreateFence(name=f"fence {n}"),
            a.Reset(allocator="a memory"),
            a.Close(),
            submit("a", to=f"queue {n}"),
            signal(1, f"queue {n}", f"fence {n}"),
        ]

    waits = [On(f"fence {n}").WaitForValue(value=1) for n in range(JOBS) if n != forgotten]
    assert found(record("a"), map(upload, range(JOBS)), waits, a_memory.Reset()) == expected


def test_an_open_list_is_owed_by_each_frames_own_thread():
    def frame(n):
        finish = [signal(n + 1), a.Close()] if n == 222 else [a.Close(), signal(n + 1)]
        return [submit("a"), job(n, finish), done.WaitForValue(value=n + 1), a_memory.Reset(), reopen]

    reopen = a.Reset(allocator="a memory")
    capture = play(begin("a"), map(frame, range(JOBS)), **XBOX, **FREE)
    assert [(each.rule, each.count) for each in capture.errors] == [("async-owner-uses-queue", 1)]


def test_threads_stuck_behind_one_deadlock_make_one_finding():
    waits = [by(f"job {n}", done.WaitForValue(value=n + 1)) for n in range(JOBS)]
    (finding,) = play(do.WaitFor(event="never"), done.Signal(value=JOBS), waits, **FREE).errors
    assert finding.rule == "deadlock"
    assert f"and {JOBS - 3} more" in finding.message


@pytest.mark.parametrize("seed", range(5))
def test_among_unordered_writers_exactly_the_overlapping_ones_race(seed):
    rng = random.Random(seed)
    written, read = ([(rng.randrange(900), rng.choice([1, 2, 5, 30, 100])) for _ in range(25)] for _ in range(2))
    writes = [by(f"job {n}", buffer.CpuWrite(offset=at, size=size)) for n, (at, size) in enumerate(written)]
    copies = [do.CopyResource(dst="staging", src={"resource": "buffer", "offset": at, "size": n}) for at, n in read]
    capture = play(writes, record("a", copies), submit("a"), **FREE)
    racing = sum(any(at < start + n and start < at + size for start, n in written) for at, size in read)
    assert [(each.rule, each.count) for each in capture.errors] == [("cpu-gpu-race", racing)]


def test_a_long_ring_of_waits_is_told_by_its_ends():
    ring = [by(f"job {n}", do.WaitFor(event=f"e{n}"), do.Notify(event=f"e{(n - 1) % JOBS}")) for n in range(JOBS)]
    capture = play(ring, **FREE)
    (finding,) = capture.errors
    assert f"through {JOBS - 8} more waits; thread job {JOBS - 4} waits" in finding.message
    assert len(finding.message) < 1000
    told = root_cause(capture, wait_cycle(capture))[1]
    assert told.endswith(f"job 39, which waits for a chain of {JOBS - 40} more, which waits for thread job 0.")
