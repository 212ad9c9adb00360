"""The commands that the GPU ran, as CSV for a spreadsheet."""

import codecs
from functools import cache
from typing import BinaryIO

import numpy as np

from queuescope.calls.plain import form_text
from queuescope.calls.vocabulary import Other
from queuescope.capture.bulk import frames_of_nodes
from queuescope.capture.enums import NodeKind, Status
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.export.bulk import Pieces, batches, fill
from queuescope.export.events import executed, scope_paths, time_sources
from queuescope.progress import Progress, silent

_HEADINGS = b"event,frame,queue,call,label,path,start_ns,end_ns,duration_ns,times,status,thread,line,at,arguments\r\n"
_LONGEST_CELL = 32_000
"""Excel spills a longer one over the rows below."""


def cell(text: str) -> bytes:
    """Quoted, and with an apostrophe before anything that a spreadsheet would run as a formula."""
    if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")):
        text = f"'{text}"
    return b'"%s"' % text[:_LONGEST_CELL].replace('"', '""').encode("utf-8") if text else b""


def write_csv(capture: Capture, stream: BinaryIO, progress: Progress = silent) -> None:
    calls, nodes = capture.calls, capture.nodes
    path_of, paths = scope_paths(capture)
    text = Pieces(lambda row: cell(calls.strings[row]))
    queue = Pieces(lambda lane: cell(capture.lanes[lane].name))
    method = Pieces(lambda form: cell(calls.forms[form].call))
    path = Pieces(lambda row: cell(" > ".join(paths[row])))
    status = Pieces(lambda value: Status(value).text.encode())
    thread = Pieces(lambda row: cell(calls.threads[row]))
    declared = cache(lambda form: form_text(calls, calls.forms[form]).partition("(")[2][:-1])
    extras = cache(lambda extra: form_text(calls, Other(spelling="_"), extra)[2:-1])
    arguments = Pieces(lambda form, extra: cell(", ".join(filter(None, (declared(form), extras(extra))))))
    stream.write(codecs.BOM_UTF8 + _HEADINGS)  # Without the mark, Excel takes the file for the local code page.
    for rows in batches(executed(capture), progress):
        call, form = nodes.call[rows], nodes.form[rows]
        is_packet = nodes.kind[rows] == NodeKind.PACKET
        lines = fill(
            b"%d,%d,%s,%s,%s,%s,%d,%d,%d,%s,%s,%s,%d,%s,%s\r\n",
            (call + 1).tolist(),
            (frames_of_nodes(capture, rows) + 1).tolist(),
            queue(nodes.lane[rows]),
            method(form),
            text(nodes.label[rows]),
            path(path_of[rows]),
            nodes.start[rows].tolist(),
            nodes.end[rows].tolist(),
            (nodes.end[rows] - nodes.start[rows]).tolist(),
            time_sources(capture, rows),
            status(nodes.status[rows]),
            thread(calls.rows.thread[call]),
            calls.rows.line[call].tolist(),
            text(calls.rows.at[call]),
            arguments(form, np.where(is_packet, NONE, calls.rows.extra[call])),
        )
        stream.write(lines)
