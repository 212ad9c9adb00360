"""A scenario: a function of a device, with the settings that it runs under."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Protocol, TypedDict, Unpack, get_args, overload

import msgspec

from queuescope.calls.settings import Origin, Platform, Settings
from queuescope.calls.tables import Calls
from queuescope.capture.model import Capture
from queuescope.columns import NONE
from queuescope.errors import LimitError, QueuescopeError
from queuescope.limits import DEFAULT_LIMITS, Limits
from queuescope.progress import Progress, silent
from queuescope.scenario.choosing import Chooser
from queuescope.scenario.devices import Device, Device11, Host
from queuescope.scenario.recorder import Interrupted, Recorder
from queuescope.scenario.tracebacks import traceback_text
from queuescope.sim.cost import CostModel
from queuescope.simulation import simulate


class ScenarioError(QueuescopeError):
    """A scenario raised an exception, which is this one's cause, or used up its calls."""

    def __init__(self, message: str, capture: Capture) -> None:
        super().__init__(message)
        self.capture = capture
        """What it did until then."""


class Overrides(TypedDict, total=False):
    platform: Platform
    gdk: str
    nodes: int
    pix_capture: bool


@dataclass(frozen=True)
class Recorded:
    calls: Calls
    error: BaseException | None
    """What stopped the scenario early. A deadlock is no error here: it is a finding."""


@dataclass(frozen=True)
class Scenario:
    """Made by `@scenario`. It can be run any number of times."""

    function: Callable[[Any], object]
    device: Callable[[Recorder], Host]
    settings: Settings

    def run(
        self,
        *,
        cost: CostModel | None = None,
        chooser: Chooser | None = None,
        limits: Limits = DEFAULT_LIMITS,
        progress: Progress = silent,
        **overrides: Unpack[Overrides],
    ) -> Capture:
        """Run it and simulate it. Raises ScenarioError if it does not reach its end or a deadlock."""
        recorded = self.record(chooser=chooser, limits=limits, progress=progress, **overrides)
        capture = simulate(recorded.calls, cost, limits, progress)
        if recorded.error:
            raise ScenarioError(recorded.calls.origin.stopped, capture) from recorded.error
        return capture

    def record(
        self,
        *,
        chooser: Chooser | None = None,
        limits: Limits = DEFAULT_LIMITS,
        progress: Progress = silent,
        **overrides: Unpack[Overrides],
    ) -> Recorded:
        """Run it, and give the calls that it made."""
        settings = _settings(self.settings, **overrides)
        recorder = Recorder(settings, chooser or Chooser(), limits, progress)
        recorder.start(recorder.names.claim("main", NONE), partial(self.function, self.device(recorder)), (0, NONE))
        name = recorder.sites.name(self.function.__code__.co_filename)
        error, stopped = _run(recorder)
        # A worker that still waits for a job when the main thread has returned is idle, not stuck.
        if not error and 0 in recorder.scheduler.blocked:
            settings = msgspec.structs.replace(settings, ended="hung")
            recorder.note_unreached_endings()
        notes = (stopped,) if stopped else ()
        origin = Origin(format="scenario", name=name, notes=notes, sources=recorder.sites.sources, stopped=stopped)
        return Recorded(recorder.builder.finish(settings, origin), error)


class _Decorator12(Protocol):
    def __call__(self, function: Callable[[Device], object], /) -> Scenario: ...


class _Decorator11(Protocol):
    def __call__(self, function: Callable[[Device11], object], /) -> Scenario: ...


@overload
def scenario(platform: Literal["d3d11"]) -> _Decorator11: ...
@overload
def scenario(
    platform: Platform = "pc", *, gdk: str = "", nodes: int = 1, pix_capture: bool = False
) -> _Decorator12: ...
def scenario(
    platform: Platform | Literal["d3d11"] = "pc", *, gdk: str = "", nodes: int = 1, pix_capture: bool = False
) -> _Decorator11 | _Decorator12:
    """Make a scenario of a function that takes a device: "pc", "xbox-one", "xbox-series" or "d3d11"."""
    if callable(platform):
        raise TypeError('name the device, as in @scenario("pc")')
    settings = Settings(order="free")
    if platform == "d3d11":
        return partial(Scenario, device=Device11, settings=settings)
    settings = _settings(settings, platform=platform, gdk=gdk, nodes=nodes, pix_capture=pix_capture)
    return partial(Scenario, device=Device, settings=settings)


def _settings(base: Settings, **overrides: Unpack[Overrides]) -> Settings:
    settings = msgspec.structs.replace(base, **overrides)
    if settings.platform not in get_args(Platform):
        raise ValueError(f"the device is {', '.join(get_args(Platform))} or d3d11, not {settings.platform!r}")
    if not re.fullmatch(r"(\d{4}-(0[1-9]|1[0-2]))?", settings.gdk):
        raise ValueError(f"gdk is a year and a month, such as 2024-03, not {settings.gdk!r}")
    if settings.nodes not in range(1, 33):
        raise ValueError(f"a device has from 1 to 32 nodes, not {settings.nodes!r}")
    return settings


def _run(recorder: Recorder) -> tuple[BaseException | None, str]:
    """What stopped the threads early, and the words for it."""
    try:
        recorder.scheduler.run()
    except Interrupted as interrupted:
        error = interrupted.__cause__
        assert error
        if not isinstance(error, LimitError):
            raise error from None
        return error, f"{str(error).capitalize()}."
    except (Exception, SystemExit) as error:
        thread = recorder.thread_names[recorder.scheduler.current.thread]
        return error, f"The scenario stopped on thread {thread}.\n{traceback_text(error)}"
    finally:
        recorder.scheduler.stop()
    return None, ""
