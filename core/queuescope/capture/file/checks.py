"""What must hold of a capture's numbers before anything uses them. A checksum shows only that nothing was changed."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from queuescope.calls.enums import Fail, HResult, Kind
from queuescope.calls.form import Form
from queuescope.capture import enums
from queuescope.capture.file.layout import MOST_UNSTORED_ROWS, TABLES, Damage, Manifest, TableEntry
from queuescope.columns import NONE, Blobs
from queuescope.limits import Limits

_ENUMS: dict[str, type[IntEnum]] = {
    "calls.fail": Fail,
    "objects.kind": Kind,
    "cpu.status": enums.Status,
    "cpu.result": HResult,
    "nodes.kind": enums.NodeKind,
    "nodes.status": enums.Status,
    "slices.style": enums.Style,
    "waits.kind": enums.WaitKind,
    "arrows.kind": enums.ArrowKind,
    "transitions.change": enums.Change,
    "bundle_reads.outcome": enums.Outcome,
}
_NEVER_NONE = {
    *("calls.form", "calls.thread", "nodes.form", "steps.event", "tracks.lane", "waits.lane", "waits.event"),
    *("slices.event", "occurrences.finding", "bindings.slot", "branches.frame", "bundle_reads.node"),
    *("mentions.form", "mentions.object"),
}
_LEVELS = ("nodes.depth", "tracks.depth", "waits.row")


def table_sizes(manifest: Manifest, limits: Limits) -> dict[str, int]:
    """The length of everything that a column can index, once the manifest is found to agree with itself."""
    for name in TABLES:
        if name not in manifest.tables:
            raise Damage(f"the table {name} is missing")
        _check_table(name, manifest.tables[name])
    meta = manifest.meta
    sizes = {name: table.rows for name, table in manifest.tables.items()}
    sizes |= {"events": sizes["calls"] + sizes["nodes"], "threads": len(manifest.threads), "lanes": len(meta.lanes)}
    sizes |= {"findings": len(meta.findings), "slots": len(meta.slots)}
    for name, noun in (("calls", "calls"), ("nodes", "commands")):
        limits.check("max_calls", sizes[name], f"the capture has {sizes[name]:,} {noun}")
    longest = max(sizes[name] for name in TABLES)
    limits.check("max_calls", longest // 16, f"the capture has a table of {longest:,} rows")
    held = max(manifest.tables[name].columns["data"].length for name in TABLES if issubclass(TABLES[name], Blobs))
    limits.check("max_calls", (held - limits.max_line_bytes) // 16, f"the capture has a table of {held:,} bytes")
    agreements = {
        "calls": sizes["cpu"] == sizes["calls"],
        "steps": sizes["places"] == sizes["events"] >= sizes["steps"],
        "frames": sizes["frames"] > 0 and 0 <= meta.duration < 2**63,
        "lanes": sizes["lanes"] >= sizes["threads"] and all(NONE <= x.queue < sizes["objects"] for x in meta.lanes),
        "counts": (meta.summary.calls, meta.summary.threads) == (sizes["calls"], sizes["threads"]),
        "findings": all(0 <= x.first < x.first + x.count <= sizes["occurrences"] for x in meta.findings),
        "bookmarks": all(0 <= mark.event < sizes["events"] for mark in manifest.bookmarks),
    }
    for subject, holds in agreements.items():
        if not holds:
            raise Damage(f"its {subject} do not agree with its tables")
    return sizes


def _check_table(name: str, table: TableEntry) -> None:
    stored = False
    for key, column in TABLES[name].columns().items():
        entry = table.columns.get(key)
        if entry is None:
            raise Damage(f"the column {name}.{key} is missing")
        if entry.length != table.rows and not column.ragged:
            raise Damage(f"the column {name}.{key} has the wrong length")
        if entry.constant is None:
            stored |= not column.ragged
            continue
        limits = np.iinfo(np.uint8 if column.dtype is np.bool_ else column.dtype)
        if column.ragged or not limits.min <= entry.constant <= limits.max:
            raise Damage(f"the column {name}.{key} has an impossible value")
    if table.rows > MOST_UNSTORED_ROWS and not stored:
        raise Damage(f"the table {name} has rows but no data")


def check_column(table: str, key: str, values: NDArray[Any], manifest: Manifest, sizes: Mapping[str, int]) -> None:
    if not len(values):
        return
    name, column = f"{table}.{key}", TABLES[table].columns()[key]
    distinct = values[:1] if values.strides == (0,) else values
    if column.into:
        lowest = 0 if column.bound or name in _NEVER_NONE else NONE
        if distinct.min() < lowest or distinct.max() >= sizes[column.into] + column.bound:
            raise Damage(f"points outside the {column.into}")
    if name in _ENUMS:
        members = [int(each) for each in _ENUMS[name]]
        is_dense = max(members) < len(members)
        if not (distinct.max() < len(members) if is_dense else np.isin(distinct, members).all()):
            raise Damage("holds a value that has no meaning")
    if name in _LEVELS and distinct.min() < 0:
        raise Damage("is negative")
    if name in ("nodes.parent", "nodes.scope", "nodes.stop"):
        rows = np.arange(len(values), dtype=values.dtype)
        if not (values > rows if key == "stop" else values < rows).all():
            raise Damage("does not describe a tree")
    if key == "end" and issubclass(TABLES[table], Blobs):
        size = manifest.tables[table].columns["data"].length
        if values[0] < 0 or values[-1] != size or (values[1:] < values[:-1]).any():
            raise Damage("does not divide its bytes")


def check_form(form: Form, sizes: Mapping[str, int]) -> None:
    objects = form.named() + form.created()
    if not (form.spelling or form.NAMES) or (objects and not 0 <= min(objects) <= max(objects) < sizes["objects"]):
        raise Damage("a call names an object that is not there")
    for packet in getattr(form, "packets", ()):
        texts = (packet.label, packet.extra)
        if not (0 <= packet.form < sizes["forms"] and all(NONE <= text < sizes["strings"] for text in texts)):
            raise Damage("a packet names a call or a text that is not there")
