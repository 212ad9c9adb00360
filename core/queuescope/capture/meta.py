"""The small, non-columnar part of a capture."""

from typing import Literal

import msgspec

from queuescope.capture.enums import LaneKind

Severity = Literal["error", "warning", "hint"]


class Lane(msgspec.Struct, frozen=True, gc=False):
    """Threads come first, so a thread's id is its lane; then direct, compute and copy queues."""

    name: str
    kind: LaneKind
    queue: int
    """The queue or immediate context, or NONE."""

    def __post_init__(self) -> None:
        """Running Python lets other threads, such as a window's, go on while very many lanes are decoded."""


class Finding(msgspec.Struct, frozen=True):
    """One mistake, however often it was repeated. People number findings from 1, worst first."""

    rule: str
    severity: Severity
    message: str
    line: int
    """The place in the input of the call that first broke the rule."""
    at: str
    """That call's source location, if the input gives one."""
    count: int
    first: int
    """Its occurrences are the `count` rows of `Occurrences` from this one."""


class Summary(msgspec.Struct, frozen=True):
    calls: int
    threads: int
    queues: int
    submissions: int
    draws_recorded: int
    draws_executed: int
    dispatches_executed: int
    presents: int
    unmodelled_calls: int


class Meta(msgspec.Struct, frozen=True):
    lanes: tuple[Lane, ...]
    findings: tuple[Finding, ...]
    not_checked: dict[str, str]
    """The rules that were skipped at least once for lack of facts, each with the reason."""
    summary: Summary
    duration: int
    cpu_times: Literal["simulated", "input", "mixed"]
    gpu_times: Literal["simulated", "input", "mixed"]
    """Where the durations of draws, dispatches, copies and clears came from. Their starts are always simulated."""
    slots: tuple[str, ...]
    cost: dict[str, int]
    """The cost model that it was simulated with."""


class Bookmark(msgspec.Struct, frozen=True):
    """The user's own mark. It is saved with the capture, and no simulation changes it."""

    event: int
    note: str = ""
