"""The timeline as Chrome trace JSON, which Perfetto opens.

Threads are one process and queues another. Each lane is a track, with another below it for each row of its waits.
"""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from queuescope.capture.bulk import calls_of_events, spans_of_events
from queuescope.capture.enums import ArrowKind, LaneKind, Style, WaitKind
from queuescope.capture.idling import are_idle
from queuescope.capture.model import Capture
from queuescope.capture.words import time_basis, wait_label
from queuescope.columns import NONE, Ints
from queuescope.export.bulk import Pieces, batches, fill, to_json
from queuescope.progress import Progress, silent

_FINDINGS, _CPU, _GPU = 1, 2, 3
_MOST_EXPLAINED = 1000
"""A finding's later occurrences go without its message."""


def write_perfetto(capture: Capture, stream: BinaryIO, progress: Progress = silent) -> None:
    origin = capture.calls.origin
    about = {"producer": "queuescope", "input": origin.name, "times": time_basis(capture)}
    stream.write(b'{"displayTimeUnit":"ns","otherData":%s,"traceEvents":[\n' % to_json(about))
    tracks = _Tracks(capture)
    done, lines = 0, len(capture.slices) + len(tracks.waits) + 2 * len(capture.arrows)
    lines += len(capture.occurrences) + len(capture.frames)
    for part in (_slices, _waits, _arrows, _findings, _frames):
        for text in part(capture, tracks):
            progress("Writing", done, lines)
            stream.write(text)
            done += text.count(b"\n")
    stream.write(b",\n".join(map(to_json, tracks.names())) + b"\n]}\n")


