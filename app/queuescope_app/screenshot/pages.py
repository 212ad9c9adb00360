"""Laying out a picture of the timeline, the tree or the wait cycle."""

import math
from collections.abc import Iterator
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.debug import describe
from queuescope.debug.session import Session
from queuescope.errors import OutputError
from queuescope_app.screenshot import captions
from queuescope_app.screenshot.blocks import MARGIN, Block, Page, gap, page_of, paragraph, total
from queuescope_app.screenshot.fitting import fitted, full_height
from queuescope_app.screenshot.request import DEFAULT_WIDTH, MAX_SIDE, Picture
from queuescope_app.theme import THEMES, Theme
from queuescope_app.timeline import shapes
from queuescope_app.timeline.cycle_diagram import CycleDiagram
from queuescope_app.timeline.index import index_of
from queuescope_app.timeline.legend import Key, legend_height, paint_legend
from queuescope_app.timeline.observing import scene_of
from queuescope_app.timeline.painter import paint_timeline
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.scene import Note, Scene
from queuescope_app.timeline.story import Story, story_of
from queuescope_app.timeline.text import face
from queuescope_app.tree.picture import paint_tree

_TALLEST_LANES = 1100
"""Unless a height is asked for."""
_TREE_HEIGHT = 560
_LEAST_TREE_HEIGHT = 120
_LEAST_WIDTH = 600
_MOST_LINES = 4
_ATTEMPTS = ((1, 4), (1, 1), (1.25, 4), (1.5, 4), (2, 4), (3, 4), (4, 1))
"""By how much to shrink the page, and how many lines each caption may have."""


def session_page(session: Session, picture: Picture) -> Page:
    """A picture that is too small for its content gets fewer words, and then is laid out larger and shrunk."""
    layout = _LAYOUTS[picture.subject]
    title, theme, needed = captions.title_of(session), THEMES[picture.theme], 0
    for shrink, lines in (*_enlargements(session, picture), *_ATTEMPTS):
        width, height = round(picture.width * shrink), picture.height and round(picture.height * shrink)
        if _LEAST_WIDTH <= width <= MAX_SIDE and (height or 0) <= MAX_SIDE:
            page = page_of(layout(session, replace(picture, width=width, height=height), lines), width, title, theme)
            if height in (None, page.height):
                return page.shrunk(shrink, picture.width, picture.height or math.ceil(page.height / shrink))
            needed = math.ceil(page.height / shrink)
    raise OutputError(f"this picture does not fit in {picture.width}x{picture.height}: it needs a height of {needed}")


def _enlargements(session: Session, picture: Picture) -> Iterator[tuple[float, int]]:
    """A finding has few lanes, and would be a strip of small print at the top of a large picture."""
    if picture.height and picture.subject != "tree" and session.finding != NONE:
        for times in (8, 6, 4, 3, 2, 1.5, 1.25):
            width = round(picture.width / times)
            if width >= DEFAULT_WIDTH:
                natural = _LAYOUTS[picture.subject](session, replace(picture, width=width, height=None), _MOST_LINES)
                if (total(natural) + 2 * MARGIN) * times <= picture.height:
                    yield 1 / times, _MOST_LINES


def _timeline_blocks(session: Session, picture: Picture, lines: int) -> list[Block]:
    """`lines` is how many each caption may have."""
    theme, width = THEMES[picture.theme], picture.width - 2 * MARGIN
    story = story_of(session.capture, session.occurrence)
    scene = _scene(session, picture, story)
    above, key = captions.headline(session, theme, width, lines + 2), _key(scene, story, width, lines)
    if lines > 1 and session.finding != NONE:
        key += captions.advice(session, theme, width, lines)
    # The legend and the footer depend on which lanes fit, and the reverse. A few rounds settle it.
    below, shown, legend = key, scene, 0
    for attempt in range(3):
        room = _TALLEST_LANES if picture.height is None else _room(picture, *above, *below) - legend
        before, shown = (
            shown,
            fitted(scene, width, room - 1, grow=picture.height is not None, favoured=picture.on_screen),
        )
        if attempt and shown == before:
            break
        legend = legend_height(_keys_of(shown, width), width) + 6
        below = [*key, *captions.footer(session, theme, width, lines, shown)]
    height = max(full_height(shown, width) + 1, _room(picture, *above, *below) - legend)
    return [*above, _timeline(shown, height, legend), *below]


