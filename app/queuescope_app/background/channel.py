"""Objects through a pipe. Arrays go in pieces, since one copy of a large one would hold up every other thread."""

import pickle
from typing import Any, Protocol

import numpy as np

_PIECE = 2**17


class Pipe(Protocol):
    """One end of a pipe, whose class differs between platforms."""

    def send(self, message: Any) -> None: ...
    def recv(self) -> Any: ...
    def send_bytes(self, data: Any) -> None: ...
    def recv_bytes_into(self, buffer: Any) -> int: ...
    def poll(self, timeout: float) -> bool: ...
    def close(self) -> None: ...


def send(pipe: Pipe, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []
    outline = pickle.dumps(message, 5, buffer_callback=buffers.append)
    parts = [buffer.raw() for buffer in buffers]
    pipe.send((outline, [len(part) for part in parts]))
    for part in parts:
        for start in range(0, len(part), _PIECE):
            pipe.send_bytes(part[start : start + _PIECE])


def receive(pipe: Pipe) -> Any:
    outline, sizes = pipe.recv()
    parts = [np.empty(size, np.uint8).data for size in sizes]
    for part in parts:
        for start in range(0, len(part), _PIECE):
            pipe.recv_bytes_into(part[start : start + _PIECE])
    return pickle.loads(outline, buffers=parts)
