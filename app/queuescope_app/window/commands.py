"""Everything that the window can do. The menus, toolbar, keys, palette and shortcut sheet are all made from this."""

from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.debug.tree.execution import ByExecution
from queuescope.debug.tree.recording import ByRecording
from queuescope_app.analysis.repair_bar import bar_of
from queuescope_app.panels.catalogue import PANELS
from queuescope_app.window import prompts, sharing
from queuescope_app.window.command import Command, Menu, title_of
from queuescope_app.window.exports import EXPORTS
from queuescope_app.window.workspace import TREE

if TYPE_CHECKING:
    from queuescope_app.theme import Choice
    from queuescope_app.window.main_window import MainWindow

Run = Callable[["MainWindow"], object]
Test = Callable[["MainWindow"], bool]


def _always(w: "MainWindow") -> bool:
    return True


def _open(w: "MainWindow") -> bool:
    return w.tabs.count() > 0


def _several(w: "MainWindow") -> bool:
    return w.tabs.count() > 1


def _shown(w: "MainWindow") -> bool:
    return _open(w) and w.document.workspace is not None


def _ready(w: "MainWindow") -> bool:
    return _open(w) and w.document.ready


def _idle(w: "MainWindow") -> bool:
    return _ready(w) and w.document.opened is not None and not w.document.loading and not w.document.writing


def _selected(w: "MainWindow") -> bool:
    return _ready(w) and w.session.selected != NONE


def _findings(w: "MainWindow") -> bool:
    return _ready(w) and bool(w.session.capture.findings)


def _at_finding(w: "MainWindow") -> bool:
    return _idle(w) and w.session.finding != NONE


def _repeated(w: "MainWindow") -> bool:
    return _ready(w) and w.session.finding != NONE and w.session.capture.findings[w.session.finding].count > 1


def _bookmarks(count: int) -> Test:
    return lambda w: _ready(w) and len(w.session.bookmarks) >= count


def _tree(w: "MainWindow") -> bool:
    return _ready(w) and w.workspace.tree.view is not None


def _explore(w: "MainWindow") -> None:
    from queuescope_app.analysis.exploring import explore_schedules

    explore_schedules(w)


def _compare(w: "MainWindow") -> None:
    from queuescope_app.analysis.comparing import compare_with

    compare_with(w)


def _do(
    name: str, text: str, run: Run, *keys: str, when: Test = _ready, icon: str = "", checked: Test | None = None
) -> "Command[MainWindow]":
    return Command(name, text, run, when, keys, icon, checked)


def _move(
    name: str,
    text: str,
    move: Callable[[Session], bool],
    nothing: str,
    *keys: str,
    when: Test = _ready,
    icon: str = "",
) -> "Command[MainWindow]":
    """One of the session's moves, with what to say if there is nowhere to go."""

    def run(w: "MainWindow") -> None:
        def in_vain() -> None:
            if not session.stop_reason:
                w.say(nothing)

        session = w.session
        w.workspace.searcher.move(title_of(text), move, in_vain)

    return _do(name, text, run, *keys, when=_now_or_soon(when), icon=icon)


def _here(
    name: str, text: str, run: Run, *keys: str, when: Test = _ready, icon: str = "", checked: Test | None = None
) -> "Command[MainWindow]":
    """It acts on the place that the moves before it lead to, if it can there and their tab is still on show."""

    def queue(w: "MainWindow") -> None:
        workspace = w.workspace
        workspace.searcher.after_moves(title_of(text), lambda: workspace.isVisible() and when(w) and run(w))

    return Command(name, text, queue, _now_or_soon(when), keys, icon, checked)


@cache
def _now_or_soon(when: Test) -> Test:
    return lambda w: when(w) or (_ready(w) and w.workspace.searcher.busy)


def _instead(go: Callable[[Session], None]) -> Run:
    """Of any move that is under way."""

    def run(w: "MainWindow") -> None:
        w.workspace.searcher.give_up_moves()
        go(w.session)

    return run


def _save(w: "MainWindow") -> None:
    document = w.document
    w.workspace.searcher.after_keys("Save", lambda: w.save(document))


def _toggle_breakpoint(w: "MainWindow") -> None:
    w.session.breakpoints.toggle_event(w.session.selected)


def _back(move: Callable[[Session, bool], bool]) -> Callable[[Session], bool]:
    return lambda session: move(session, True)


def _preference(name: str, text: str, *keys: str) -> "Command[MainWindow]":
    def toggle(w: "MainWindow") -> None:
        setattr(w.preferences, name, not getattr(w.preferences, name))
        w.apply_preferences()

    return _do(name, text, toggle, *keys, when=_always, checked=lambda w: bool(getattr(w.preferences, name)))


