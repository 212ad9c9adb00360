import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from queuescope.capture.file.reader import open_capture
from queuescope.columns import NONE
from queuescope.debug.session import Session
from queuescope.resources import data_path
from queuescope_app import theme
from queuescope_app.background.searching import Searcher
from queuescope_app.panels.catalogue import PANELS
from queuescope_app.qt import application
from support import stories
from support.logs import call, run
from support.stories import cpu, finding, gpu, obj

SPECS = {spec.key: spec for spec in PANELS}


@pytest.fixture
def show(qtbot):
    application()

    def show(key, session):
        panel = SPECS[key].create(session, Searcher(None, session))
        qtbot.addWidget(panel)
        panel.resize(420, 400)
        panel.show()
        qtbot.waitExposed(panel)
        return panel

    yield show
    theme.choose("system")


def says(qtbot, panel, text):
    qtbot.waitUntil(lambda: text in panel.browser.toPlainText())


def click_text(qtbot, panel, text):
    cursor = panel.browser.document().find(text)
    cursor.setPosition(cursor.selectionStart() + 1)
    qtbot.mouseClick(panel.browser.viewport(), Qt.LeftButton, pos=panel.browser.cursorRect(cursor).center())


@pytest.mark.parametrize("key", SPECS)
def test_whatever_takes_the_keyboard_has_a_name(show, key):
    panel = show(key, Session(stories.owner_deadlock()))
    widgets = [each for each in panel.findChildren(QWidget) if each.isVisible() and each.focusPolicy() & Qt.TabFocus]
    assert widgets
    assert all((each.focusProxy() or each).accessibleName() for each in widgets)


def test_one_click_on_the_deadlock_shows_its_cause(qtbot, show):
    session = Session(stories.owner_deadlock())
    findings, details, why = (show(key, session) for key in ("findings", "details", "why"))
    row = findings.view.visualRect(findings.view.model().index(finding(session.capture, "deadlock"), 0))
    with qtbot.waitSignal(why.wanted):
        qtbot.mouseClick(findings.view.viewport(), Qt.LeftButton, pos=row.center())
    says(qtbot, details, "Here")
    assert why.cycle.isVisible()
    assert "thread main waits for queue gfx" in why.verdict.text()


def test_the_findings_list_works_by_keyboard_and_follows_the_session(qtbot, show):
    session = Session(stories.lost_state())
    panel = show("findings", session)
    qtbot.keyClick(panel.view, Qt.Key_Down)
    assert session.finding == 0
    session.deselect()
    qtbot.waitUntil(lambda: not panel.view.selectedIndexes())
    session.next_finding()
    qtbot.waitUntil(lambda: bool(panel.view.selectedIndexes()))


def test_a_name_leads_to_its_object_by_mouse(qtbot, show):
    capture = stories.upload_frame()
    session = Session(capture)
    details, objects = show("details", session), show("object", session)
    session.select(gpu(capture, "hill"))
    says(qtbot, details, "terrain")
    with qtbot.waitSignal(objects.wanted):
        click_text(qtbot, details, "terrain")
    assert session.object == obj(capture, "terrain")
    says(qtbot, objects, "promoted by")


def test_a_link_is_followed_by_keyboard(qtbot, show):
    session = Session(stories.lost_state())
    panel = show("details", session)
    panel.browser.moveCursor(QTextCursor.Start)
    qtbot.keyClick(panel.browser, Qt.Key_Tab)
    qtbot.keyClick(panel.browser, Qt.Key_Return)
    assert session.finding == 0


def test_a_users_markup_stays_text(qtbot, show):
    name = "<img src='x'><b>&amp;"
    session = Session(run(call("CreateFence", name=name), call("WaitForValue", name, value=1, label=name)))
    session.next_finding()
    for key in ("details", "state", "object", "source"):
        panel = show(key, session)
        says(qtbot, panel, name)
        assert "<img" not in panel.browser.toHtml()
    verdict = show("why", session).verdict
    assert (name in verdict.text(), verdict.textFormat()) == (True, Qt.PlainText)


