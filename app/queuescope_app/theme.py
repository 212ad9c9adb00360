"""The light and dark themes, and which of them is in use."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from queuescope.capture.enums import LaneKind
from queuescope.capture.meta import Severity
from queuescope.notifier import Notifier

Choice = Literal["system", "light", "dark"]

# The Okabe-Ito colours, which colour-blind people can tell apart. They mean the same in both themes.
_LANES = {
    LaneKind.THREAD: "#0072B2",
    LaneKind.DIRECT: "#56B4E9",
    LaneKind.COMPUTE: "#E69F00",
    LaneKind.COPY: "#CC79A7",
}
_SEVERITIES: dict[Severity, str] = {"error": "#D55E00", "warning": "#F0E442", "hint": "#BBBBBB"}


@dataclass(frozen=True, eq=False)
class Theme:
    name: str
    dark: bool
    background: QColor
    """Behind lanes, trees and text."""
    alternate: QColor
    """Every other row or frame."""
    surface: QColor
    """Window chrome, headers and the ruler."""
    border: QColor
    text: QColor
    muted: QColor
    """Secondary text."""
    accent: QColor
    """Links, the playhead and the focus."""
    selection: QColor
    """Behind a selected row. `text` stays legible on it."""
    changed: QColor
    """Behind a value that the last step changed."""
    error_text: QColor
    warning_text: QColor

    @property
    def hold(self) -> QColor:
        return QColor("#999999")

    @property
    def signal(self) -> QColor:
        return QColor("#009E73")

    def lane(self, kind: LaneKind) -> QColor:
        return QColor(_LANES[kind])

    def severity(self, severity: Severity) -> QColor:
        """The fill of a badge or an icon."""
        return QColor(_SEVERITIES[severity])

    def severity_text(self, severity: Severity) -> QColor:
        """The same meaning, for text and thin lines on `background`."""
        return {"error": self.error_text, "warning": self.warning_text, "hint": self.muted}[severity]

    def palette(self) -> QPalette:
        role = QPalette.ColorRole
        palette = QPalette(self.surface, self.surface)
        for colour, roles in (
            (self.background, (role.Base, role.ToolTipBase)),
            (self.alternate, (role.AlternateBase,)),
            (self.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText)),
            (self.muted, (role.PlaceholderText,)),
            (self.border, (role.Mid,)),
            (self.selection, (role.Highlight,)),
            (self.accent, (role.Link, role.LinkVisited, role.Accent)),
        ):
            for each in roles:
                palette.setColor(each, colour)
        for each in (role.Text, role.WindowText, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, mix(self.surface, self.text, 0.4))
        return palette


def mix(base: QColor, other: QColor, amount: float) -> QColor:
    """`base`, moved that share of the way to `other`."""
    pairs = ((base.red(), other.red()), (base.green(), other.green()), (base.blue(), other.blue()))
    red, green, blue = (round(a + (b - a) * amount) for a, b in pairs)
    return QColor(red, green, blue)


def translucent(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def ink_on(fill: QColor) -> QColor:
    """Black or white, whichever has more contrast with `fill`."""
    luminance = 0.2126 * fill.redF() ** 2.2 + 0.7152 * fill.greenF() ** 2.2 + 0.0722 * fill.blueF() ** 2.2
    return QColor("#000000" if luminance > 0.179 else "#FFFFFF")


LIGHT = Theme(
    name="light",
    dark=False,
    background=QColor("#FFFFFF"),
    alternate=QColor("#F4F6F8"),
    surface=QColor("#EDEFF2"),
    border=QColor("#C9CDD3"),
    text=QColor("#1B1D21"),
    muted=QColor("#5A6069"),
    accent=QColor("#005FB8"),
    selection=QColor("#C4DFF7"),
    changed=QColor("#FFF2B3"),
    error_text=QColor("#B34700"),
    warning_text=QColor("#7A6A00"),
)
DARK = Theme(
    name="dark",
    dark=True,
    background=QColor("#1E1E1E"),
    alternate=QColor("#262729"),
    surface=QColor("#2C2D30"),
    border=QColor("#46484D"),
    text=QColor("#E8E9EB"),
    muted=QColor("#A3A7AE"),
    accent=QColor("#6CB8FF"),
    selection=QColor("#264F78"),
    changed=QColor("#574C12"),
    error_text=QColor("#FF8A3D"),
    warning_text=QColor("#F0E442"),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}

changed = Notifier()
"""Emitted after `current()` has become the other theme."""

_choice: Choice = "system"
_current = LIGHT


def current() -> Theme:
    return _current


def chosen() -> Choice:
    return _choice


def choose(choice: Choice) -> None:
    """Use this theme throughout the application, or follow the system's."""
    global _choice
    _choice = choice
    scheme = {"system": Qt.ColorScheme.Unknown, "light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}[choice]
    QGuiApplication.styleHints().setColorScheme(scheme)  # The title bar and native dialogs follow this.
    refresh()


def refresh() -> None:
    """Apply the choice, after it or the system's scheme has changed."""
    global _current
    system = DARK if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    before, _current = _current, THEMES.get(_choice, system)
    palette = _current.palette()
    QApplication.setPalette(palette)
    menus = QPalette(palette)
    menus.setColor(QPalette.ColorRole.Base, mix(_current.background, _current.border, 0.6 if _current.dark else 0))
    _set_for("QMenu", menus)  # Or a dark menu would not stand out from the view under it.
    palette.setColor(QPalette.ColorRole.Window, _current.muted if _current.dark else _current.surface)
    _set_for("QListWidget", palette)  # Fusion outlines a box to tick in a darker shade of this,
    palette.setColor(QPalette.ColorRole.Highlight, _current.accent)  # or of this when it has the focus.
    _set_for("QCheckBox", palette)
    if _current is not before:
        changed.emit()


def _set_for(widget_class: str, palette: QPalette) -> None:
    QApplication.setPalette(palette, widget_class)  # type: ignore[arg-type]  # PySide's stubs ask for bytes.
