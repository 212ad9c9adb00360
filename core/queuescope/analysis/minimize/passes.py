"""Delta debugging over the parts of a log, from frames down to the items of a list argument."""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, TypeVar

import msgspec
import numpy as np

from queuescope.analysis.minimize.reducer import Reducer
from queuescope.arrays import groups
from queuescope.calls import vocabulary as v
from queuescope.calls.form import arguments_of
from queuescope.columns import NONE, Ints

T = TypeVar("T")
_PAIRED = (
    (v.ResourceBarrier,),
    (v.CreateList, v.ResetList, v.Close),
    (v.Lock, v.Unlock, v.Notify, v.WaitFor),
    (v.Suspend, v.Resume, v.BeginQuery, v.EndQuery, v.Present),
)
"""Calls of which one undoes, or answers, the one before it on the same object."""
_CROWD = 16


def reduce(reducer: Reducer) -> None:
    """Until no single part can go."""
    version = NONE
    while version != (version := reducer.version):
        for parts in (_frames, _recordings, _objects, _calls, _pairs):
            for call in _crowded_calls(reducer):
                _shorten_arguments(reducer, call)
            reducer.remove(reducer.source[reducer.lookup.creators[reducer.lookup.creators != NONE]])
            units = [reducer.source[rows] for rows in parts(reducer)]
            _drop_chunks(units, lambda chunk: reducer.remove(np.concatenate(chunk)))
        for call in range(len(reducer.source)):
            _shorten_arguments(reducer, call)


def _drop_chunks(units: Sequence[T], drop: Callable[[Sequence[T]], bool]) -> None:
    """Tries all, then halves, down to single units. Later ones go first, since they depend on earlier ones."""
    left, size = list(units), len(units)
    while left:
        for start in reversed(range(0, len(left), size)):
            if drop(left[start : start + size]):
                del left[start : start + size]
        if size == 1:
            return
        size = (min(size, len(left) + 1) + 1) // 2


def _crowded_calls(reducer: Reducer) -> list[int]:
    """Those that name more objects than there are such calls. Until they are shortened, each object is tried alone."""
    named = np.bincount(reducer.lookup.objects(np.arange(len(reducer.source)))[0])
    crowded: list[int] = np.flatnonzero(named > max(int((named > _CROWD).sum()), _CROWD)).tolist()
    return crowded


def _frames(reducer: Reducer) -> list[Ints]:
    return _grouped(np.arange(len(reducer.source)), reducer.capture.cpu.frame)


def _recordings(reducer: Reducer) -> list[Ints]:
    """Each with the calls that execute it."""
    cpu, nodes = reducer.capture.cpu, reducer.capture.nodes
    recorded, executed = np.flatnonzero(cpu.recording != NONE), np.flatnonzero(nodes.recording != NONE)
    calls: Ints = np.concatenate((recorded, nodes.call[executed]))
    return _grouped(calls, np.append(cpu.recording[recorded], nodes.recording[executed]))


def _objects(reducer: Reducer) -> list[Ints]:
    return _grouped(*reducer.lookup.objects(np.arange(len(reducer.source))))


def _calls(reducer: Reducer) -> list[Ints]:
    return list(np.arange(len(reducer.source)).reshape(-1, 1))


def _pairs(reducer: Reducer) -> list[Ints]:
    series = chain.from_iterable(reducer.lookup.by_object(*classes).values() for classes in _PAIRED)
    return [np.array(pair) for calls in series for pair in pairwise(calls)]


def _grouped(calls: Ints, keys: Ints) -> list[Ints]:
    return [calls[rows] for _, rows in groups(keys)]


def _shorten_arguments(reducer: Reducer, call: int) -> None:
    form = reducer.capture.calls.form(call)
    for argument in arguments_of(type(form)):
        value = getattr(form, argument.name)
        if argument.many and not (argument.ref and argument.ref.creates):
            _shorten_list(reducer, call, argument.name, value, may_be_empty=not argument.required)
        elif argument.name == "initial_state" and value != NONE:
            _set(reducer, call, argument.name, NONE)


def _shorten_list(reducer: Reducer, call: int, name: str, items: tuple[Any, ...], *, may_be_empty: bool) -> None:
    kept = set(range(len(items)))

    def drop(chunk: Sequence[int]) -> bool:
        rest = tuple(items[index] for index in sorted(kept.difference(chunk)))
        dropped = (may_be_empty or bool(rest)) and _set(reducer, call, name, rest)
        kept.difference_update(chunk if dropped else ())
        return dropped

    _drop_chunks(range(len(items)), drop)


def _set(reducer: Reducer, call: int, name: str, value: object) -> bool:
    return reducer.change(call, msgspec.structs.replace(reducer.capture.calls.form(call), **{name: value}))
