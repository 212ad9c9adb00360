"""The parts of a page. All text in them is plain, whoever wrote it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["strong", "muted", "code", "source", "marked", "error", "warning", "hint"]
LinkKind = Literal["event", "object", "occurrence", "frame"]

MOST_ROWS = 24
"""Of a table with a row for each lane or fence."""


@dataclass(frozen=True)
class Link:
    text: str
    kind: LinkKind
    target: int


@dataclass(frozen=True)
class Styled:
    text: str
    tone: Tone


Text = str | Link | Styled | Sequence["Text"]


@dataclass(frozen=True)
class Heading:
    text: Text


@dataclass(frozen=True)
class Paragraph:
    text: Text


@dataclass(frozen=True)
class Row:
    cells: Sequence[Text]
    mark: Literal["", "changed", "current", "future"] = ""


@dataclass(frozen=True)
class Table:
    """Without `columns`, each row is a fact: its first cell names it."""

    rows: Sequence[Row]
    columns: Sequence[str] = ()
    unbroken: int = 0
    """How many columns, from the left, are never wrapped."""


@dataclass(frozen=True)
class Manual:
    """Markdown from the product's own manual. It comes last on a page."""

    text: str


Block = Heading | Paragraph | Table | Manual
Page = list[Block]


def facts(*pairs: tuple[str, Text]) -> Table:
    """Those with nothing to say are left out."""
    return Table([Row((name, value)) for name, value in pairs if value])


def joined(parts: Iterable[Text], separator: Text = ", ") -> list[Text]:
    return [each for part in parts for each in (separator, part)][1:]


def note(text: Text) -> Paragraph:
    """An aside, or what to do about an empty page."""
    return Paragraph(Styled(text, "muted") if isinstance(text, str) else text)


def plain(text: Text) -> str:
    if isinstance(text, Link | Styled):
        return text.text
    return text if isinstance(text, str) else "".join(map(plain, text))


def page_text(page: Page) -> str:
    lines = []
    for block in page:
        if isinstance(block, Table):
            rows = [block.columns] * bool(block.columns) + [row.cells for row in block.rows]
            lines += ["  ".join(map(plain, cells)).rstrip() for cells in rows]
        else:
            lines.append(plain(block.text))
    return "\n".join(lines)
