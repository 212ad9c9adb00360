import pytest
from PySide6.QtCore import Qt

from queuescope.debug.pages.page import Row, Table
from queuescope_app import theme
from queuescope_app.panels.page_browser import PageBrowser

PAGE = [Table([Row((f"{name} {row}", "value")) for row in range(24)], ("Name", "Now")) for name in ("a", "b", "c")]


@pytest.fixture
def browser(qtbot):
    widget = PageBrowser()
    qtbot.addWidget(widget)
    widget.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.resize(400, 200)
    widget.show()
    widget.show_page(PAGE, theme.LIGHT, 0)
    return widget


def test_tables_out_of_sight_keep_their_room_and_are_there_once_scrolled(browser):
    bar = browser.verticalScrollBar()
    before = bar.maximum()
    assert "c 23" not in browser.toPlainText()
    bar.setValue(30)
    assert "c 23" in browser.toPlainText()
    assert bar.value() == 30
    assert bar.maximum() == pytest.approx(before, rel=0.1)


def test_a_taller_view_has_them_too(browser):
    browser.resize(400, 900)
    assert "c 23" in browser.toPlainText()


def test_the_keyboard_reaches_them(browser, qtbot):
    browser.activateWindow()
    browser.setFocus()
    qtbot.waitUntil(lambda: "c 23" in browser.toPlainText())
    browser.show_page(PAGE, theme.LIGHT, 0)
    assert "c 23" in browser.toPlainText()


def test_a_new_page_is_whole_where_the_view_is(browser):
    bar = browser.verticalScrollBar()
    bar.setValue(bar.maximum())
    end = bar.value()
    browser.show_page(PAGE, theme.LIGHT, end)
    assert "c 23" in browser.toPlainText()
    assert bar.value() == end
