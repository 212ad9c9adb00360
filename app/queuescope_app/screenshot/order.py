"""A picture as the window asks for it: all that it shows at that moment, as data for another process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from PySide6.QtWidgets import QWidget

from queuescope.debug.pose import Pose
from queuescope.debug.session import Session
from queuescope.debug.tree.model import Folding
from queuescope.errors import OutputError
from queuescope_app.screenshot.request import Picture
from queuescope_app.screenshot.window_shot import WindowShot
from queuescope_app.tree.picture import tree_on_screen

Framing = Callable[[Session], Session]


@dataclass(frozen=True)
class Order:
    picture: Picture
    pose: Pose
    framing: Framing | None
    """From the window's session to the one to show, if that is another."""
    anonymize: bool
    folding: Folding | None
    shot: WindowShot | None

    @classmethod
    def of(
        cls,
        session: Session,
        picture: Picture,
        window: QWidget,
        framing: Framing | None = None,
        *,
        anonymize: bool = False,
    ) -> Self:
        if anonymize and picture.subject == "window":
            raise OutputError("names cannot be replaced in a picture of the whole window")
        tree = tree_on_screen(session) if picture.subject == "tree" else None
        shot = WindowShot.of(window) if picture.subject == "window" else None
        return cls(picture, Pose.of(session), framing, anonymize, None if tree is None else tree.folding(), shot)
