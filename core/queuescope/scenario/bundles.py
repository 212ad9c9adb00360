"""Build-Your-Own-Bundles: packets that a scenario builds, to write into a buffer or to save."""

from os import PathLike
from pathlib import Path

from queuescope.calls import vocabulary as v
from queuescope.calls.enums import HResult
from queuescope.calls.form import Form, Packet
from queuescope.columns import NONE
from queuescope.packets import encoded_size
from queuescope.packets.file import save_bundle
from queuescope.scenario.commands import Commands
from queuescope.scenario.objects import Caller
from queuescope.scenario.recorder import NO_OPTIONS, Extra, Options, Recorder


class Packets(Commands):
    """Takes the calls of a command list, but makes none: each becomes a packet."""

    def __init__(self, recorder: Recorder, packets: list[Packet], offline: bool) -> None:
        super().__init__(recorder)
        self._packets = packets
        self._offline = offline
        self._measured = self._size = 0

    @property
    def size(self) -> int:
        """In bytes."""
        self._size += encoded_size(self._recorder.builder, self._packets[self._measured :])
        self._measured = len(self._packets)
        return self._size

    def save(self, path: str | PathLike[str]) -> None:
        """Write an offline bundle, for `Device.LoadPackets` in this scenario or another."""
        save_bundle(self._recorder.builder, self._packets, Path(path))

    def write_form(self, writer: Caller, offset: int, size_offset: int | None, buffer: int) -> Form:
        if writer._recorder is not self._recorder:
            raise ValueError("these packets belong to another run")
        return v.WriteBundle(
            offset=offset,
            packets=tuple(self._packets),
            size_offset=NONE if size_offset is None else size_offset,
            offline=self._offline,
            buffer=buffer,
        )

    def _record(self, form: Form, options: Options = NO_OPTIONS, extra: Extra = ()) -> HResult:
        if options.keys() - {"label"}:
            raise TypeError("a packet takes a label, but no gpu_ns or fail")
        label, _, _ = self._recorder.options(**options)
        self._packets.append(Packet(self._recorder.form(form), label, self._recorder.extra(extra)))
        return HResult.S_OK
