"""When the window searches all its objects for reference cycles.

Python would do so whenever enough have been made, on any thread, and every thread stands still meanwhile: for a quarter
of a second when two large runs are compared. The cycles that matter are those that keep a closed capture in memory.
"""

import gc
import threading
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject, QTimer

from queuescope.capture.file.spill import open_maps
from queuescope.capture.model import Capture

_NEVER = 2**30
_DELAY_MS = 500


def collect_only_on_request() -> None:
    """Young objects are still searched, which is brief."""
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)


def collect_after(owner: QObject, *captures: Capture) -> None:
    """Free whatever only `owner` keeps, once it has been destroyed."""
    if gc.get_threshold()[2] == _NEVER:
        owner.destroyed.connect(partial(_collect_soon, [*captures]))


def _collect_soon(large: list[object], *_: object) -> None:
    if QCoreApplication.instance() and not QCoreApplication.closingDown():
        large += open_maps()
        QTimer.singleShot(_DELAY_MS, partial(_collect, large))


def _collect(large: list[object]) -> None:
    """Another thread lets go of the large things, since freeing them and their files can take half a second."""
    gc.collect()
    threading.Thread(target=large.clear).start()
