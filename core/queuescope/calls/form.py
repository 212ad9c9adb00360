"""How a call is declared.

A *form* is a call without its receiver, thread or time: the method and the arguments that the model reads. Forms are
hashable, so a million draws that read the same resources share one, and Python looks at each distinct form only once.
"""

from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, ClassVar, get_args, get_origin, get_type_hints

import msgspec

from queuescope.calls.enums import Kind, Trait
from queuescope.columns import NONE


@dataclass(frozen=True)
class Ref:
    """Marks an integer as the id of an object of one of `kinds` (any, if empty), or NONE for null.

    An object that nothing creates is taken to be of the first kind.
    """

    kinds: tuple[Kind, ...] = ()
    creates: bool = False


RESOURCE_KINDS = (Kind.RESOURCE, Kind.BUFFER, Kind.TEXTURE)
CONTEXT_KINDS = (Kind.DEFERRED, Kind.IMMEDIATE)
RECORDER_KINDS = (Kind.LIST, *CONTEXT_KINDS)

AnyObject = Annotated[int, Ref()]


class Part(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A resource or descriptor heap, a byte range of it (`size` NONE: to the end), or one subresource."""

    resource: Annotated[int, Ref((*RESOURCE_KINDS, Kind.HEAP, Kind.VIEW))]
    offset: int = 0
    size: int = NONE
    subresource: int = NONE

    @property
    def bare(self) -> bool:
        return self.offset == 0 and self.size == NONE and self.subresource == NONE


class Binding(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """What one slot of pipeline state holds. With no objects and no text, that is its default."""

    slot: str
    objects: tuple[AnyObject, ...] = ()
    text: str = ""


class Packet(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """A command inside `WriteBundle`: rows of `Calls.forms` and `Calls.strings`, as in a row of `Calls`."""

    form: int
    label: int = NONE
    extra: int = NONE


class Form(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True, tag=True, tag_field="$"):
    """Subclasses declare one call each. A field's name is its key in a call log and in a capture."""

    NAMES: ClassVar[tuple[str, ...]] = ()
    """The Direct3D methods of this form. The first is the default `spelling`."""
    ALIASES: ClassVar[tuple[str, ...]] = ()
    """Other ways to write the first name."""
    ON: ClassVar[tuple[Kind | None, ...]] = (None,)
    """What it may be called on; None is the device or the thread. An uncreated receiver is of the first kind."""
    TRAITS: ClassVar[Trait] = Trait.NONE

    spelling: str = ""
    """The method's name, if it is not the first of NAMES."""

    @property
    def call(self) -> str:
        return self.spelling or self.NAMES[0]

    @property
    def title(self) -> str:
        """What a bar or a row shows for it."""
        return self.call

    @property
    def traits(self) -> Trait:
        return self.TRAITS

    def bindings(self) -> tuple[Binding, ...]:
        """The pipeline state that it sets."""
        return ()

    def named(self) -> list[int]:
        """The existing objects that its arguments name."""
        return _objects(self, creates=False)

    def created(self) -> list[int]:
        return _objects(self, creates=True)


@dataclass(frozen=True)
class Argument:
    """One field of a form, a part or a binding, as readers and writers see it."""

    name: str
    type: Any
    """The type of one item, without `Annotated`."""
    ref: Ref | None
    many: bool
    """Whether it is a tuple of such items."""
    required: bool
    default: Any


@cache
def arguments_of(declared: type[msgspec.Struct]) -> tuple[Argument, ...]:
    hints = get_type_hints(declared, include_extras=True)
    found = []
    for field in msgspec.structs.fields(declared):
        if field.name == "spelling":
            continue
        item = hints[field.name]
        many = get_origin(item) is tuple
        if many:
            item = get_args(item)[0]
        item, ref = get_args(item) if get_origin(item) is Annotated else (item, None)
        found.append(Argument(field.name, item, ref, many, field.required, field.default))
    return tuple(found)


@cache
def _object_arguments(declared: type[msgspec.Struct], creates: bool) -> tuple[Argument, ...]:
    return tuple(
        argument
        for argument in arguments_of(declared)
        if (argument.ref.creates == creates if argument.ref else not creates and argument.type in (Part, Binding))
    )


_RESOURCE = attrgetter("resource")


def _objects(value: msgspec.Struct, creates: bool) -> list[int]:
    found: list[int] = []
    for argument in _object_arguments(type(value), creates):
        field = getattr(value, argument.name)
        if not argument.many and argument.type not in (Part, Binding):
            if field != NONE:
                found.append(field)
        elif argument.type is Part:
            found += map(_RESOURCE, field) if argument.many else (field.resource,)
        elif argument.type is Binding:
            found += [obj for item in (field if argument.many else (field,)) for obj in item.objects if obj != NONE]
        else:
            found += [obj for obj in field if obj != NONE]
    return found
