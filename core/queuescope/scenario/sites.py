"""Where in the user's code a call was made, and how far that code has got."""

import linecache
import sys
from collections.abc import Callable
from pathlib import PurePath
from traceback import walk_stack
from types import CodeType, FrameType

Site = tuple[int, int]
"""A line number, and the string `file:line`."""


class Sites:
    def __init__(self, string: Callable[[str], int]) -> None:
        self._string = string
        self._known: dict[tuple[int, int], Site] = {}
        self._codes: list[CodeType] = []  # Kept alive, so that their ids stay theirs.
        self._names: dict[str, str] = {}
        self.sources: dict[str, str] = {}

    def here(self) -> Site | None:
        """The nearest caller outside this package, if this thread has one."""
        frame: FrameType | None = sys._getframe(3)
        while frame and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
        if not frame:
            return None
        key = id(frame.f_code), frame.f_lasti
        site = self._known.get(key)
        if site is None:
            self._codes.append(frame.f_code)
            site = frame.f_lineno, self._string(f"{self.name(frame.f_code.co_filename)}:{frame.f_lineno}")
            self._known[key] = site
        return site

    def name(self, path: str) -> str:
        """A source file's name without its folder, numbered if another file has it too."""
        if path not in self._names:
            file = PurePath(path)
            name, number = file.name, 1
            while name in self.sources:
                number += 1
                name = f"{file.stem} ({number}){file.suffix}"
            linecache.checkcache(path)
            self._names[path], self.sources[name] = name, "".join(linecache.getlines(path))
        return self._names[path]


def variables() -> list[object]:
    """The values of the local variables of this thread's callers outside this package."""
    frames = (frame for frame, _ in walk_stack(sys._getframe()) if frame.f_globals.get("__package__") != __package__)
    return [value for frame in frames for value in frame.f_locals.values()]


def have_changed(before: list[object], now: list[object]) -> bool:
    """Of `variables`. It calls none of the user's comparisons."""
    return len(before) != len(now) or any(
        a is not b and not (type(a) is type(b) is int and a == b) for a, b in zip(before, now, strict=True)
    )