class _Tracks:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        waits = capture.waits
        timed = np.flatnonzero(waits.end > waits.start)
        self.waits = timed[~are_idle(capture, timed)]
        self._wait_rows = np.zeros(len(capture.lanes), np.int64)
        np.maximum.at(self._wait_rows, waits.lane[self.waits], waits.row[self.waits].astype(np.int64) + 1)
        # Perfetto takes a thread whose id is that of a process for its main thread, so these start above those.
        self._first = 10 + np.cumsum(self._wait_rows + 1) - (self._wait_rows + 1)
        self.place = Pieces(lambda lane, row=NONE: b'"pid":%d,"tid":%d' % self._ids(lane, row))

    def names(self) -> Iterator[dict[str, Any]]:
        meta = self._capture.meta
        cpu = {"simulated": "simulated", "input": "input's", "mixed": "partly simulated"}[meta.cpu_times]
        gpu = "simulated" if meta.gpu_times == "simulated" else "partly simulated"
        for pid, name in ((_FINDINGS, "queuescope"), (_CPU, f"CPU, {cpu} times"), (_GPU, f"GPU, {gpu} times")):
            yield {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": name}}
        tracks = [(_FINDINGS, 4, "Findings"), (_FINDINGS, 5, "Frames")]
        for index, lane in enumerate(self._capture.lanes):
            waiting = f"{lane.name}: {'blocked' if lane.kind == LaneKind.THREAD else 'holds'}"
            tracks += [
                (*self._ids(index, row), lane.name if row == NONE else waiting)
                for row in range(NONE, self._wait_rows[index])
            ]
        for pid, tid, name in tracks:
            yield {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}

    def _ids(self, lane: int, row: int) -> tuple[int, int]:
        return _CPU if self._capture.lanes[lane].kind == LaneKind.THREAD else _GPU, int(self._first[lane]) + row + 1


def _microseconds(ns: Ints) -> tuple[list[int], list[int]]:
    """For `%d.%03d`, which keeps every nanosecond."""
    return (ns // 1000).tolist(), (ns % 1000).tolist()


def _slices(capture: Capture, tracks: _Tracks) -> Iterator[bytes]:
    """Outer bars come first, which is how the format tells which of two that start together holds the other."""
    slices, table = capture.slices, capture.tracks
    head = Pieces(
        lambda name, style: to_json({"name": capture.calls.strings[name], "cat": Style(style).name.lower()})[:-1]
    )
    places = np.array(list(tracks.place(table.lane)), object)
    for rows in batches(np.arange(len(slices))):
        yield fill(
            b'%s,"ph":"X",%s,"ts":%d.%03d,"dur":%d.%03d,"args":{"event":%d}},\n',
            head(slices.name[rows], slices.style[rows]),
            places[table.stop.searchsorted(rows, "right")].tolist(),
            *_microseconds(slices.start[rows]),
            *_microseconds(slices.end[rows] - slices.start[rows]),
            (calls_of_events(capture, slices.event[rows]) + 1).tolist(),
        )


def _waits(capture: Capture, tracks: _Tracks) -> Iterator[bytes]:
    waits = capture.waits
    arguments = Pieces(
        lambda kind, cause, ended: to_json(
            {"reason": WaitKind(kind).text, "cause": capture.calls.name(cause), "ends": bool(ended)}
        )
    )
    for rows in batches(tracks.waits):
        yield fill(
            b'{"name":%s,"cat":"hold","ph":"X",%s,"ts":%d.%03d,"dur":%d.%03d,"args":%s},\n',
            [to_json(wait_label(capture, row)) for row in rows.tolist()],
            tracks.place(waits.lane[rows], waits.row[rows]),
            *_microseconds(waits.start[rows]),
            *_microseconds(waits.end[rows] - waits.start[rows]),
            arguments(waits.kind[rows], waits.cause[rows], waits.ended[rows].astype(np.int8)),
        )


def _arrows(capture: Capture, tracks: _Tracks) -> Iterator[bytes]:
    """A flow joins two bars, so each end is moved just inside its event's bar."""
    arrows = capture.arrows
    kind = Pieces(lambda value: ArrowKind(value).name.lower().encode())
    idle = capture.waits.event[are_idle(capture, np.arange(len(capture.waits)))]
    have_bars = (arrows.source_lane != NONE) & (arrows.target_lane != NONE) & ~np.isin(arrows.target, idle)
    for rows in batches(np.flatnonzero(have_bars)):
        source_start, source_end = spans_of_events(capture, arrows.source[rows])
        target_start, target_end = spans_of_events(capture, arrows.target[rows])
        target = np.maximum(np.minimum(arrows.target_time[rows], target_end - 1), target_start)
        source = np.maximum(np.minimum(np.minimum(arrows.source_time[rows], source_end - 1), target), source_start)
        ends = (b'"s"', arrows.source_lane, source), (b'"f","bp":"e"', arrows.target_lane, np.maximum(target, source))
        for phase, lane, time in ends:
            yield fill(
                b'{"name":"%s","cat":"flow","ph":' + phase + b',"id":%d,%s,"ts":%d.%03d},\n',
                kind(arrows.kind[rows]),
                (rows + 1).tolist(),
                tracks.place(lane[rows]),
                *_microseconds(time),
            )


def _findings(capture: Capture, tracks: _Tracks) -> Iterator[bytes]:
    occurrences = capture.occurrences
    for number, finding in enumerate(capture.findings, 1):
        head = to_json({"name": f"{number}. {finding.rule}", "cat": "finding", "ph": "i", "s": "t"})[:-1]
        arguments = Pieces(
            lambda explained, finding=finding: to_json(
                {"severity": finding.severity, **({"message": finding.message} if explained else {})}
            )[:-1]
        )
        for rows in batches(np.arange(finding.first, finding.first + finding.count)):
            yield fill(
                b'%s,"pid":1,"tid":4,"ts":%d.%03d,"args":%s,"event":%d}},\n',
                [head] * len(rows),
                *_microseconds(np.maximum(occurrences.time[rows], 0)),
                arguments((rows < finding.first + _MOST_EXPLAINED).astype(np.int8)),
                (calls_of_events(capture, occurrences.event[rows]) + 1).tolist(),
            )


def _frames(capture: Capture, tracks: _Tracks) -> Iterator[bytes]:
    frames = capture.frames
    for rows in batches(np.flatnonzero(frames.end > frames.start)):
        yield fill(
            b'{"name":"Frame %d","cat":"frame","ph":"X","pid":1,"tid":5,"ts":%d.%03d,"dur":%d.%03d},\n',
            (rows + 1).tolist(),
            *_microseconds(frames.start[rows]),
            *_microseconds(frames.end[rows] - frames.start[rows]),
        )
