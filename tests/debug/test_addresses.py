"""A call is found again after the log around it has been edited."""

import pytest

from queuescope.debug import addresses
from queuescope.debug.addresses import is_gone, same_event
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
    monkeypatch.setattr(addresses, "_MOST_COMPARED", 4)
    return STYLES[request.param]


def follow(before, after, row):
    old, new = run(*SCENE, *before), run(*SCENE, *after)
    return None if is_gone(len(SCENE) + row, old, new) else same_event(len(SCENE) + row, old, new) - len(SCENE)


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
