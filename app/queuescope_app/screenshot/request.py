"""What picture is wanted. This imports no Qt, so that a bad request is refused at once."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from queuescope.capture.meta import Bookmark
from queuescope.errors import OutputError

Format = Literal["png", "svg", "pdf"]
Subject = Literal["timeline", "tree", "cycle", "window"]

DEFAULT_WIDTH = 1280
MIN_WIDTH, MIN_HEIGHT = 320, 200
MAX_SIDE = 16_384
MAX_PIXELS = 128_000_000
MIN_SCALE, MAX_SCALE = 0.25, 8.0


@dataclass(frozen=True)
class Picture:
    subject: Subject = "timeline"
    width: int = DEFAULT_WIDTH
    height: int | None = None
    """None for as tall as the content needs."""
    scale: float = 2.0
    """A PNG's pixels per unit of `width` and `height`."""
    theme: str = "light"
    callouts: tuple[Bookmark, ...] = ()
    on_screen: tuple[int, ...] = ()
    """The lanes that are the last to be hidden, if not all fit."""

    def __post_init__(self) -> None:
        height = MIN_HEIGHT if self.height is None else self.height
        if not (MIN_WIDTH <= self.width <= MAX_SIDE and MIN_HEIGHT <= height <= MAX_SIDE):
            size = f"{self.width} wide" if self.height is None else f"{self.width}x{self.height}"
            raise OutputError(
                f"a picture cannot be {size}: sizes go from {MIN_WIDTH}x{MIN_HEIGHT} to {MAX_SIDE}x{MAX_SIDE}"
            )
        if not MIN_SCALE <= self.scale <= MAX_SCALE:
            raise OutputError(
                f"a picture cannot have scale {self.scale:g}: scales go from {MIN_SCALE} to {MAX_SCALE:g}"
            )


def pixel_size(width: int, height: int, scale: float) -> tuple[int, int]:
    """The size of a PNG, if it can be made."""
    across, down = round(width * scale), round(height * scale)
    if max(across, down) >= 2 * MAX_SIDE or across * down > MAX_PIXELS:
        raise OutputError(
            f"a PNG of {across}x{down} pixels is too large: the most is {2 * MAX_SIDE - 1} a side and "
            f"{MAX_PIXELS // 10**6} million in all. Lower the size or the scale, or write SVG or PDF"
        )
    return across, down


def format_of(path: Path) -> Format:
    known: tuple[Format, ...] = get_args(Format)
    for each in known:
        if path.suffix.lower() == f".{each}":
            return each
    raise OutputError(f"cannot write {path}: a picture's name must end in .png, .svg or .pdf")
