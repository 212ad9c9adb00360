"""Pipeline state, each value with where it came from."""

from collections.abc import Callable

from queuescope.calls.enums import Trait
from queuescope.capture.model import Capture
from queuescope.capture.state import Bound, Provenance, is_default
from queuescope.columns import NONE
from queuescope.debug.pages.links import event_link, id_link, object_link, some
from queuescope.debug.pages.page import Heading, Page, Paragraph, Row, Styled, Table, Text, joined, note
from queuescope.debug.session import Session
from queuescope.debug.state.pipeline import PipelineState, Slot, missing_at, pipeline_at
from queuescope.text import counted, shorten

_MOST_SLOTS = 80
_MOST_READ = 120


def pipeline_page(session: Session) -> Page:
    capture = session.capture
    state = pipeline_at(capture, session.focus, _MOST_READ)
    if state is None:
        return [note("Select a draw, or any other command, list or bundle, to see what is bound and who bound it.")]
    works = capture.form_of(state.event).traits & (Trait.DRAW | Trait.DISPATCH)
    lead = "Around " if state.side_by_side else "At " if works else "After "
    page: Page = [Heading((lead, event_link(capture, state.event)))]
    rows = [Row(_cells(capture, slot, state), "changed" if slot.changed else "") for slot in state.slots[:_MOST_SLOTS]]
    if not rows:
        return [*page, note("Every slot holds its default.")]
    page.append(
        Table(rows, ("Slot", "Before", "After", "Why") if state.side_by_side else ("Slot", "Value", "From"), unbroken=1)
    )
    if more := len(state.slots) - len(rows) + state.unread:
        page.append(note(f"And {counted(more, 'more slot')}."))
    if any(slot.changed for slot in state.slots):
        page.append(note(f"Highlighted: changed {'since the previous draw or dispatch' if works else 'by this call'}."))
    return page


def missing_state(capture: Capture, event: int) -> Page:
    """What a draw or dispatch lacks, and what took it away."""
    causes: dict[tuple[Provenance, int], tuple[Bound, list[str]]] = {}
    for name, bound in missing_at(capture, event).items():
        causes.setdefault((bound.origin, bound.event), (bound, []))[1].append(_words(name))
    return [
        Paragraph((Styled("Empty here: ", "warning"), joined(names), "; ", _origin(capture, bound, event_link), "."))
        for bound, names in causes.values()
    ]


def _words(slot: str) -> str:
    return slot.replace("_", " ")


def _cells(capture: Capture, slot: Slot, state: PipelineState) -> list[Text]:
    after = Styled("empty", "warning") if slot.missing else _value(capture, slot.after)
    own = slot.after.origin == Provenance.CLEARED and slot.after.event == capture.call_of(state.event)
    origin = "cleared here" if own else _origin(capture, slot.after, id_link)
    return [_words(slot.name), *[_value(capture, slot.before)] * state.side_by_side, after, origin]


def _value(capture: Capture, bound: Bound) -> Text:
    if is_default(bound.binding):
        return Styled("empty", "muted")
    objects, text = bound.binding.objects, shorten(bound.binding.text, 80)
    links = some([object_link(capture, obj) for obj in objects[:16]], len(objects))
    return joined(filter(None, (links, text)), " ")


def _origin(capture: Capture, bound: Bound, link: Callable[[Capture, int], Text]) -> Text:
    if bound.event == NONE:
        return bound.origin.text
    if bound.origin == Provenance.CLEARED:
        return "cleared by ", link(capture, bound.event)
    return f"{bound.origin.text}, ", link(capture, bound.event)
