"""An expression of the filter language, ready to test a capture's events."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from queuescope.capture.model import Capture
from queuescope.columns import NONE, Ints, Mask
from queuescope.debug.language import Group, Term, parse
from queuescope.debug.order import all_where, first_where
from queuescope.debug.terms import Rows, RowTest, Test, compile_term, nothing


class Filter:
    """Raises InputError if the text is not a valid expression."""

    def __init__(self, capture: Capture, text: str) -> None:
        group = parse(text)
        self.text = text
        self.warning = (
            "Terms without + or - are ignored next to a + term. To require one of them, write +(a b)."
            if group.ignores_terms
            else ""
        )
        self._capture = capture
        self._test = _compile(capture, group)

    def test(self, events: Ints) -> Mask:
        """Which of these events match."""
        return passing(self._capture, self._test, events)

    @cached_property
    def calls(self) -> Mask:
        """Per call, whether it matches."""
        return all_where(len(self._capture.calls), self._test.calls)

    @cached_property
    def nodes(self) -> Mask:
        """Per node, whether it matches."""
        return all_where(len(self._capture.nodes), self._test.nodes)

    def next_match(self, event: int, backwards: bool = False) -> int:
        """The nearest match beyond an event (or NONE), in a ring of all nodes and then all calls; or NONE."""
        capture, node = self._capture, self._capture.node_of(event)
        calls, nodes = (
            (self._test.calls, 0, len(capture.calls)),
            (self._test.nodes, len(capture.calls), len(capture.nodes)),
        )
        (test, base, length), other = (calls, nodes) if event != NONE and node == NONE else (nodes, calls)
        row = NONE if event == NONE else event - base
        ring = [(test, base, row + 1, length), (other[0], other[1], 0, other[2]), (test, base, 0, row + 1)]
        if backwards:
            ring = [(test, base, 0, row), ring[1], (test, base, max(row, 0), length)]
        for test, base, start, stop in ring:
            if (found := first_where(start, stop, test, backwards)) != NONE:
                return base + found
        return NONE


def search_for(capture: Capture, text: str) -> Filter:
    """Plain words are taken as one name, such as `shadow pass`, if anything has it."""
    group = parse(text)
    words = [each.text for each in group.optional if isinstance(each, Term) and not each.property]
    if len(words) > 1 and words == text.split():
        name = Filter(capture, f'"{" ".join(words)}"')
        if name.next_match(NONE) != NONE:
            return name
    return Filter(capture, text)


def passing(capture: Capture, test: Test, events: Ints) -> Mask:
    on_gpu = events >= len(capture.calls)
    found = np.empty(len(events), np.bool_)
    found[~on_gpu] = test.calls(events[~on_gpu])
    found[on_gpu] = test.nodes(events[on_gpu] - len(capture.calls))
    return found


def _compile(capture: Capture, part: Term | Group) -> Test:
    if isinstance(part, Term):
        return compile_term(capture, part)
    optional, required, excluded = (
        [_compile(capture, each) for each in parts] for parts in (part.optional, part.required, part.excluded)
    )

    def combined(side: Callable[[Test], RowTest]) -> RowTest:
        def test(rows: Rows) -> Mask:
            found = ~nothing(rows) if required or not optional else nothing(rows)
            for each in () if required else optional:
                found |= side(each)(rows)
            for each in required:
                found &= side(each)(rows)
            for each in excluded:
                found &= ~side(each)(rows)
            return found

        return test

    return Test(combined(lambda test: test.calls), combined(lambda test: test.nodes))
