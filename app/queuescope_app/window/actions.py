"""The table of commands as Qt actions, menus and keys."""

from collections.abc import Iterable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from queuescope_app import theme
from queuescope_app.qt import tooltip
from queuescope_app.window.command import Command, Menu
from queuescope_app.window.icons import icon

W = TypeVar("W", bound=QMainWindow)


class Actions(Generic[W]):
    """`changed_keys` is the user's own keys by command, and is kept up to date."""

    def __init__(self, window: W, menus: Iterable[Menu[W]], changed_keys: dict[str, list[str]]) -> None:
        self._window = window
        self._changed_keys = changed_keys
        self._actions: dict[str, QAction] = {}
        self.commands: dict[str, Command[W]] = {}
        self.places: dict[str, str] = {}
        """Per command, the title of the top-level menu that holds it."""
        self.menus: dict[str, QMenu] = {}
        for menu in menus:
            self._fill(window.menuBar().addMenu(menu.text), menu, menu.title)
        self._apply_keys()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def keys(self, name: str) -> list[str]:
        return self._changed_keys.get(name, list(self.commands[name].keys))

    def keys_text(self, name: str) -> str:
        """As this platform writes them."""
        return "  or  ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in self[name].shortcuts())

    def rebind(self, name: str, keys: list[str]) -> list[str]:
        """Give a command these keys. Returns the commands that lose one of them."""
        taken = [QKeySequence(key) for key in keys]
        losers = [
            other for other in self.commands if other != name and any(k in taken for k in self[other].shortcuts())
        ]
        for other in losers:
            self._changed_keys[other] = [key for key in self.keys(other) if QKeySequence(key) not in taken]
        self._changed_keys[name] = keys
        self._apply_keys()
        return losers

    def reset_keys(self) -> None:
        self._changed_keys.clear()
        self._apply_keys()

    def refresh(self) -> None:
        """Enable and tick each action as its command says."""
        answers = {test: test(self._window) for test in {command.enabled for command in self.commands.values()}}
        for name, command in self.commands.items():
            action = self[name]
            action.setEnabled(answers[command.enabled])
            if command.checked:
                action.setChecked(action.isEnabled() and command.checked(self._window))

    def draw_icons(self) -> None:
        for name, command in self.commands.items():
            if command.icon:
                self[name].setIcon(icon(command.icon, theme.current().accent if "debug-" in command.icon else None))

    def _fill(self, target: QMenu, menu: Menu[W], place: str) -> None:
        self.menus[menu.title] = target
        choices = QActionGroup(target) if menu.choice else None
        for entry in menu.entries:
            if entry is None:
                target.addSeparator()
            elif isinstance(entry, Menu):
                self._fill(target.addMenu(entry.text), entry, place)
            else:
                action = QAction(entry.text, self._window, checkable=entry.checked is not None)
                action.setObjectName(entry.name)
                action.setMenuRole(QAction.MenuRole.NoRole)
                action.setIconVisibleInMenu(entry.checked is None)
                action.triggered.connect(partial(self._run, entry))
                if choices:
                    choices.addAction(action)
                target.addAction(action)
                self._window.addAction(action)
                self._actions[entry.name], self.commands[entry.name], self.places[entry.name] = action, entry, place

    def _run(self, command: Command[W], checked: bool = False) -> None:
        if command.enabled(self._window):
            command.run(self._window)
        self.refresh()

    def _apply_keys(self) -> None:
        for name, command in self.commands.items():
            self[name].setShortcuts([QKeySequence(key) for key in self.keys(name)])
            keys = self.keys_text(name)
            self[name].setToolTip(tooltip(f"{command.title} ({keys})" if keys else command.title))
