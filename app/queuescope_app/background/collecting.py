"""When the window frees memory.

Python would search for reference cycles whenever enough objects have been made, on any thread. A widget that another
thread frees can crash Qt, and a search of all objects stops every thread for a quarter of a second when two large runs
are compared. The old cycles that matter are those that keep a closed capture in memory.
"""

import ctypes
import gc
import sys
import threading
import time
from functools import partial

from PySide6.QtCore import QCoreApplication, QObject, QTimer, SignalInstance

from queuescope.capture.model import Capture

_DELAY_MS = 500
_YOUNG_EVERY_MS = 200
_RESTED_MS = 5000
_FREED_AT_ONCE = 100_000


def collect_only_on_request(owner: QObject) -> None:
    """While `owner` lasts, young objects are still searched, which is brief."""
    gc.disable()
    timer = QTimer(owner, interval=_YOUNG_EVERY_MS)
    timer.timeout.connect(partial(gc.collect, 1))
    timer.start()


def collect_after(owner: QObject, *captures: Capture) -> None:
    """Free whatever only `owner` keeps, once it has been destroyed."""
    if not gc.isenabled():
        owner.destroyed.connect(partial(_collect_soon, [*captures]))


def give_back_after(owner: QObject, work_ended: SignalInstance) -> None:
    """Not at once, since more of the same work would use the same memory."""
    timer = QTimer(owner, singleShot=True, interval=_RESTED_MS)
    timer.timeout.connect(lambda: threading.Thread(target=_give_back, args=([],)).start())
    work_ended.connect(timer.start)


def _collect_soon(large: list[Capture], *_: object) -> None:
    if QCoreApplication.instance() and not QCoreApplication.closingDown():
        QTimer.singleShot(_DELAY_MS, partial(_collect, large))


def _collect(large: list[Capture]) -> None:
    """Another thread lets go of the large things, since freeing them and their files can take half a second."""
    gc.collect()
    threading.Thread(target=_give_back, args=(large,)).start()


def _give_back(large: list[Capture]) -> None:
    """In parts, with a turn for the window after each, since freeing one long list stops every thread."""
    parts: list[object] = [
        rows[start : start + _FREED_AT_ONCE]
        for capture in large
        for rows in (capture.lanes, capture.calls.threads)
        for start in range(0, len(rows), _FREED_AT_ONCE)
    ]
    for held in (large, parts):
        while held:
            held.pop()
            time.sleep(0.02)
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # Or glibc keeps gigabytes for threads that have ended.
