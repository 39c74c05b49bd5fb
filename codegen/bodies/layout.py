"""Where a compiled body finds its tensors and numbers among the 64-bit words of a call.

A tensor has its address, three strides along `...`, and a size and a stride for each own axis.
The runtime's `Positions` writes them in the same order.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..schema.model.operator import Operator
from ..schema.model.shape import Wildcard
from ..schema.model.signature import Kind, ListType, without_optional

_HEADER = 4


@dataclass(frozen=True)
class Slot:
    """A tensor of `rank` own axes, with `...` at the axis `leading`, or `count` words of a number.

    Each tensor has room for one more axis, which a complex one gives to its parts.
    """

    name: str
    offset: int
    count: int
    rank: int | None = None
    leading: int = -1


class Layout:
    def __init__(self, operator: Operator) -> None:
        contract = operator.contract
        assert contract
        specs = {each.name: each for each in (*contract.arguments, *contract.results)}
        fixed = {each.name for each in contract.specializations}
        counts = {each.name: 1 for each in contract.kernel_dimensions}
        for each in operator.signature.arguments:
            if each.name not in specs and each.name not in fixed:
                declared = without_optional(each.type)
                size = (declared.size or 0) if isinstance(declared, ListType) else 1
                counts[each.name] = size * (1 + (each.kind is Kind.COMPLEX))
        self.slots: dict[str, Slot] = {}
        self.size = 0
        for name, spec in specs.items():
            dimensions = spec.shapes[0].dimensions
            leading = dimensions.index(Wildcard.LEADING) if Wildcard.LEADING in dimensions else -1
            rank = len(dimensions) - (leading >= 0)
            self._add(Slot(name, self.size, _HEADER + 2 * (rank + 1), rank, leading))
        for name, count in counts.items():
            self._add(Slot(name, self.size, count))

    def offset(self, name: str) -> int:
        return self.slots[name].offset

    def number(self, name: str, position: int) -> int:
        return self.offset(name) + position

    def size_of(self, name: str, axis: int) -> int:
        return self.offset(name) + _HEADER + 2 * axis

    def stride_of(self, name: str, axis: int) -> int:
        """Axis -1 is the last of `...`."""
        return self.size_of(name, axis) + 1

    def _add(self, slot: Slot) -> None:
        self.slots[slot.name] = slot
        self.size += slot.count
