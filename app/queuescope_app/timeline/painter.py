"""The timeline's one painter, for the screen, PNG, SVG and PDF."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from queuescope_app.timeline import marks, shapes
from queuescope_app.timeline.arrows import paint_selected_arrows, sparse_arrows
from queuescope_app.timeline.badges import paint_badges
from queuescope_app.timeline.ground import LiveGround, paint_ground
from queuescope_app.timeline.notes import paint_notes
from queuescope_app.timeline.plan import Plan
from queuescope_app.timeline.ruler import paint_ruler
from queuescope_app.timeline.text import face


def paint_timeline(painter: QPainter, plan: Plan, live: LiveGround | None = None) -> None:
    """Paint the plan's box, and record in the plan what went where. A timeline that can be operated has a `live`."""
    arrows = sparse_arrows(plan)
    (live.paint if live else paint_ground)(painter, plan, arrows)
    if not len(plan.layout.lanes):
        reason = "Every lane is hidden. Right-click to show them." if plan.scene.hidden else "There are no calls."
        face(12).draw(painter, plan.lanes, reason, plan.scene.theme.muted, 0.5)
    with shapes.saved(painter, clip=plan.box):
        paint_ruler(painter, plan)
    with shapes.saved(painter, clip=plan.lanes):
        marks.paint_future(painter, plan)
    with shapes.saved(painter, clip=plan.lanes, smooth=True):
        for line, colour in arrows:
            shapes.arrow_head(painter, line, colour, 6)
        paint_selected_arrows(painter, plan)
    with shapes.saved(painter, clip=QRectF(plan.ruler.topLeft(), plan.lanes.bottomRight()), smooth=True):
        marks.paint_range(painter, plan)
        marks.paint_playhead(painter, plan)
        if plan.badges.height():
            paint_badges(painter, plan)
        marks.paint_chain(painter, plan)
        paint_notes(painter, plan)
        marks.paint_selection(painter, plan)
        marks.paint_flags(painter, plan)