def _tree_blocks(session: Session, picture: Picture, lines: int) -> list[Block]:
    def paint(painter: QPainter, box: QRectF) -> None:
        with shapes.saved(painter, clip=box):
            paint_tree(painter, box.toRect(), session, THEMES[picture.theme])

    # The rows in view need not include the finding's other end, nor the heading of their thread or queue.
    notes = story_of(session.capture, session.occurrence).notes if lines > 1 else ()
    width, theme = picture.width - 2 * MARGIN, THEMES[picture.theme]
    parts = [paragraph(note.detail, face(12), theme.text, width, lines) for note in notes]
    body = Block(_LEAST_TREE_HEIGHT if picture.height else _TREE_HEIGHT, paint)
    return _captioned(session, picture, lines, body, gap(4), *parts)


def _cycle_blocks(session: Session, picture: Picture, lines: int) -> list[Block]:
    story = story_of(session.capture, session.occurrence)
    if not story.hops:
        raise OutputError("there is no wait cycle to draw: the selected finding is not a hang")
    diagram = _cycle(session.capture, story, THEMES[picture.theme], picture.width - 2 * MARGIN)
    return _captioned(session, picture, lines, diagram)


def _captioned(session: Session, picture: Picture, lines: int, body: Block, *after: Block) -> list[Block]:
    theme, width = THEMES[picture.theme], picture.width - 2 * MARGIN
    above = captions.headline(session, theme, width, lines + 2)
    below = [*after, *captions.footer(session, theme, width, lines)]
    return [*above, replace(body, height=max(body.height, _room(picture, *above, *below))), *below]


def _room(picture: Picture, *others: Block) -> int:
    return (picture.height or 0) - 2 * MARGIN - total(others)


def _scene(session: Session, picture: Picture, story: Story) -> Scene:
    capture = session.capture
    scene = scene_of(session, index_of(capture), THEMES[picture.theme], story)
    callouts = [Note(mark.event, mark.note or describe.event_name(capture, mark.event)) for mark in picture.callouts]
    hidden = scene.hidden - {scene.index.place(note.event).lane for note in callouts}
    # In a picture of one finding, the badges of the others would be unexplained numbers.
    return replace(
        scene, notes=(*scene.notes, *callouts), hidden=hidden, badges=session.finding == NONE, breakpoints=()
    )


def _key(scene: Scene, story: Story, width: float, lines: int) -> list[Block]:
    if story.hops:
        return [gap(8), _cycle(scene.capture, story, scene.theme, width)]
    if story.notes:
        return [gap(8), *captions.numbered_notes(story.notes, scene.theme, width, lines)]
    return [gap(6), *captions.visible_findings(scene, width, min(lines, 2))] if scene.capture.findings else []


def _cycle(capture: Capture, story: Story, theme: Theme, width: float) -> Block:
    diagram = CycleDiagram(capture, story)
    return Block(diagram.height(width), lambda painter, box: diagram.paint(painter, box, theme))


def _keys_of(scene: Scene, width: float) -> set[Key]:
    """What the legend will have to explain, found by painting into nothing."""
    plan = Plan(scene, QRectF(0, 0, width, full_height(scene, width)))
    nothing = QImage(1, 1, QImage.Format.Format_RGB32)
    with QPainter(nothing) as painter:
        paint_timeline(painter, plan)
    return plan.keys | {Key.MERGED}  # Whether bars merge depends on the device.


def _timeline(scene: Scene, height: int, legend: int) -> Block:
    def paint(painter: QPainter, box: QRectF) -> None:
        plan = Plan(scene, QRectF(box.left(), box.top(), box.width(), height - 1))
        paint_timeline(painter, plan)
        shapes.outline(painter, plan.box, scene.theme.border, 1)
        paint_legend(painter, box.adjusted(0, height + 6, 0, 0), scene.theme, plan.keys)

    return Block(height + legend, paint)


_LAYOUTS = {"timeline": _timeline_blocks, "tree": _tree_blocks, "cycle": _cycle_blocks}
