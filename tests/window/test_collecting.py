import gc
import weakref

import pytest
from PySide6.QtCore import QObject

from queuescope_app.background.collecting import collect_only_on_request


@pytest.fixture
def on_request(qtbot):
    owner = QObject()
    collect_only_on_request(owner)
    yield
    gc.enable()


def test_a_closed_capture_is_freed_though_python_makes_no_full_collections(on_request, user, capture_file):
    user.open(capture_file)
    capture = weakref.ref(user.session.capture)
    gc.collect()  # What keeps it is now old, and out of the reach of the brief collections.
    user.press("Ctrl+W")
    user.wait(lambda: capture() is None)
    assert not user.window.documents
