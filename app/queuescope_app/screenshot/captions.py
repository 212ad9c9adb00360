"""The words around a picture, which let a stranger understand it without the capture."""

from collections.abc import Iterable
from functools import partial
from importlib.metadata import version

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from queuescope.arrays import unique
from queuescope.capture import words
from queuescope.columns import NONE
from queuescope.debug import describe
from queuescope.debug.session import Session
from queuescope.export.caveats import caveats, tally
from queuescope.text import counted
from queuescope_app.screenshot.blocks import Block, gap, item, paragraph, rule
from queuescope_app.theme import Theme
from queuescope_app.timeline import shapes
from queuescope_app.timeline.scene import Note, Scene
from queuescope_app.timeline.text import face, one_line

_SEPARATOR = "  ·  "
_MAX_FINDINGS_LISTED = 6


def title_of(session: Session) -> str:
    capture = session.capture
    if session.finding != NONE:
        return capture.findings[session.finding].rule
    return one_line(capture.calls.origin.name, 80) or "queuescope"


def headline(session: Session, theme: Theme, width: float, lines: int) -> list[Block]:
    """The selected finding's rule and message; with none, what the run is and what is selected."""
    capture, summary = session.capture, session.capture.meta.summary
    if session.finding != NONE:
        finding = capture.findings[session.finding]
        label, fill, message = finding.severity.upper(), theme.severity(finding.severity), finding.message
        aside = f"Finding {session.finding + 1:,} of {len(capture.findings):,}"
        if finding.count > 1:
            aside += f"{_SEPARATOR}occurrence {session.occurrence - finding.first + 1:,} of {finding.count:,}"
    else:
        label = tally(capture.findings).upper()
        fill = theme.severity(capture.findings[0].severity) if capture.findings else theme.signal
        counts = {"thread": summary.threads, "queue": summary.queues, "call": summary.calls}
        counts |= {
            "submission": summary.submissions,
            "executed draw": summary.draws_executed,
            "present": summary.presents,
        }
        message = ", ".join(counted(count, noun) for noun, count in counts.items() if count) or "There are no calls"
        if session.selected != NONE:
            message = _SEPARATOR.join(describe.tooltip(capture, session.selected).splitlines())
        aside = f"The run takes {words.duration_text(capture.meta.duration)}"

    def paint(painter: QPainter, box: QRectF) -> None:
        with shapes.saved(painter, smooth=True):
            chip = shapes.tag(painter, box.left(), box.adjusted(0, 2, 0, -2), label, fill)
        box.setLeft(chip.right() + 10)
        box.setLeft(box.left() + face(17, bold=True).draw(painter, box, title_of(session), theme.text) + 16)
        face(12).draw(painter, box, aside, theme.muted, 1)

    return [Block(24, paint), gap(5), paragraph(message, face(14), theme.text, width, lines), gap(10)]


def numbered_notes(notes: tuple[Note, ...], theme: Theme, width: float, lines: int) -> list[Block]:
    def mark(number: str, painter: QPainter, centre: QPointF) -> None:
        shapes.ordinal(painter, theme, centre, number)

    return [item(partial(mark, note.number), note.detail, theme, width, lines) for note in notes]


def advice(session: Session, theme: Theme, width: float, lines: int) -> list[Block]:
    """The rule's fix, and for a race whose ends happen not to meet, what that means."""
    from queuescope.rules.pages import fix_of

    capture, row = session.capture, session.occurrence
    rule_id, table = capture.findings[session.finding].rule, capture.occurrences
    texts = [f"Fix: {fix}"] if (fix := fix_of(rule_id)) else []
    ends = [int(table.event[row]), int(table.other[row])]
    if rule_id.endswith(("-race", "-in-flight", "concurrent-access")) and NONE not in ends:
        (start, end), (other_start, other_end) = map(capture.span_of, ends)
        if other_start != NONE and other_end <= start:
            texts.insert(0, "With these timings 1 is over before 2 starts, but nothing in the calls ensures it.")
        elif start != NONE and end <= other_start:
            texts.insert(0, "With these timings 2 even comes before 1.")
    return [gap(2), *(paragraph(text, face(12), theme.text, width, lines) for text in texts), gap(2)]


def visible_findings(scene: Scene, width: float, lines: int) -> list[Block]:
    """What the numbers on the badges stand for."""
    findings, theme, index = scene.capture.findings, scene.theme, scene.index

    def mark(finding: int, painter: QPainter, centre: QPointF) -> None:
        shapes.badge(painter, theme, centre, str(finding + 1), findings[finding].severity)

    shown = unique(index.occurrence_findings[index.occurrences.between(scene.start, scene.end)]).tolist()
    blocks = [
        item(partial(mark, each), f"{findings[each].rule}: {findings[each].message}", theme, width, lines)
        for each in shown[:_MAX_FINDINGS_LISTED]
    ]
    rest = f"and {counted(len(shown) - len(blocks), 'more finding')}" if len(shown) > len(blocks) else ""
    return [*blocks, paragraph(rest, face(12), theme.muted, width, 1, indent=28)]


def footer(session: Session, theme: Theme, width: float, lines: int, scene: Scene | None = None) -> list[Block]:
    """Enough to find the view again, even if a tracker has stripped the file's metadata."""
    capture, view = session.capture, session.view
    origin = capture.calls.origin
    name = " ".join(filter(None, (one_line(origin.name, 60), origin.digest and f"({origin.digest[:12]})")))
    parts = [name, origin.format, capture.calls.settings.platform, words.time_basis(capture)]
    if scene:
        parts.append("whole run" if view.span == view.extent else f"range {view.start}:{view.end} ns")
    parts.append("end of the run" if session.at_end else f"step {session.step + 1:,} of {len(capture.steps):,}")
    if session.selected != NONE:
        parts.append(f"event {capture.call_of(session.selected) + 1}")
    if session.filter:
        parts.append(f"filter: {one_line(session.filter.text, 60)}")
    if scene and (hidden := int(scene.hidden.holds(scene.index.lanes).sum())):
        parts.append(f"{counted(hidden, 'lane')} hidden")
    if scene and (collapsed := len(scene.collapsed - scene.hidden)):
        parts.append(f"{counted(collapsed, 'lane')} collapsed")
    parts.append(f"queuescope {version('queuescope')}")
    return [
        rule(theme.border),
        *(paragraph(line, face(), theme.muted, width, 2) for line in _packed(filter(None, parts), width)),
        paragraph(" ".join(caveats(capture)), face(), theme.muted, width, 3 * lines - 2),
    ]


def _packed(parts: Iterable[str], width: float) -> list[str]:
    """Lines that break only between the parts."""
    lines: list[str] = []
    for part in parts:
        if lines and face().width(longer := lines[-1] + _SEPARATOR + part) < width:
            lines[-1] = longer
        else:
            lines.append(part)
    return lines
