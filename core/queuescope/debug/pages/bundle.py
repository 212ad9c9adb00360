"""The bytes of an indirect bundle beside their disassembly."""

import numpy as np

from queuescope.calls import vocabulary as v
from queuescope.capture.caching import recent_per_capture
from queuescope.capture.enums import NodeKind, Outcome
from queuescope.capture.model import Capture
from queuescope.capture.words import reason
from queuescope.columns import NONE
from queuescope.debug.order import ancestors, first_execution
from queuescope.debug.pages.links import event_link, object_link, some
from queuescope.debug.pages.page import Heading, Link, Page, Paragraph, Row, Styled, Table, Text, facts, joined, note
from queuescope.debug.session import Session
from queuescope.packets import Line, disassemble, encode
from queuescope.packets.codec import packet_offsets
from queuescope.packets.layout import WORD
from queuescope.text import counted, sentence, shorten

_BEFORE, _SHOWN, _WORDS_SHOWN = 3, 32, 8
_LONG_NAME = 22
"""Beside a packet whose name is longer, there is room for only two words on a line."""


def bundle_page(session: Session) -> Page:
    capture, event = session.capture, session.focus
    form = None if event == NONE else capture.form_of(event)
    if isinstance(form, v.WriteBundle):
        data = encode(capture.calls, form.packets, offline=form.offline)
        title = Heading((event_link(capture, event), f" writes {counted(len(data), 'byte')}"))
        return [title, *_listing(capture, data, form.offset, range(0), NONE)]
    node = indirect_node(capture, event)
    if node == NONE:
        nodes = capture.bundle_reads.node
        if not len(nodes):
            return [note("This shows the packets of an ExecuteIndirectBundleX. The GPU reaches none in this run.")]
        links = some([event_link(capture, capture.node_event(each)) for each in nodes[:16]], len(nodes))
        return [note("Select an ExecuteIndirectBundleX, one of its packets or a WriteBundle:"), Paragraph(links)]
    bundle, row = capture.node_event(node), _read_of(capture, node)
    form, reads = capture.form_of(bundle), capture.bundle_reads
    assert isinstance(form, v.ExecuteIndirectBundleX)
    page: Page = [Heading(event_link(capture, bundle))]
    if row == NONE:
        return [*page, note("The GPU never reads these bytes."), Paragraph(sentence(reason(capture, bundle)))]
    outcome, length = Outcome(int(reads.outcome[row])), int(reads.length[row])
    fate = "unknown: a shader or a copy wrote these bytes" if outcome == Outcome.UNKNOWN else reason(capture, bundle)
    word: Text = ""
    if form.size_buffer != NONE:
        value = "unknown" if length == NONE else (Styled(f"{length:08X}", "marked"), f" = {counted(length, 'byte')}")
        word = value, ", at ", object_link(capture, form.size_buffer), f" + {form.size_offset}"
    page.append(
        facts(
            ("Outcome", Styled(fate, "warning") if fate else ""),
            ("Size word", word),
            ("MaxSize", counted(int(reads.max_size[row]), "byte") + ", the exact length" * (not word)),
            ("Packets at", (object_link(capture, form.buffer), f" + {form.offset}")),
        )
    )
    data = b"" if reads.data[row] == NONE else capture.bundle_bytes.raw(int(reads.data[row]))
    packets = range(bundle + 1, capture.node_event(capture.nodes.stop[node]))
    limit = int(reads.max_size[row]) if outcome == Outcome.OVER_BUDGET else NONE
    return page + _listing(capture, data, form.offset, packets, event, limit)


def budget(capture: Capture, event: int) -> Page:
    """For a bundle that was dropped, how far over its limit it is."""
    row, reads = _read_of(capture, indirect_node(capture, event)), capture.bundle_reads
    if row == NONE or reads.outcome[row] != Outcome.OVER_BUDGET:
        return []
    length, most = int(reads.length[row]), int(reads.max_size[row])
    excess = Styled(f"{counted(length - most, 'byte')} over", "warning")
    return [facts(("Size word", (f"{length:,}, which is ", excess)), ("MaxSize", f"{most:,}"))]


def indirect_node(capture: Capture, event: int) -> int:
    """The `ExecuteIndirectBundleX` that an event is, records or is a packet of; or NONE."""
    if event != NONE and capture.node_of(event) == NONE:
        event = (
            first_execution(capture, event) if isinstance(capture.form_of(event), v.ExecuteIndirectBundleX) else NONE
        )
    if event == NONE:
        return NONE
    node = capture.node_of(event)
    return next((n for n in (node, *ancestors(capture, node)) if capture.nodes.kind[n] == NodeKind.INDIRECT), NONE)


def _read_of(capture: Capture, node: int) -> int:
    nodes = capture.bundle_reads.node
    row = int(np.searchsorted(nodes, np.int32(node)))
    return row if row < len(nodes) and nodes[row] == node else NONE


@recent_per_capture
def _offsets(_: Capture, data: bytes) -> list[int]:
    return packet_offsets(data)


def _listing(capture: Capture, data: bytes, base: int, packets: range, current: int, limit: int = NONE) -> Page:
    offsets, rows = _offsets(capture, data), []
    count = len(offsets) - 1
    first = max(min(packets.index(current), count) - _BEFORE, 0) if current in packets else 0
    start = offsets[first]
    data = data[start : offsets[min(first + _SHOWN, count)]]
    shown = disassemble(capture.calls, data)
    abreast = 2 if any(len(line.text.partition("(")[0]) > _LONG_NAME for line in shown) else 3
    for at, line in enumerate(shown, first):
        text: Text = shorten(line.text)
        if line.malformed or line.placeholder:
            text = Styled(shorten(line.text), "warning")
        elif at < len(packets):
            text = Link(shorten(line.text), "event", packets[at])
        if line.offset <= limit - start < line.offset + line.size:
            text = Styled("MaxSize ends here. ", "warning"), text
        cells = Styled(f"{base + start + line.offset:04X}", "code"), _words(data, line, abreast), text
        rows.append(Row(cells, "current" if at < len(packets) and packets[at] == current else ""))
    if not rows:
        return [note("There are no packets.")]
    page: Page = [Table(rows, ("Offset", "Words", "Packet"), unbroken=2)]
    if len(shown) < count and not shown[-1].malformed:
        page.append(
            note(f"Packets {first + 1:,} to {first + len(shown):,} of {count:,}; the list follows the selection.")
        )
    if any(line.patch_sites for line in shown):
        page.append(
            Paragraph((Styled("Marked", "marked"), Styled(" words are the sites that PatchBundle binds.", "muted")))
        )
    return page


def _words(data: bytes, line: Line, abreast: int) -> Text:
    end = line.offset + line.size
    words: list[Text] = [
        Styled(data[at : min(at + WORD, end)][::-1].hex().upper(), "marked" if at in line.patch_sites else "code")
        for at in range(line.offset, end, WORD)[:_WORDS_SHOWN]
    ]
    words += ["…"] * (line.size > WORD * _WORDS_SHOWN)
    return joined(
        (joined(words[at : at + abreast], Styled(" ", "source")) for at in range(0, len(words), abreast)), "\n"
    )
