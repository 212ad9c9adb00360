"""Which resource each render-target and depth-stencil descriptor shows."""

from collections.abc import Iterator
from itertools import islice

from queuescope.readers.direct3d.layout import Args, Misfit
from queuescope.readers.direct3d.transcript import Transcript
from queuescope.readers.gfxreconstruct.handlers import Handler, Handlers, Method

_MOST_TARGETS = 8
_VIEW_HEAP_TYPES = (2, 3)
_MOST_COPIED = 2**18
"""By one call."""

TARGETS_LAYOUT = "u32 Count; Rtv[] pRenderTargetDescriptors; u32 IsRange; Dsv? pDepthStencilDescriptor"


def copies_views(parameters: bytes) -> bool:
    """Whether a `CopyDescriptors` call, which ends in the heap type, can change what this module tracks."""
    return int.from_bytes(parameters[-4:], "little") in _VIEW_HEAP_TYPES


class Views:
    def __init__(self, out: Transcript) -> None:
        self._out = out
        self._resources: dict[tuple[int, int], int] = {}
        self._copied = 0
        self.version = 0
        """It changes whenever a descriptor does."""

    def handlers(self) -> Handlers:
        simple = "u32 Count; Handle Destination Source"
        ranges = "u32 _; Handle[] Destinations; u32[] DestinationSizes; u32 _; Handle[] Sources; u32[] SourceSizes"
        return {
            "CreateRenderTargetView": Handler("id pResource; LastHandle Handle", self._create, fallible=False),
            "CreateDepthStencilView": Handler("id pResource; LastHandle Handle", self._create, fallible=False),
            "CopyDescriptorsSimple": Handler(simple, self._copy_simple, fallible=False),
            "CopyDescriptors": Handler(ranges, self._copy_ranges, fallible=False),
        }

    def resolve(self, args: Args) -> Args:
        """Give each handle among a command's arguments its `Resource`."""
        if args.get("IsRange") and args["pRenderTargetDescriptors"]:
            handles = _handles(args["pRenderTargetDescriptors"][:1], [min(args["Count"], _MOST_TARGETS)])
            args["pRenderTargetDescriptors"] = [{"heap": heap, "index": index} for heap, index in handles]
        singles = (args.get(name) for name in ("pDepthStencilDescriptor", "RenderTargetView", "DepthStencilView"))
        for view in filter(None, (*args.get("pRenderTargetDescriptors", ()), *singles)):
            view["Resource"] = self._resources.get((view.pop("heap"), view.pop("index")), 0)
        return args

    def _create(self, call: Method) -> None:
        self._store(call, {call.args["Handle"]: call.args["pResource"]})

    def _copy_simple(self, call: Method) -> None:
        sizes = [call.args["Count"]]
        self._copy(call, _handles([call.args["Destination"]], sizes), _handles([call.args["Source"]], sizes))

    def _copy_ranges(self, call: Method) -> None:
        self._copy(
            call, *(_handles(call.args[f"{end}s"], call.args[f"{end}Sizes"]) for end in ("Destination", "Source"))
        )

    def _copy(self, call: Method, destinations: Iterator[tuple[int, int]], sources: Iterator[tuple[int, int]]) -> None:
        pairs = list(islice(zip(destinations, sources, strict=False), _MOST_COPIED + 1))
        if len(pairs) > _MOST_COPIED:
            raise Misfit("it copies more render-target views than any real program")
        self._copied += len(pairs)
        self._out.limits.check("max_calls", self._copied, f"the capture copies at least {self._copied:,} views")
        copied = ((to, self._resources.get(source, 0)) for to, source in pairs)
        self._store(call, {to: resource for to, resource in copied if resource or to in self._resources})

    def _store(self, call: Method, resources: dict[tuple[int, int], int]) -> None:
        self._out.skipped[call.name] += 1
        self._resources.update(resources)
        self.version += 1


def _handles(starts: list[Args], sizes: list[int]) -> Iterator[tuple[int, int]]:
    """Without sizes, each range is one descriptor."""
    for start, size in zip(starts, sizes or [1] * len(starts), strict=False):
        yield from ((start["heap"], start["index"] + step) for step in range(size))
