"""What each call names, and what the GPU will touch when it runs a command."""

from dataclasses import dataclass, field

from queuescope.analysis.explore.steps import ADD, READ, WRITE, Footprint, contents_of, itself, merge, value_of
from queuescope.calls import vocabulary as v
from queuescope.calls.form import Form
from queuescope.columns import NONE

WRITES = (v.WriteBundle, v.WriteUInt32, v.PatchBundle)


@dataclass(slots=True, eq=False)
class Uses:
    """Of one command, of a recording, or of packets."""

    named: Footprint = field(default_factory=dict)
    on_gpu: Footprint = field(default_factory=dict)
    on_buffers: list[Form] = field(default_factory=list)
    """The commands that write or run packets, in order."""

    def add(self, other: "Uses") -> None:
        self.named.update(other.named)
        merge(self.on_gpu, other.on_gpu.items())
        self.on_buffers += other.on_buffers


def uses_of(form: Form) -> Uses:
    uses = Uses({itself(obj): READ for obj in form.named()})
    read: list[int] = []
    written: list[int] = []
    filled: list[int] = []
    if isinstance(form, v.Draw | v.Dispatch):
        read, filled = [part.resource for part in form.reads], [part.resource for part in form.writes]
    elif isinstance(form, v.Copy):
        read, filled = [form.src.resource], [form.dst.resource]
    elif isinstance(form, v.ClearTarget | v.SetTargets | v.ResourceBarrier | v.EnhancedBarrier):
        written = form.named()
    elif isinstance(form, v.ExecuteIndirectBundleX):
        read, uses.on_buffers = form.named(), [form]
        merge(uses.on_gpu, ((contents_of(obj), READ) for obj in read))
    elif isinstance(form, WRITES) and form.buffer != NONE:
        written, uses.on_gpu[contents_of(form.buffer)] = [form.buffer], WRITE
        uses.on_buffers = [form]
    merge(uses.on_gpu, ((value_of(obj), READ) for obj in read))
    merge(uses.on_gpu, ((value_of(obj), WRITE) for obj in written + filled))
    merge(uses.on_gpu, ((contents_of(obj), ADD) for obj in filled))
    return uses
