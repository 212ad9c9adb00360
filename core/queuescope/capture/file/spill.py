"""Keeps a capture's large columns out of memory while it is only looked at."""

import mmap
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from queuescope.capture.caching import per_capture

_WORTH_IT = 4 * 2**20
_PIECE = 2 * 2**20


class Spill:
    """Private temporary files, which go when their columns do. It makes none unless it is `active`."""

    def __init__(self) -> None:
        self.active = False
        self._maps: list[mmap.mmap] = []
        self._lock = threading.Lock()

    def keep(self, values: NDArray[Any]) -> NDArray[Any]:
        """The same values, which take memory only for the parts that are used."""
        if not self.active or values.nbytes < _WORTH_IT or values.strides == (0,):
            return values
        try:
            with tempfile.TemporaryFile() as stream:
                stream.write(values.data)
                stream.flush()
                mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY)
        except OSError:  # A full disk must not stop a capture from opening.
            return values
        with self._lock:
            if not self.active:
                return values
            self._maps.append(mapped)
        return np.frombuffer(mapped, values.dtype)

    def put_away(self) -> None:
        """After a pass over whole columns, give back the pages that it touched. Windows has no such hint."""
        if sys.platform != "win32":
            with self._lock:
                for mapped in self._maps if self.active else ():
                    mapped.madvise(mmap.MADV_DONTNEED)

    def take_in(self) -> Iterator[None]:
        """Spill no more. Each step brings a piece into memory for good, even while other threads read it."""
        self.active = False
        return self._copy_pages()

    def _copy_pages(self) -> Iterator[None]:
        with self._lock:
            maps = self._maps.copy()
        for mapped in maps:
            for start in range(0, len(mapped), _PIECE):
                # A page that is written to becomes our own copy.
                np.frombuffer(mapped, np.uint8)[start : start + _PIECE : mmap.PAGESIZE] |= 0
                yield


@per_capture
def spill_of(capture: object) -> Spill:
    return Spill()
