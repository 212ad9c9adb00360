"""Writing to standard output and standard error."""

import errno
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

import click

from queuescope.errors import OutputError

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class OutputClosed(Exception):
    """Whoever was reading standard output has gone, as `head` does."""


def printable(text: str) -> str:
    """Spell out control characters, so that an input's text can neither start a line nor steer a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print lines. Their `click.style` colours reach only a terminal, and not under NO_COLOR."""
    with _writing():
        for line in lines:
            click.echo(line, color=False if os.environ.get("NO_COLOR") else None)


def emit(chunks: Iterable[bytes]) -> None:
    """Print UTF-8 exactly as it is: for JSON, and whatever is too long to print by the line."""
    with binary_output() as stream:
        stream.writelines(chunks)


@contextmanager
def binary_output() -> Iterator[BinaryIO]:
    """Standard output, for a writer that takes a stream."""
    with _writing():
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()


def output_is_file() -> bool:
    try:
        return stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode)
    except OSError:
        return False


def complain(message: str, *details: str) -> None:
    """Print one line on standard error, and any `details` below it."""
    click.echo("\n  ".join(map(printable, (f"queuescope: {message}", *details))), err=True)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # What is still buffered would fail again, aloud, when Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows gives EINVAL for a closed pipe.
            raise OutputClosed from None
        raise OutputError(f"cannot write to standard output: {error.strerror}") from None
