import pytest

from queuescope.debug.breakpoints import Breakpoint
from queuescope.debug.session import Session
from queuescope.errors import InputError
from support.frame_loop import frame_loop
from support.logs import call, run
from support.stories import cpu, gpu, upload_frame


@pytest.fixture(scope="module")
def capture():
    return upload_frame()


def stops(session, backwards=False):
    found = []
    while session.run(backwards):
        found.append(session.current)
    return found


@pytest.mark.parametrize(
    ("kind", "target", "expected"),
    [
        ("call", "drawindexedinstanced", [(cpu, "sky"), (gpu, "sky")]),
        ("hold", "upload", [(gpu, "await upload")]),
        ("hold", "main", [(cpu, "await frame")]),
        ("fence", "upload >= 3", [(gpu, "uploaded")]),
        ("filter", "+$queue() +$object(terrain)", [(gpu, "tiles"), (gpu, "hill")]),
    ],
)
def test_a_run_stops_at_each_kind_in_both_directions(capture, kind, target, expected):
    session = Session(capture)
    session.breakpoints.add(session.breakpoints.typed(kind, target))
    events = [side(capture, name) for side, name in expected]
    assert stops(session) == events
    assert stops(session, backwards=True) == events[::-1]


def test_an_object_breakpoint_stops_at_its_creation_and_uses(capture):
    session = Session(capture)
    session.breakpoints.add(Breakpoint("object", "staging"))
    assert [capture.form_of(event).call for event in stops(session)] == ["CreateTexture", *["CopyResource"] * 2]


def test_a_run_stops_at_findings_unless_told_not_to():
    capture = run(*frame_loop(waits=False, frames=3))
    session = Session(capture)
    session.run()
    assert "allocator-in-flight" in session.stop_reason
    assert session.finding == 0
    session.finish()
    session.breakpoints.set_stop_at_findings(False)
    assert stops(session) == []
    session.breakpoints.add(Breakpoint("rule", "allocator-in-flight"))
    assert len(stops(session)) == 2


def test_a_breakpoint_interrupts_playing_and_running_to_the_selection_until_disabled(capture):
    session = Session(capture)
    session.breakpoints.toggle_event(gpu(capture, "hill"))
    session.restart()
    assert not session.advance(capture.meta.duration)
    assert session.current == gpu(capture, "hill")
    session.restart()
    session.select(gpu(capture, "sky"), move=False)
    session.run_to_selection()
    assert (session.current, session.selected) == (gpu(capture, "hill"), gpu(capture, "sky"))
    session.breakpoints.enable(next(iter(session.breakpoints)), False)
    session.finish()
    assert stops(session) == []


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("event", "9999", "event ids go from 1"),
        ("call", "Drwa", "nothing in this run"),
        ("fence", "upload >= many", "whole number"),
        ("object", " ", "say which object"),
        ("filter", "(Draw", "never closed"),
    ],
)
def test_a_slip_is_refused(capture, kind, text, cause):
    with pytest.raises(InputError, match=cause):
        Session(capture).breakpoints.typed(kind, text)


def test_a_thread_with_no_work_yet_is_no_hold_and_a_stop_names_its_breakpoint():
    session = Session(
        run(
            call("WaitFor", event="go", idle=True, thread="worker"),
            call("WaitFor", event="done", thread="waiter"),
            call("Work", ns=1000),
            call("Notify", event="go"),
            call("Notify", event="done"),
        )
    )
    session.breakpoints.add(Breakpoint("hold"))
    assert session.run()
    assert (session.current, session.stop_reason) == (1, "Stopped at a breakpoint on any hold")
    assert not session.run()
