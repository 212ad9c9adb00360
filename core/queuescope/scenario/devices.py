"""The devices that a scenario is given. Every `Create…` call takes the new object's debug name first."""

from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path
from typing import ParamSpec, TypeVar

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import HResult, ListType, PipelineKind, ResourceFlag, State
from queuescope.calls.form import Form
from queuescope.calls.settings import Settings
from queuescope.columns import NONE
from queuescope.packets.file import load_bundle
from queuescope.scenario.bundles import Packets
from queuescope.scenario.contexts import Context, ImmediateContext
from queuescope.scenario.lists import CommandList
from queuescope.scenario.objects import Allocator, Markable, Object, Pipeline, Query, RootSignature, Shader
from queuescope.scenario.queues import Fence, Queue, SwapChain
from queuescope.scenario.recorder import Options, Recorder
from queuescope.scenario.resources import Buffer, DescriptorHeap, Texture
from queuescope.scenario.threads import Event, Mutex, Thread

P = ParamSpec("P")
T = TypeVar("T")
Created = TypeVar("Created", bound=Object)


class Host(Markable):
    """What both devices offer: threads, and CPU time. Markers made here go on the calling thread."""

    @property
    def settings(self) -> Settings:
        """The platform, GDK and so on of this run, after any overrides."""
        return self._recorder.settings

    def CreateThread(self, name: str, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Thread[T]:
        """Start `function(*args, **kwargs)` on a virtual thread."""
        return Thread(self._recorder, name, partial(function, *args, **kwargs))

    def CreateEvent(self, name: str) -> Event:
        return Event(self._recorder, name)

    def CreateMutex(self, name: str) -> Mutex:
        return Mutex(self._recorder, name)

    def Work(self, ns: float, label: str = "") -> None:
        """Spend CPU time on the calling thread."""
        self._recorder.work(round(ns), Options(label=label) if label else Options())

    def _new(self, kind: type[Created], name: str, form: type[Form], /, **arguments: object) -> Created:
        created = kind(self._recorder, name)
        created._create(form(name=created.id, **arguments))  # type: ignore[call-arg, arg-type]
        return created


class Device(Host):
    """A Direct3D 12 device, on PC or Xbox. An Xbox call on PC is a finding, not an exception."""

    def CreateCommandQueue(self, name: str, type: ListType = ListType.DIRECT, *, node_mask: int = 0) -> Queue:
        return self._new(Queue, name, v.CreateQueue, type=type, node_mask=node_mask)

    def CreateCommandAllocator(self, name: str, type: ListType = ListType.DIRECT) -> Allocator:
        return self._new(Allocator, name, v.CreateAllocator, type=type)

    def CreateCommandList(
        self,
        name: str,
        type: ListType,
        allocator: Allocator | None,
        initial_state: Pipeline | None = None,
        *,
        node_mask: int = 0,
        riid: str = "",
    ) -> CommandList:
        """An open list, or bundle."""
        ids = {"allocator": self._id_or_null(allocator), "initial_state": self._id_or_null(initial_state)}
        return self._new(CommandList, name, v.CreateList, type=type, node_mask=node_mask, riid=riid, **ids)

    CreateCommandListX = CreateCommandList

    def CreateCommandList1(
        self, name: str, type: ListType = ListType.DIRECT, *, node_mask: int = 0, riid: str = ""
    ) -> CommandList:
        """A closed list."""
        return self._new(CommandList, name, v.CreateClosedList, type=type, node_mask=node_mask, riid=riid)

    def CreateFence(self, name: str, initial: int = 0) -> Fence:
        return self._new(Fence, name, v.CreateFence, initial=initial)

    def CreateGraphicsPipelineState(self, name: str, target_count: int | None = None) -> Pipeline:
        count = NONE if target_count is None else target_count
        return self._new(Pipeline, name, v.CreatePipeline, kind=PipelineKind.GRAPHICS, target_count=count)

    def CreateComputePipelineState(self, name: str) -> Pipeline:
        return self._new(Pipeline, name, v.CreatePipeline, kind=PipelineKind.COMPUTE)

    def CreateRootSignature(self, name: str) -> RootSignature:
        return self._new(RootSignature, name, v.CreateRootSignature)

    def CreateDescriptorHeap(self, name: str) -> DescriptorHeap:
        return self._new(DescriptorHeap, name, v.CreateHeap)

    def CreateBuffer(
        self, name: str, size: int, state: State = State.COMMON, *, flags: ResourceFlag = ResourceFlag.NONE
    ) -> Buffer:
        return self._new(Buffer, name, v.CreateBuffer, size=size, state=state, flags=flags)

    def CreateTexture(
        self, name: str, state: State = State.COMMON, *, flags: ResourceFlag = ResourceFlag.NONE
    ) -> Texture:
        return self._new(Texture, name, v.CreateTexture, state=state, flags=flags)

    def CreateSwapChain(self, name: str, queue: Queue, buffer_count: int = 2) -> SwapChain:
        return SwapChain(self._recorder, name, queue, buffer_count)

    def SetFrameIntervalX(self, period: int = 1) -> HResult:
        return self._call(v.SetFrameIntervalX(period=period))

    def WaitFrameEventX(self) -> HResult:
        """Block until all presents but the latest `period` have run."""
        return self._call(v.WaitFrameEventX())

    def CreatePackets(self, *, offline: bool = False) -> Packets:
        """Offline packets hold placeholders for pipelines and descriptor tables, until `PatchBundle`."""
        return Packets(self._recorder, [], offline)

    def LoadPackets(self, path: str | PathLike[str]) -> Packets:
        """The offline packets that `Packets.save` wrote. Each name in them means the newest object of that name."""
        recorder = self._recorder
        return Packets(recorder, load_bundle(recorder.builder, recorder.newest_objects(), Path(path)), True)


class Device11(Host):
    """A Direct3D 11 device. Its resources have no states, and the runtime keeps them alive."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self._immediate = ImmediateContext(recorder, "immediate")

    def GetImmediateContext(self) -> Context:
        return self._immediate

    def CreateDeferredContext(self, name: str) -> Context:
        return self._new(Context, name, v.CreateDeferredContext)

    def CreateQuery(self, name: str, kind: str = "occlusion") -> Query:
        return self._new(Query, name, v.CreateQuery, kind=kind.lower().removeprefix("d3d11_query_"))

    def CreateShader(self, name: str) -> Shader:
        return Shader(self._recorder, name)

    def CreateBuffer(self, name: str) -> Buffer:
        return Buffer(self._recorder, name)

    def CreateTexture(self, name: str) -> Texture:
        return Texture(self._recorder, name)

    def CreateSwapChain(self, name: str, buffer_count: int = 1) -> SwapChain:
        return SwapChain(self._recorder, name, self._immediate, buffer_count)
