"""Lines up two sequences, in time that grows with their length and not with its square."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence

_HORIZON = 48
"""The most edits that are searched at once. Past them, the search starts anew from the best path."""

_Run = tuple[int, int, int]
_Path = tuple[_Run, "_Path | None"]
"""The last common run, and the path to it."""


def common_runs(a: Sequence[int], b: Sequence[int]) -> list[_Run]:
    """The stretches that are the same in both: where each starts in `a` and in `b`, and its length.

    They keep as much as can be kept if the differences are few, or if no entry repeats.
    """
    if len(entries := set(a)) == len(a) > _HORIZON and len(set(b)) == len(b):
        return _in_turn(a, b, entries)
    nearby = list(_greedy(a, b))
    if len(a) + len(b) - 2 * _kept(nearby) <= _HORIZON:
        return nearby
    once = {entry for entry, count in Counter(a).items() if count == 1}
    once &= {entry for entry, count in Counter(b).items() if count == 1}
    from_end = [(len(a) - x - size, len(b) - y - size, size) for x, y, size in _greedy(a[::-1], b[::-1])][::-1]
    return max(nearby, *(_filled(a, b, _in_turn(a, b, each)) for each in (once, entries)), from_end, key=_kept)


def _kept(runs: list[_Run]) -> int:
    return sum(run[2] for run in runs)


def _in_turn(a: Sequence[int], b: Sequence[int], entries: set[int]) -> list[_Run]:
    """Pairs the nth time that one of these entries stands in each, and keeps the most pairs that do not cross."""
    places: defaultdict[int, deque[int]] = defaultdict(deque)
    for y, entry in enumerate(b):
        places[entry].append(y)
    # By length, the path that ends earliest in `b`.
    paths: list[_Path] = []
    for x, entry in enumerate(a):
        if entry in entries and places[entry]:
            length = bisect_left(paths, y := places[entry].popleft(), key=lambda path: path[0][1])
            paths[length : length + 1] = [((x, y, 1), paths[length - 1] if length else None)]
    return _runs_of(paths[-1] if paths else None)


def _filled(a: Sequence[int], b: Sequence[int], anchors: list[_Run]) -> list[_Run]:
    """With what is the same between them."""
    runs: list[_Run] = []
    x = y = 0
    for anchor in (*anchors, (len(a), len(b), 0)):
        runs += [(x + at_a, y + at_b, size) for at_a, at_b, size in _greedy(a[x : anchor[0]], b[y : anchor[1]])]
        runs.append(anchor)
        x, y = anchor[0] + anchor[2], anchor[1] + anchor[2]
    return runs[:-1]


def _greedy(a: Sequence[int], b: Sequence[int]) -> Iterator[_Run]:
    """Myers's algorithm, which cannot see a block move further than the horizon."""
    x = y = 0
    while x < len(a) and y < len(b):
        runs = _advance(a, b, x, y)
        yield from (run for run in runs if run[2])
        x, y = runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]


def _advance(a: Sequence[int], b: Sequence[int], x: int, y: int) -> list[_Run]:
    def slide(x: int, shift: int, before: "_Path | None") -> _Path:
        start, limit = x, min(len(a), len(b) - shift)
        while x < limit and a[x] == b[x + shift]:
            x += 1
        return (start, start + shift, x - start), before

    def stop(path: _Path) -> int:
        return path[0][0] + path[0][2]

    # By how far `b` is ahead of `a`, the path that gets furthest with the edits made so far.
    paths = {y - x: slide(x, y - x, None)}
    for _ in range(_HORIZON):
        if len(b) - len(a) in paths and stop(paths[len(b) - len(a)]) == len(a):
            break
        starts: dict[int, tuple[int, _Path]] = {}
        for shift, path in paths.items():
            for at, moved in ((stop(path) + 1, shift - 1), (stop(path), shift + 1)):
                if at <= len(a) and at + moved <= len(b) and (moved not in starts or starts[moved][0] < at):
                    starts[moved] = at, path
        paths = {shift: slide(at, shift, path) for shift, (at, path) in starts.items()}
    # Of paths that got equally far, the best heads for the end of both.
    return _runs_of(paths[max(paths, key=lambda each: (2 * stop(paths[each]) + each, -abs(len(b) - len(a) - each)))])


def _runs_of(path: _Path | None) -> list[_Run]:
    runs = []
    while path:
        run, path = path
        runs.append(run)
    return runs[::-1]
