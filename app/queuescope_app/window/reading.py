"""The background halves of opening, saving and filtering. They do not import Qt."""

from collections.abc import Callable
from pathlib import Path

from queuescope.capture.file import save
from queuescope.capture.file.reader import is_capture, open_capture
from queuescope.capture.file.spill import spill_of
from queuescope.capture.model import Capture
from queuescope.debug.filter import Filter
from queuescope.debug.tree.model import Arrangement
from queuescope.debug.tree.outline import Outline
from queuescope.debug.warm import read_columns, warm_up
from queuescope.loading import Options, load
from queuescope.progress import Progress
from queuescope.readers import SCENARIO, first_bytes
from queuescope_app.timeline.index import index_of


def is_scenario(path: Path) -> bool:
    return path.suffix.lower() in SCENARIO.suffixes


def open_directly(path: Path, options: Options, *, spill: bool) -> Capture | None:
    """None if it must be simulated first. Raises InputError for a file that cannot be read at all."""
    if is_capture(first_bytes(path)) and not options.overrides and options.cost is None:
        return open_capture(path, options.limits, spill=spill)
    return None


def convert(path: Path, options: Options, target: Path, progress: Progress) -> None:
    """Make a capture file of any input."""
    save(load(path, options, progress), target, progress=progress)


def prepare(capture: Capture, tree: type[Outline], progress: Progress) -> Arrangement:
    """Read every column and build the tree, after which nothing waits for the file or minds what happens to it."""
    read_columns(capture, progress)
    warm_up(capture)
    index_of(capture).warm_up()
    arrangement = Arrangement(tree, capture)
    spill_of(capture).put_away()
    return arrangement


def match(find: Callable[[], Filter], trees: list[Arrangement], progress: Progress) -> Filter:
    """A filter whose rows those trees have already found."""
    found = find()
    for done, tree in enumerate(trees):
        progress("Finding the rows", done, len(trees))
        tree.matching(found)
    return found
