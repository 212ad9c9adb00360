import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from queuescope.debug.filter import Filter
from queuescope.debug.index import strings_with
from queuescope.debug.language import PROPERTIES
from queuescope.debug.session import Session
from queuescope.errors import InputError
from support.frame_loop import frame_loop
from support.logs import call, run
from support.stories import cpu, gpu, owner_deadlock, upload_frame


@pytest.fixture(scope="module")
def capture():
    return upload_frame(marker="Große Schatten")


def labels(capture, text):
    """Of the labelled GPU work that matches."""
    return {capture.calls.strings[label] for label in capture.nodes.label[Filter(capture, text).nodes]} - {""}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("draw", {"hill", "bush", "sky"}),
        ("Indexed COPYRES", {"sky", "tiles"}),
        ("Draw -sky", {"hill", "bush"}),
        ("+Draw +terrain", {"hill"}),
        ("+(hill sky tiles) -$queue(dma)", {"hill", "sky"}),
        ("vertex_count", {"hill"}),
        ('"to target"', {"to target"}),
        ("$action()", {"hill", "bush", "sky", "tiles"}),
        ("$parent(GROSSE)", {"hill", "bush"}),
        ("$parent(props)", {"bush"}),
        ("$fence(upload)", {"await upload", "uploaded"}),
        ("$fence(< 7)", {"frame done"}),
        ("$fence(upload = 99999999999999999999)", set()),
        ("$hold()", {"await upload"}),
        ("$call(DrawInstanced)", {"hill", "bush"}),
        ("$object(back)", {"to target", "to present"}),
        ("+$frame(1) +sky", {"sky"}),
        ("hillsky", set()),
    ],
)
def test_what_an_expression_matches(capture, text, expected):
    assert labels(capture, text) == expected


def test_calls_match_by_thread_id_and_the_method_behind_a_marker(capture):
    assert np.flatnonzero(Filter(capture, "+$thread(loader) +Copy +tiles").calls).tolist() == [cpu(capture, "tiles")]
    assert np.flatnonzero(Filter(capture, "$event(3:4)").calls).tolist() == [2, 3]
    assert Filter(capture, "beginev").nodes[capture.node_of(gpu(capture, "Große Schatten"))]


def test_findings_and_work_that_never_ran_can_be_found():
    assert labels(owner_deadlock(), "+$status(never) +Signal") == {"frame done"}
    capture = run(*frame_loop(waits=False))
    assert Filter(capture, "$violation(allocator)").calls[capture.occurrences.event[0]]
    assert not Filter(capture, "$violation(deadlock)").calls.any()


def test_a_required_term_warns_that_it_disables_optional_ones(capture):
    assert labels(capture, "+Draw tiles") == labels(capture, "Draw")
    assert Filter(capture, "(+Draw tiles)").warning
    assert not Filter(capture, "+Draw +(hill sky)").warning


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a (b", "column 3: this . is never closed"),
        ("a)", "closes nothing"),
        ('"a', "quote"),
        ("a +", "needs a term"),
        ("$nope()", "there is no"),
        ("$action", "is written"),
        ("$parent()", "needs an argument"),
        ("$frame(x)", "not a number"),
        ("(" * 5000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_expression_says_what_is_wrong_and_changes_nothing(capture, text, cause):
    session = Session(capture)
    session.set_filter("Draw")
    with pytest.raises(InputError, match=cause):
        session.set_filter(text)
    assert session.filter.text == "Draw"


PIECES = [*'+-()" $:>=', " ", "Draw", "gfx", "upload", "7", "ß", *(f"${name}(" for name in PROPERTIES)]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_refused_or_gives_one_answer_both_ways(capture, text):
    try:
        found = Filter(capture, text)
    except InputError as error:
        assert len(str(error).split("\n")) == 1
        return
    whole = np.concatenate((found.calls, found.nodes))
    assert found.test(np.arange(len(whole))[::-1]).tolist() == whole[::-1].tolist()
    assert not Filter(capture, f"+({text}) -({text})").nodes.any()


def test_find_goes_through_gpu_work_then_calls_and_round(capture):
    session, seen = Session(capture), []
    for _ in range(3):
        session.find("hill")
        seen.append(session.selected)
    assert seen == [gpu(capture, "hill"), cpu(capture, "hill"), gpu(capture, "hill")]
    session.find("hill", backwards=True)
    assert session.selected == cpu(capture, "hill")
    assert not session.find("nothing_has_this")


def test_a_number_goes_to_that_event(capture):
    session = Session(capture)
    assert session.find(f"#{cpu(capture, 'sky') + 1}")
    assert session.selected == gpu(capture, "sky")
    assert not session.find("9999")


def test_a_search_takes_plain_words_as_one_name_if_there_is_one():
    session = Session(run(*(call("Draw", "immediate", label=label) for label in ("wall before", "wall after"))))
    assert session.find("wall after")
    assert session.capture.call_of(session.selected) == 1
    session.deselect()
    assert session.find("floor before")
    assert session.capture.call_of(session.selected) == 0


def test_case_is_ignored_for_letters_and_for_no_other_ascii_character():
    capture = run(*(call("CreateFence", name=f"~{chr(code)}~") for code in range(33, 127)))
    for code in range(33, 127):
        text = f"~{chr(code)}~"
        assert strings_with(capture, text)[:-1].tolist() == [text.lower() in s.lower() for s in capture.calls.strings]
