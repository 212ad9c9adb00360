from queuescope.capture.enums import LaneKind
from queuescope_app.timeline.activity import activity_of
from queuescope_app.timeline.axis import Axis
from support.logs import call, run


def test_the_overview_counts_every_lane_however_many_there_are():
    work = [call("Work", ns=1000, thread=f"t{n}", t=n * 1000 + 50_000 * (n >= 25)) for n in range(50)]
    capture = run(*work)
    busy = activity_of(capture)[LaneKind.THREAD].busy(capture, Axis(0, capture.meta.duration, 0, 100))
    assert (busy[:24].all(), busy[27:73].any(), busy[76:].all()) == (True, False, True)
