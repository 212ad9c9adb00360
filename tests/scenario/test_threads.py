import numpy as np
import pytest

from queuescope.calls import vocabulary as v
from queuescope.capture.enums import Status
from queuescope.limits import Limits
from queuescope.scenario import DIRECT, MS, Chooser, HResult, scenario


def rules(capture):
    return [finding.rule for finding in capture.findings]


def test_start_and_join_order_the_calls_and_join_gives_the_result():
    @scenario("pc")
    def main(device):
        scene = device.CreateCommandList("scene", DIRECT, device.CreateCommandAllocator("memory"))
        assert device.CreateThread("worker", scene.Close).join() == HResult.S_OK
        device.CreateCommandQueue("gfx").ExecuteCommandLists([scene])

    capture = main.run()
    calls = capture.calls
    assert not capture.findings
    assert calls.settings.order == "free"
    assert [calls.form(call).call for call in np.flatnonzero(calls.rows.thread == 1)] == ["WaitFor", "Close", "Notify"]


def test_threads_go_in_the_order_of_their_work():
    order = []

    @scenario("pc")
    def main(device):
        def work(name, *steps):
            for ms in steps:
                device.Work(ms * MS)
                order.append(name)

        device.CreateThread("slow", work, "slow", 3, 3)
        device.CreateThread("quick", work, "quick", 1, 1, 3)

    main.run()
    assert order == ["quick", "quick", "slow", "quick", "slow"]


def test_a_thread_name_is_shared_only_after_a_join():
    @scenario("pc")
    def main(device):
        device.CreateThread("job", device.Work, 1).join()
        device.CreateThread("job", device.Work, 1)
        device.CreateThread("job", device.Work, 1)

    assert list(main.run().calls.threads) == ["main", "job", "job (2)"]


def test_a_second_joiner_is_refused():
    @scenario("pc")
    def main(device):
        worker = device.CreateThread("worker", device.Work, 1)
        worker.join()
        worker.join()
        device.CreateThread("other", worker.join)

    assert "another thread has already joined worker" in main.record().calls.origin.stopped


def test_a_deadlock_ends_the_run_and_unwinding_adds_no_calls():
    unwound = []

    @scenario("pc")
    def main(device):
        def take(first, second):
            try:
                with device.marker("locking"), first:
                    device.Work(1 * MS)
                    second.Lock()
            finally:
                unwound.append(first.name)

        a, b = device.CreateMutex("a"), device.CreateMutex("b")
        device.CreateThread("worker", take, b, a)
        take(a, b)

    capture = main.run()
    assert rules(capture) == ["deadlock"]
    assert sorted(unwound) == ["a", "b"]
    assert not len(capture.calls.where(v.Unlock, v.EndEvent))


def test_waiting_for_a_notification_is_idle_in_a_worker_but_a_deadlock_in_main():
    @scenario("pc")
    def pool(device):
        device.CreateThread("worker", device.CreateEvent("job").WaitFor)

    @scenario("pc")
    def stuck(device):
        device.CreateEvent("job").WaitFor()

    assert (rules(pool.run()), rules(stuck.run())) == ([], ["deadlock"])


def test_a_polling_loop_lets_other_threads_run():
    @scenario("pc")
    def main(device):
        fence = device.CreateFence("fence")

        def later():
            device.Work(5 * MS)
            fence.Signal(1)

        device.CreateThread("worker", later)
        while fence.GetCompletedValue() < 1:
            pass

    capture = main.run()
    assert not capture.findings
    assert len(capture.calls) < 20


def test_polling_a_variable_under_a_mutex_lets_other_threads_run():
    @scenario("pc")
    def main(device):
        mutex, ready = device.CreateMutex("mutex"), []

        def later():
            device.Work(5 * MS)
            with mutex:
                ready.append(True)

        device.CreateThread("worker", later)
        while not ready:
            with mutex:
                pass

    assert len(main.run().calls) < 500


def test_polling_for_a_value_that_never_comes_is_a_deadlock():
    @scenario("pc")
    def main(device):
        fence = device.CreateFence("fence")
        while fence.GetCompletedValue() < 1:
            device.Work(1000)

    assert rules(main.run()) == ["deadlock"]


