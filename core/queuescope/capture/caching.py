"""Results that are worked out once for a capture, and kept as long as it is."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from queuescope.capture.model import Capture

K = TypeVar("K")
T = TypeVar("T")

_RECENT = 4


def per_capture(build: Callable[[Capture], T]) -> Callable[[Capture], T]:
    """Keep the result, which must not refer to the capture."""
    results: WeakKeyDictionary[Capture, T] = WeakKeyDictionary()

    @wraps(build)
    def cached(capture: Capture) -> T:
        if capture not in results:
            results[capture] = build(capture)
        return results[capture]

    return cached


def per_key(build: Callable[[Capture, K], T]) -> Callable[[Capture, K], T]:
    """Keep the result for each key, such as a lane, that is asked about. Neither may refer to the capture."""
    results: Callable[[Capture], dict[K, T]] = per_capture(lambda _: {})

    @wraps(build)
    def cached(capture: Capture, key: K) -> T:
        if key not in (kept := results(capture)):
            kept[key] = build(capture, key)
        return kept[key]

    return cached


def recent_per_capture(build: Callable[[Capture, K], T]) -> Callable[[Capture, K], T]:
    """Keep the results for the last few keys. They must not refer to the capture."""
    recent: Callable[[Capture], dict[K, T]] = per_capture(lambda _: {})

    def cached(capture: Capture, key: K) -> T:
        kept = recent(capture)
        found = kept[key] = kept.pop(key) if key in kept else build(capture, key)
        for old in list(kept)[:-_RECENT]:
            kept.pop(old, None)
        return found

    return cached
