"""Which of the packets written to a buffer an `ExecuteIndirectBundleX` can find there."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from queuescope.analysis.explore.uses import Fill, Uses
from queuescope.calls import vocabulary as v
from queuescope.sim.memory import Extents


class _Bundle(NamedTuple):
    uses: Uses
    size: int
    whole: bool
    """False if it may be shorter, so that older packets show after its end."""


class PacketBuffer:
    """Where that is in doubt, the answer is all packets that were ever written."""

    def __init__(self) -> None:
        self._ever = Uses()
        self._bundles: list[_Bundle] = []
        self._extents = Extents[range]()
        self._last_at: dict[int, int] = {}
        """By offset, a row of `_bundles`."""

    def write(self, fill: Fill, *, whole: bool = True) -> None:
        self._ever.add(fill.uses)
        if fill.sure:
            bundle = _Bundle(fill.uses, fill.size, whole)
        else:
            before = self._bundles[self._last_at[fill.offset]].size if fill.offset in self._last_at else 0
            bundle = _Bundle(self._ever, max(fill.size, before), whole)
        self._last_at[fill.offset] = len(self._bundles)
        self._extents.write(fill.offset, range(bundle.size), len(self._bundles))
        self._bundles.append(bundle)

    def write_in_any_order(self, fills: Iterable[Fill]) -> None:
        first = len(self._bundles)
        for fill in fills:
            covered = self._extents.writers(fill.offset, fill.size) | {self._last_at.get(fill.offset, -1)}
            self.write(fill._replace(sure=fill.sure and max(covered) < first))

    def read(self, form: v.ExecuteIndirectBundleX) -> Iterator[Uses]:
        last = self._last_at.get(form.offset)
        if isinstance(form.max_size, str):
            size = 0 if last is None else self._bundles[last].size
        else:
            size, last = form.max_size, None
        for row in self._extents.writers(form.offset, size):
            yield self._bundles[row].uses if self._bundles[row].whole or row == last else self._ever
