"""When the window searches all its objects for reference cycles.

Python would do so whenever enough have been made, on any thread, and every thread stands still meanwhile: for a quarter
of a second when two large runs are compared. The cycles that matter are those that keep a closed capture in memory.
"""

import gc
import threading
from functools import partial
from mmap import mmap

from PySide6.QtCore import QCoreApplication, QObject, QTimer

from queuescope.capture.file.spill import open_maps

_NEVER = 2**30
_DELAY_MS = 500


def collect_only_on_request() -> None:
    """Young objects are still searched, which is brief."""
    gc.set_threshold(*gc.get_threshold()[:2], _NEVER)


def collect_after(owner: QObject) -> None:
    """Free whatever only `owner` keeps, once it has been destroyed."""
    if gc.get_threshold()[2] == _NEVER:
        owner.destroyed.connect(_collect_soon)


def _collect_soon() -> None:
    if QCoreApplication.instance() and not QCoreApplication.closingDown():
        QTimer.singleShot(_DELAY_MS, partial(_collect, open_maps()))


def _collect(maps: list[mmap]) -> None:
    gc.collect()
    threading.Thread(target=maps.clear).start()  # Removing a large capture's temporary files takes half a second.
