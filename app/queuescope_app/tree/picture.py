"""The tree in an exported picture."""

from weakref import WeakKeyDictionary, ref

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter

from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.model import Arrangement, EventTree
from queuescope.debug.tree.recording import ByRecording
from queuescope_app.theme import Theme
from queuescope_app.tree.painter import ROW_HEIGHT, RowPainter

_on_screen: WeakKeyDictionary[Session, ref[EventTree]] = WeakKeyDictionary()


def picture_from(tree: EventTree) -> None:
    """Have pictures of this tree's session show it as the user has folded it."""
    _on_screen[tree.session] = ref(tree)


def tree_on_screen(session: Session) -> EventTree | None:
    return _on_screen[session]() if session in _on_screen else None


def paint_tree(painter: QPainter, rect: QRect, session: Session, theme: Theme) -> None:
    """The header, and as many rows around the selection as fit."""
    tree = tree_on_screen(session)
    if tree is None:
        on_cpu = session.selected != NONE and session.capture.node_of(session.selected) == NONE
        tree = EventTree(session, Arrangement(ByRecording if on_cpu else ByExecution, session.capture))
    rows = RowPainter(tree, theme)
    room = rect.height() // ROW_HEIGHT - 1
    first = max(min(tree.cursor_row - room // 2, len(tree) - room), 0)
    painter.fillRect(rect, theme.background)
    box = QRectF(rect.left(), rect.top(), rect.width(), ROW_HEIGHT)
    rows.paint_header(painter, box)
    for row in range(first, min(first + room, len(tree))):
        box.translate(0, ROW_HEIGHT)
        rows.paint_row(painter, box, tree[row], tree.marks(row))
