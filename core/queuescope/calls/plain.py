"""Calls as plain data and as text, with names in place of ids: what a call log holds and a person reads."""

from collections.abc import Callable
from enum import Enum, Flag
from typing import Any

import msgspec

from queuescope.calls.enums import State
from queuescope.calls.form import Argument, Binding, Form, Packet, Part, arguments_of
from queuescope.calls.tables import Calls, Index
from queuescope.columns import NONE
from queuescope.errors import InputError

Namer = Callable[[int], str]

_BRIEF_ITEMS = 100


def plain_arguments(calls: Calls, form: Form, extra: Index = NONE, name: Namer | None = None) -> dict[str, Any]:
    """The arguments that differ from their defaults, then those in the string `extra`."""
    plain = _fields(calls, form, name or calls.name)
    try:
        return plain if extra == NONE else plain | msgspec.json.decode(calls.strings[extra], type=dict[str, Any])
    except msgspec.DecodeError:
        raise InputError("the capture is damaged: a call's arguments cannot be read") from None


def call_text(calls: Calls, call: Index, *, brief: bool = False) -> str:
    """For example `gfx.Signal(fence=done, value=3)`."""
    receiver, form = calls.name(calls.rows.on[call]), calls.form(call)
    return f"{receiver}{'.' if receiver else ''}{form_text(calls, form, calls.rows.extra[call], brief=brief)}"


def form_text(calls: Calls, form: Form, extra: Index = NONE, *, brief: bool = False) -> str:
    """A `brief` text is for a line that will be cut anyway: it ends a very long list with an ellipsis."""
    form, cut = abridged(form) if brief else (form, {})
    arguments = plain_arguments(calls, form, extra)
    arguments |= {key: [*arguments[key], "…"] for key in cut}
    return f"{form.call}({', '.join(f'{key}={value_text(value)}' for key, value in arguments.items())})"


def abridged(form: Form) -> tuple[Form, dict[str, int]]:
    """With only the start of each very long list; and the whole length of those."""
    lists = {each.name: getattr(form, each.name) for each in arguments_of(type(form)) if each.many}
    cut = {key: items[:_BRIEF_ITEMS] for key, items in lists.items() if len(items) > _BRIEF_ITEMS}
    return msgspec.structs.replace(form, **cut) if cut else form, {key: len(lists[key]) for key in cut}


def value_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}={value_text(item)}' for key, item in value.items())}}}"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float):
        return f"{value:g}"
    return "null" if value is None else str(value)


def _fields(calls: Calls, value: msgspec.Struct, name: Namer) -> dict[str, Any]:
    plain = {}
    for argument in arguments_of(type(value)):
        field = getattr(value, argument.name)
        if argument.required or field != argument.default or _is_transition_state(value, argument):
            items = [_item(calls, argument, item, name) for item in (field if argument.many else (field,))]
            plain[argument.name] = items if argument.many else items[0]
    return plain


def _is_transition_state(value: msgspec.Struct, argument: Argument) -> bool:
    return argument.name in ("before", "after") and not getattr(value, "kind", None)


def _item(calls: Calls, argument: Argument, item: Any, name: Namer) -> Any:
    if argument.ref:
        return None if item == NONE else name(item)
    if isinstance(item, Part) and item.bare:
        return name(item.resource)
    if isinstance(item, Part | Binding):
        return _fields(calls, item, name)
    if isinstance(item, Packet):
        form = calls.forms[item.form]
        label = {} if item.label == NONE else {"label": calls.strings[item.label]}
        return {"call": form.call, **label, **plain_arguments(calls, form, item.extra, name)}
    if isinstance(item, State):
        return item.text
    if isinstance(item, Flag):
        return item.name
    if isinstance(item, Enum):
        return item.name if argument.name == "map_type" else item.name.lower()
    return item