def test_a_panel_behind_another_tab_waits_until_it_is_raised(qtbot):
    application()
    capture = stories.upload_frame()
    session, window, docks = Session(capture), QMainWindow(), []
    qtbot.addWidget(window)
    for key in ("source", "details"):
        docks.append(QDockWidget(key))
        docks[-1].setWidget(SPECS[key].create(session, Searcher(None, session)))
        window.addDockWidget(Qt.BottomDockWidgetArea, docks[-1])
    window.tabifyDockWidget(*docks)
    window.show()
    docks[1].raise_()
    session.select(gpu(capture, "sky"))
    says(qtbot, docks[1].widget(), "DrawIndexedInstanced")
    assert "DrawIndexedInstanced" not in docks[0].widget().browser.toPlainText()
    docks[0].raise_()
    says(qtbot, docks[0].widget(), "DrawIndexedInstanced")


def test_links_take_the_colour_of_the_theme(qtbot, show):
    panel = show("state", Session(stories.upload_frame()))
    for name, colours in theme.THEMES.items():
        theme.choose(name)
        qtbot.waitUntil(lambda colours=colours: colours.accent.name() in panel.browser.toHtml())


def test_the_frame_panel_follows_the_selected_range(qtbot, show):
    session = Session(stories.upload_frame())
    panel = show("frame", session)
    says(qtbot, panel, "Critical path")
    session.view.mark(0, 1000)
    says(qtbot, panel, "Selected range")


def test_a_breakpoint_is_typed_unticked_and_deleted(qtbot, show):
    capture = stories.upload_frame()
    session = Session(capture)
    panel = show("breakpoints", session)
    qtbot.keyClicks(panel.target, "Nonsense")
    qtbot.keyClick(panel.target, Qt.Key_Return)
    assert panel.problem.isVisible()
    panel.target.setText("CopyResource")
    qtbot.mouseClick(panel.add_button, Qt.LeftButton)
    assert session.run()
    assert session.current == cpu(capture, "tiles")
    qtbot.waitUntil(lambda: panel.list.count() == 1)
    qtbot.mouseClick(panel.list.viewport(), Qt.LeftButton, pos=QPoint(100, 6))
    qtbot.keyClick(panel.list, Qt.Key_Space)
    assert not session.run()
    qtbot.keyClick(panel.list, Qt.Key_Delete)
    assert not len(session.breakpoints)


def test_a_note_is_kept_as_it_is_typed_and_leads_back_to_its_event(qtbot, show):
    capture = stories.upload_frame()
    session = Session(capture)
    session.select(gpu(capture, "sky"))
    panel = show("bookmarks", session)
    qtbot.keyClicks(panel.note, "too dark")
    assert session.bookmarks.get(gpu(capture, "sky")).note == "too dark"
    session.deselect()
    qtbot.waitUntil(lambda: panel.list.count() == 1 and not panel.note.isEnabled())
    assert session.selected == NONE
    qtbot.mouseClick(panel.list.viewport(), Qt.LeftButton, pos=QPoint(40, 6))
    assert session.selected == gpu(capture, "sky")
    qtbot.keyClick(panel.list, Qt.Key_Delete)
    assert not len(session.bookmarks)


def test_stepping_raises_no_panel_and_keeps_the_watched_object(qtbot, show):
    capture = stories.upload_frame()
    session, raised = Session(capture), []
    session.select_object(obj(capture, "back"))
    panels = {key: show(key, session) for key in ("details", "why", "object")}
    for panel in panels.values():
        panel.wanted.connect(lambda: raised.append(True))
    while session.step_into() and session.current != gpu(capture, "sky"):
        pass
    says(qtbot, panels["object"], "RENDER_TARGET, set by")
    assert not raised
    click_text(qtbot, panels["object"], "stop watching")
    says(qtbot, panels["object"], "scene (list)")


def test_a_findings_badge_tells_its_severity_by_shape(show):
    def outline(example, severity):
        view = show("findings", Session(open_capture(data_path("captures") / f"{example}.qscope"))).view
        image, fill = view.grab().toImage(), theme.current().severity(severity)
        rows = [y for y in range(view.sizeHintForRow(0)) if any(image.pixelColor(x, y) == fill for x in range(26))]
        return len(rows)

    assert outline("bundle-over-budget", "warning") > outline("showcase", "error") > 0  # A diamond is the taller.
