import io
import sys
import threading

import pytest

import queuescope
from queuescope.export.calls import write_calls
from queuescope.export.events import write_events
from queuescope.export.perfetto import write_perfetto
from queuescope.export.table import write_csv
from queuescope.progress import silent
from queuescope_app.cli.progress import progress_bar, under_one_bar


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self._written = threading.Condition()

    def isatty(self):
        return True

    def write(self, text):
        with self._written:
            self._written.notify()
            return super().write(text)

    def comes_to_show(self, text):
        with self._written:
            return self._written.wait_for(lambda: text in self.getvalue(), timeout=60)


def test_the_bar_is_drawn_while_the_work_makes_no_report_and_is_wiped(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress_bar("Reading") as progress:
        assert terminal.comes_to_show("Reading [")
        progress("Simulating", 1, 4)
        assert terminal.comes_to_show("Simulating:  25%")
    assert terminal.getvalue().endswith(" \r")


def test_one_bar_lasts_for_many_results_and_makes_way_for_each(monkeypatch):
    def work(progress):
        for done, share in enumerate([" 0%", "50%"]):
            progress("Checking", done, 2)
            assert terminal.comes_to_show(share)
            yield done

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    assert [terminal.getvalue()[-2:] for _ in under_one_bar("Checking", work)] == [" \r", " \r"]


def test_there_is_no_bar_without_a_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stderr", io.StringIO())
    with progress_bar() as progress:
        assert progress is silent


@pytest.mark.parametrize("write", [write_calls, write_csv, write_events, write_perfetto])
def test_a_writer_reports_how_far_it_is(write, monkeypatch):
    monkeypatch.setattr("queuescope.export.bulk._BATCH", 2)
    capture, reports = queuescope.load("bad.jsonl"), []
    write(capture.calls if write is write_calls else capture, io.BytesIO(), lambda *report: reports.append(report))
    shares = [done / total for _, done, total in reports]
    assert shares == sorted(shares)
    assert shares[0] == 0 and 0.5 < shares[-1] <= 1