def _toggle_following(w: "MainWindow") -> None:
    w.session.follow_selection = not w.session.follow_selection


def _theme(choice: "Choice", text: str) -> "Command[MainWindow]":
    def choose(w: "MainWindow") -> None:
        w.preferences.theme = choice
        w.apply_preferences()

    return _do(f"theme_{choice}", text, choose, when=_always, checked=lambda w: w.preferences.theme == choice)


def _dock(key: str, title: str, *keys: str) -> "Command[MainWindow]":
    return _do(f"panel_{key}", f"{title} panel", lambda w: w.workspace.go_to(key), *filter(None, keys))


def _bookmark(number: int) -> "Command[MainWindow]":
    def go(w: "MainWindow") -> None:
        w.session.select(w.session.bookmarks[number - 1].event)

    return _do(f"bookmark_{number}", f"Go to bookmark {number}", go, f"Ctrl+{number % 10}", when=_bookmarks(number))


def _deselect(w: "MainWindow") -> None:
    if w.workspace.searcher.busy:
        w.workspace.searcher.cancel()
    elif w.session.view.marked:
        w.session.view.unmark()
    else:
        w.session.deselect()


def _step_selected_lane(w: "MainWindow") -> None:
    session = w.session
    session.set_lane(session.capture.lane_of(session.selected) if session.lane == NONE else NONE)


_FIRST, _LAST = "This is the first step", "This is the last step"

