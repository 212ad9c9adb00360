"""A call is found again after the log around it has been edited."""

import pytest

from queuescope.capture.meta import Bookmark
from queuescope.debug import following
from queuescope.debug.following import missing, same_event
from queuescope.debug.session import Session
from support.frame_loop import frame_loop
from support.logs import call, run

SCENE = [
    *(call("CreateTexture", name=f"t{number}") for number in range(12)),
    call("CreateCommandAllocator", name="memory", type="direct"),
    call("CreateCommandList", name="list", type="direct", allocator="memory"),
]
STYLES = {
    "by a plain argument": lambda number: call("DrawInstanced", "list", vertex_count=number),
    "by a resource": lambda number: call("DrawInstanced", "list", reads=[f"t{number}"]),
}


@pytest.fixture(params=STYLES)
def draw(request, monkeypatch):
    monkeypatch.setattr(following, "_MOST_COMPARED", 4)
    return STYLES[request.param]


def follow(before, after, row):
    old, new = run(*SCENE, *before), run(*SCENE, *after)
    return None if missing(len(SCENE) + row, old, new) else same_event(len(SCENE) + row, old, new) - len(SCENE)


@pytest.mark.parametrize("added", [3, 11], ids=["an equal call", "a similar call"])
@pytest.mark.parametrize(("at", "wanted"), [(0, 14), (8, 14), (17, 13), (30, 13)])
def test_one_more_call_in_frames_that_repeat(draw, added, at, wanted):
    frames = [draw(number % 10) for number in range(30)]
    assert follow(frames, [*frames[:at], draw(added), *frames[at:]], 13) == wanted


@pytest.mark.parametrize(("at", "wanted"), [(3, 12), (5, 12), (13, None), (23, 13)])
def test_one_call_less(draw, at, wanted):
    frames = [draw(number % 10) for number in range(30)]
    assert follow(frames, frames[:at] + frames[at + 1 :], 13) == wanted


def test_a_call_whose_arguments_are_edited_is_the_same_call(draw):
    frames = [draw(number % 10) for number in range(30)]
    assert follow(frames, [call("SetMarker", "list"), *frames[:13], draw(11), *frames[14:]], 13) == 14


def test_one_call_added_before_it_and_one_removed_after_it(draw):
    frames = [draw(number) for number in range(10)]
    assert follow(frames, [draw(11), *frames[:-1]], 5) == 6


def marks(session):
    return list(session.bookmarks), list(session.breakpoints), session.missing_events()


def reloaded(session, lines):
    later = Session(run(*lines, platform="pc"))
    later.carry_over(session)
    return later


def test_marks_come_back_however_a_log_is_cut_while_it_is_rewritten():
    lines = list(frame_loop(frames=3))
    first = Session(run(*lines))
    for event in range(0, len(first.capture.places), 7):
        first.bookmarks.set_note(event, f"on {event}" * (event % 2))
        first.breakpoints.toggle_event(event)
    for cut in range(0, len(lines), 5):
        short = reloaded(first, lines[:cut])
        assert short.missing_events() or cut > len(lines) - 7
        whole = reloaded(reloaded(short, lines[: (cut + len(lines)) // 2]), lines)
        assert (list(whole.bookmarks), set(whole.breakpoints)) == (list(first.bookmarks), set(first.breakpoints))
        assert not whole.missing_events()


def test_a_removed_call_gets_its_marks_back_only_when_it_is_put_back(draw):
    lines = [*SCENE, *(draw(number % 10) for number in range(30))]
    first, at = Session(run(*lines)), len(SCENE) + 13
    first.bookmarks.set_note(at, "gone")
    first.bookmarks.set_note(at + 1, "next")
    first.breakpoints.toggle_event(at)
    without = lines[:at] + lines[at + 1 :]
    edited = reloaded(reloaded(first, without), [*without, draw(3)])
    assert ([mark.note for mark in edited.bookmarks], len(edited.breakpoints)) == (["gone / next"], 0)
    assert marks(reloaded(edited, lines)) == marks(first)
    edited.bookmarks.toggle(at)
    edited.breakpoints.clear()
    assert marks(reloaded(edited, lines)) == ([], [], set())


@pytest.mark.parametrize("versions", ["ACDEF XYABCDEF", "ACDEF BCDEF", "A XABCDEF", "AXCDEF AXBCDEF", "ACAC XABCABC"])
def test_a_call_gets_its_marks_back_at_another_number(versions):
    def log(labels):
        return [*SCENE, *(call("DrawInstanced", "list", label=label) for label in labels)]

    session = Session(run(*log("ABCDEF")))
    session.bookmarks.set_note(len(SCENE) + 1, "on B")
    session.breakpoints.toggle_event(len(SCENE) + 1)
    for labels in versions.split():
        session = reloaded(session, log(labels))
    assert {mark.event for mark in session.bookmarks} == session.breakpoints.events == {len(SCENE) + labels.index("B")}
    assert not session.missing_events()


def test_a_saved_bookmark_that_was_removed_stays_removed():
    def opened():
        capture = run(*SCENE)
        capture.bookmarks = Bookmark(1, "removed"), Bookmark(2, "kept")
        return Session(capture)

    session = opened()
    session.bookmarks.toggle(1)
    for _ in range(2):
        old, session = session, opened()
        session.carry_over(old)
        assert (list(session.bookmarks), session.bookmarks.unsaved) == ([Bookmark(2, "kept")], True)
