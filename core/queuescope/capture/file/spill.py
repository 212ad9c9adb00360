"""Keeps a large column out of memory until parts of it are used."""

import mmap
import sys
import tempfile
import threading
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

_WORTH_IT = 4 * 2**20
_maps: WeakSet[mmap.mmap] = WeakSet()
_lock = threading.Lock()


def spilled(values: NDArray[Any]) -> NDArray[Any]:
    """The same values, mapped from a private temporary file that goes when they do."""
    if values.nbytes < _WORTH_IT or values.strides == (0,):
        return values
    try:
        with tempfile.TemporaryFile() as stream:
            stream.write(values.data)
            stream.flush()
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError:  # A full disk must not stop a capture from opening.
        return values
    with _lock:
        _maps.add(mapped)
    return np.frombuffer(mapped, values.dtype)


def open_maps() -> list[mmap.mmap]:
    """Whoever holds these decides which thread waits for the files to be removed."""
    with _lock:
        return list(_maps)


def put_away() -> None:
    """After a pass over whole columns, give back the pages that it touched. Windows has no such hint."""
    if sys.platform != "win32":
        with _lock:
            for mapped in _maps:
                mapped.madvise(mmap.MADV_DONTNEED)