# fmt: off
MENUS: "tuple[Menu[MainWindow], ...]" = (
    Menu("&File", (
        _do("open", "&Open…", lambda w: w.browse(), "Ctrl+O", when=_always, icon="folder-opened"),
        Menu("Open &recent", ()),
        Menu("Open e&xample", ()),
        _do("reload", "Re&load", lambda w: w.document.load(), "Ctrl+R", when=_idle, icon="refresh"),
        _preference("reload_on_change", "Reload when the &file changes"),
        None,
        _do("save", "&Save", _save, "Ctrl+S", when=_idle, icon="save"),
        _do("save_as", "Save &as…", lambda w: w.save_as(w.document), "Ctrl+Shift+S", when=_idle, icon="save-as"),
        None,
        _here("export_image", "Export &image…", sharing.export_image, "F12", icon="device-camera"),
        _here("copy_image", "Cop&y image", sharing.copy_image, "Ctrl+Shift+C", icon="copy"),
        Menu("&Export", tuple(
            _do(f"export_{name}", export.text, partial(sharing.export_file, name), *export.keys, when=_idle)
            for name, export in EXPORTS.items()
        )),
        None,
        _do("close", "&Close", lambda w: w.close_document(w.document), "Ctrl+W", "Ctrl+F4", when=_open),
        _do("quit", "&Quit", lambda w: w.close(), "Ctrl+Q", when=_always),
    )),
    Menu("&View", (
        _do("zoom_in", "Zoom &in", lambda w: w.workspace.timeline.zoom_in(), "W", when=_shown, icon="zoom-in"),
        _do("zoom_out", "Zoom &out", lambda w: w.workspace.timeline.zoom_out(), "S", when=_shown, icon="zoom-out"),
        _do("pan_left", "Pan &left", lambda w: w.workspace.timeline.pan_left(), "A", when=_shown),
        _do("pan_right", "Pan &right", lambda w: w.workspace.timeline.pan_right(), "D", when=_shown),
        _here("centre", "&Centre the selection, then fit it", lambda w: w.workspace.timeline.centre(), "F"),
        _do("fit", "&Whole capture", lambda w: w.workspace.timeline.fit(), "H", when=_shown, icon="screen-full"),
        _here("measure", "&Measure the selection", lambda w: w.workspace.timeline.mark_selection(), "M",
            when=_selected),
        _do("all_lanes", "Show all la&nes", lambda w: w.workspace.timeline.show_all_lanes(), when=_shown),
        _preference("wheel_zooms", "Wheel &zooms without Ctrl"),
        None,
        _do("by_execution", "Tree by &execution", lambda w: w.workspace.tree.arrange(ByExecution), "Ctrl+E",
            checked=lambda w: w.workspace.tree.kind is ByExecution),
        _do("by_recording", "Tree by recor&ding", lambda w: w.workspace.tree.arrange(ByRecording), "Ctrl+Shift+E",
            checked=lambda w: w.workspace.tree.kind is ByRecording),
        _preference("show_state", "Show calls that only set &state", "Ctrl+H"),
        _do("expand_all", "Expand &all", lambda w: w.workspace.tree.fold_all(True), "Ctrl+]", when=_tree,
            icon="expand-all"),
        _do("collapse_all", "Colla&pse all", lambda w: w.workspace.tree.fold_all(False), "Ctrl+[", when=_tree,
            icon="collapse-all"),
        None,
        Menu("&Theme", (_theme("system", "&System theme"), _theme("light", "&Light theme"),
                        _theme("dark", "&Dark theme")), choice=True),
    )),
    Menu("&Go", (
        _here("back", "&Back", lambda w: w.session.back(), "Alt+Left", icon="arrow-left",
            when=lambda w: _ready(w) and w.session.can_go_back),
        _here("forward", "F&orward", lambda w: w.session.forward(), "Alt+Right", icon="arrow-right",
            when=lambda w: _ready(w) and w.session.can_go_forward),
        None,
        _do("find", "&Find", lambda w: w.toolbar.find_field.begin(), "Ctrl+F", icon="search"),
        _do("find_next", "Find &next", lambda w: w.find_next(), "F3"),
        _do("find_previous", "Find &previous", lambda w: w.find_next(backwards=True), "Shift+F3"),
        _do("filter", "Fi&lter", lambda w: w.workspace.begin_filter(), "Ctrl+Shift+F", icon="filter"),
        _do("go_to", "&Go to event…", lambda w: prompts.ask_event(w, w.session), "Ctrl+G"),
        _do("deselect", "&Deselect", _deselect, "Esc"),
        None,
        _here("next_finding", "Next f&inding", lambda w: w.session.next_finding(), "F8", when=_findings,
            icon="arrow-down"),
        _here("previous_finding", "Previous finding", lambda w: w.session.next_finding(True), "Shift+F8",
            when=_findings, icon="arrow-up"),
        _here("next_occurrence", "Next time that it happened", lambda w: w.session.next_occurrence(), "Ctrl+F8",
            when=_repeated),
        _here("previous_occurrence", "Previous time that it happened", lambda w: w.session.next_occurrence(True),
            "Ctrl+Shift+F8", when=_repeated),
        None,
        _move("next_action", "Next &action", Session.next_action, "There is no later action", "Ctrl+Right"),
        _move("previous_action", "Previous action", _back(Session.next_action),
            "There is no earlier action", "Ctrl+Left"),
        _move("next_in_lane", "Next in lan&e", Session.next_in_lane, "Nothing follows in this lane", ".",
            when=_selected),
        _move("previous_in_lane", "Previous in lane", _back(Session.next_in_lane),
            "Nothing comes before in this lane", ",", when=_selected),
        _move("follow_arrow", "Follow a&rrow forward", Session.follow_arrow, "No arrow starts here", "]",
            when=_selected),
        _move("follow_arrow_back", "Follow arrow back", _back(Session.follow_arrow), "No arrow ends here",
            "[", when=_selected),
        None,
        _here("bookmark", "Toggle book&mark", lambda w: w.toggle_bookmark(), "Ctrl+B",
            when=_selected, icon="bookmark"),
        _do("note", "Edit no&te…", lambda w: prompts.ask_note(w, w.session, w.workspace.searcher), "Ctrl+Shift+B",
            when=_now_or_soon(_selected), icon="note"),
        Menu("Boo&kmarks", (
            _here("next_bookmark", "&Next bookmark", lambda w: w.session.next_bookmark(), "Ctrl+.", when=_bookmarks(1)),
            _here("previous_bookmark", "&Previous bookmark", lambda w: w.session.next_bookmark(True), "Ctrl+,",
                when=_bookmarks(1)),
            None,
            *map(_bookmark, range(1, 11)),
        )),
    )),
    Menu("&Debug", (
        _move("run", "&Run to the next breakpoint or finding", Session.run, _LAST, "F5", icon="debug-continue"),
        _move("run_back", "Run back&wards", _back(Session.run), _FIRST, "Shift+F5", icon="debug-reverse-continue"),
        _move("run_to_selection", "Run to &selection", Session.run_to_selection, "The selected event never ran",
            "Ctrl+F10", when=_selected),
        _here("play", "&Play or pause", lambda w: w.workspace.playback.toggle(), "Space",
            icon="play-circle"),
        _do("restart", "Go to the st&art", _instead(Session.restart), "Ctrl+Shift+F5", icon="debug-restart"),
        _do("finish", "Go to the &end", _instead(Session.finish), "Ctrl+End"),
        None,
        _move("step_over", "Step &over", Session.step_over, _LAST, "F10", icon="debug-step-over"),
        _move("step_into", "Step &into", Session.step_into, _LAST, "F11", icon="debug-step-into"),
        _move("step_out", "Step ou&t", Session.step_out, "There is nothing to step out of", "Shift+F11",
            icon="debug-step-out"),
        _move("back_over", "Step &back over", _back(Session.step_over), _FIRST, "Shift+F10",
            icon="debug-step-back"),
        _move("back_into", "Step ba&ck into", _back(Session.step_into), _FIRST, "Ctrl+Shift+F11",
            "Ctrl+F11"),
        _move("back_out", "Step back o&ut", _back(Session.step_out), "There is nothing to step out of"),
        _here("scope", "Step only in the selected &lane", _step_selected_lane, "Ctrl+L",
            when=lambda w: _selected(w) or (_ready(w) and w.session.lane != NONE),
            checked=lambda w: w.session.lane != NONE),
        _do("follow_selection", "Selecting &moves the playhead", _toggle_following,
            checked=lambda w: w.session.follow_selection),
        None,
        _here("breakpoint", "To&ggle breakpoint", _toggle_breakpoint, "F9",
            when=_selected, icon="debug-breakpoint"),
        _do("new_breakpoint", "&New breakpoint", lambda w: w.workspace.go_to("breakpoints"), "Ctrl+F9"),
        _do("clear_breakpoints", "&Delete all breakpoints", lambda w: w.session.breakpoints.clear(), "Ctrl+Shift+F9",
            when=lambda w: _ready(w) and bool(w.session.breakpoints or w.session.breakpoints.set_aside)),
    )),
    Menu("&Analyse", (
        _do("explore", "&Explore schedules", _explore, "Ctrl+Shift+X", when=_idle),
        _do("compare", "&Compare with…", _compare, "Ctrl+D", when=_idle),
        None,
        _here("find_fix", "Find a &fix", lambda w: bar_of(w).find_fix(), "Alt+Return", when=_at_finding),
        _here("minimize", "&Minimize this finding", lambda w: bar_of(w).minimize(), "Ctrl+Shift+M", when=_at_finding),
        None,
        _do("cancel", "Cancel the &work on show", lambda w: w.status.cancel_work(), "Shift+Esc", when=_always),
    )),
    Menu("&Window", (
        _do("show_timeline", "Timeline", lambda w: w.workspace.timeline.setFocus(), "Ctrl+T", when=_shown),
        _dock(TREE, "Events", "Ctrl+Shift+T"),
        *(_dock(spec.key, spec.title, spec.shortcut) for spec in PANELS),
        None,
        _do("next_pane", "&Next pane", lambda w: w.workspace.focus_next_pane(), "F6", when=_shown),
        _do("previous_pane", "&Previous pane", lambda w: w.workspace.focus_next_pane(True), "Shift+F6", when=_shown),
        _do("next_tab", "Next &tab", lambda w: w.turn_tab(1), "Ctrl+Tab", "Ctrl+PgDown", when=_several),
        _do("previous_tab", "Previous ta&b", lambda w: w.turn_tab(-1), "Ctrl+Shift+Tab", "Ctrl+PgUp", when=_several),
        _do("reset_layout", "&Reset the layout", lambda w: w.workspace.reset_layout(), when=_shown, icon="layout"),
    )),
    Menu("&Help", (
        _do("palette", "&Command palette…", lambda w: w.show_palette(), "Ctrl+Shift+P", when=_always),
        _do("shortcuts", "&Keyboard shortcuts…", lambda w: w.show_shortcuts(), "?", "F1", when=_always,
            icon="keyboard"),
        _do("about_capture", "What was &not checked…", lambda w: w.show_caveats(), icon="info"),
        _do("about", "&About queuescope", lambda w: w.show_about(), when=_always),
    )),
)
# fmt: on

TOOLBAR = (
    ("open", "save"),
    ("back", "forward"),
    ("restart", "run_back", "run", "play"),
    ("back_over", "step_over", "step_into", "step_out"),
    ("previous_finding", "next_finding"),
    ("zoom_out", "zoom_in", "fit"),
    ("bookmark", "export_image"),
)
ON_EVENT = (("run_to_selection", "breakpoint", "scope"), ("bookmark", "note"))
"""In the context menus of the tree and of the timeline."""
ON_TREE = (*ON_EVENT, ("expand_all", "collapse_all", "show_state"))
ON_TIMELINE = (*ON_EVENT, ("export_image", "copy_image"))