def test_a_thread_that_gives_up_polling_does_not_make_the_others_start_again(monkeypatch):
    monkeypatch.setattr("queuescope.scenario.recorder.MAX_POLLS", 50)

    @scenario("pc")
    def main(device):
        def spin():
            while fence.GetCompletedValue() < 1:
                device.Work(1000)

        fence = device.CreateFence("fence")
        for thread in [device.CreateThread(f"worker {n}", spin) for n in range(8)]:
            thread.join()

    capture = main.run()
    assert set(rules(capture)) == {"deadlock"}
    assert len(capture.calls) < 8 * 110


@pytest.mark.parametrize(("steps", "expected"), [(300, []), (10**9, ["deadlock"])])
def test_a_polling_loop_that_counts_may_end_by_itself(monkeypatch, steps, expected):
    monkeypatch.setattr("queuescope.scenario.recorder.MAX_POLLS", 50)

    @scenario("pc")
    def main(device):
        cancelled = device.CreateFence("cancelled")
        for _ in range(steps):
            if cancelled.GetCompletedValue():
                break
            device.Work(1000)

    assert rules(main.run(limits=Limits(max_scenario_calls=2000))) == expected


def test_polling_between_other_calls_is_never_taken_for_a_hang():
    @scenario("pc")
    def main(device):
        fence = device.CreateFence("fence")
        for _ in range(10_100):
            fence.GetCompletedValue()
            device.SetMarker("busy")

    assert not main.run().findings


def test_a_timeout_is_returned_and_the_thread_goes_on():
    @scenario("pc")
    def main(device):
        fence, event = device.CreateFence("fence"), device.CreateEvent("event")
        fence.SetEventOnCompletion(1, event)
        assert event.WaitForSingleObject(timeout_ms=50) == HResult.WAIT_TIMEOUT
        fence.Signal(1)
        assert event.WaitForSingleObject() == HResult.S_OK

    capture = main.run()
    assert rules(capture) == ["wait-timed-out"]
    assert (capture.cpu.status == Status.RAN).all()


def test_an_event_serves_threads_or_fences_but_not_both():
    @scenario("pc")
    def main(device):
        event = device.CreateEvent("event")
        event.Notify()
        event.WaitForSingleObject()

    assert "Notify goes with WaitFor" in main.record().calls.origin.stopped


class Contrary(Chooser):
    def thread(self, ready, current):
        return ready[-1] if ready[-1].thread else ready[0]

    def value(self, values, fence, thread):
        return values[-1]


def test_a_chooser_picks_the_schedule():
    @scenario("pc")
    def main(device):
        gfx, mutex = device.CreateCommandQueue("gfx"), device.CreateMutex("mutex")
        ui = device.CreateCommandList("ui", DIRECT, device.CreateCommandAllocator("memory"))

        def close():
            with mutex:
                ui.Close()

        device.CreateThread("worker", close)
        with mutex:
            gfx.ExecuteCommandLists([ui])

    assert rules(main.run()) == ["open-list-executed"]
    assert rules(main.run(chooser=Contrary())) == []


@pytest.mark.parametrize(("chooser", "expected"), [(Chooser(), [2]), (Contrary(), [0, 2])])
def test_a_chooser_picks_the_fence_value_but_cannot_starve_a_loop(chooser, expected):
    seen = []

    @scenario("pc")
    def main(device):
        gfx, fence = device.CreateCommandQueue("gfx"), device.CreateFence("fence")
        gfx.Signal(fence, 1)
        gfx.Signal(fence, 2)
        while 2 not in seen:
            seen.append(fence.GetCompletedValue())

    main.run(chooser=chooser)
    assert seen == expected


def test_joining_a_stuck_thread_is_part_of_its_deadlock():
    @scenario("pc")
    def main(device):
        device.CreateThread("worker", device.CreateFence("done").WaitForValue, 1).join()

    (finding,) = main.run().findings
    assert "thread main waits for event worker ended" in finding.message
    assert "thread worker waits for done >= 1" in finding.message
