"""Work that nobody waits for, and that must not slow what they do wait for."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer

_worker = ThreadPoolExecutor(1, "trickle")


class Trickle(QTimer):
    """Another thread takes one step each time that the window has a moment to spare. It ends with its parent."""

    def __init__(self, parent: QObject, steps: Iterator[None], held_back: Callable[[], bool]) -> None:
        super().__init__(parent, interval=1)
        self._steps, self._held_back = steps, held_back
        self._step = _worker.submit(next, steps, StopIteration)
        self.timeout.connect(self._go_on)
        self.start()

    def _go_on(self) -> None:
        if self._step.done() and not self._held_back():
            if self._step.result() is StopIteration:
                self.stop()
            else:
                self._step = _worker.submit(next, self._steps, StopIteration)
