"""Holds an example of a `vmap`, or a whole DTensor, to the contract before it is laid out anew.

Any axis may be mapped, so the gaps that it leaves between an example's elements do not count.
"""

from collections.abc import Sequence
from typing import Any

import torch

from ...common.calls import leaves
from ...common.description import Argument, Values
from ...common.shapes import is_checked, judge
from .. import private
from .fake import TorchSymbols
from .layouts import is_flagged
from .operator import Operator


class _Examples(TorchSymbols):
    def neutral(self, value: Any) -> Any:
        operand = super().neutral(value)
        if not isinstance(value, torch.Tensor):
            return operand
        whole, _ = private.unwrap_all(value)
        return operand._replace(strides=self.own_strides(value), offset=whole.storage_offset())

    def own_strides(self, tensor: torch.Tensor) -> list[int] | None:
        """Those that it would have with no batch, or None if they have no bearing."""
        if tensor.layout != torch.strided:
            return None
        sizes, strides = self.numbers(tensor.shape), self.numbers(tensor.stride())
        steps = self.numbers(private.unwrap_all(tensor)[1])
        if None in (*sizes, *strides, *steps):
            return None
        for step in sorted(filter(None, steps), reverse=True):
            axes = [(size, stride) for size, stride in zip(sizes, strides, strict=True) if size > 1]
            outer = [stride for _, stride in axes if stride > step]
            if outer and all(size * stride <= step for size, stride in axes if stride <= step):
                strides = [each * step // min(outer) if each > step else each for each in strides]
        return strides

    def numbers(self, values: Sequence[Any]) -> list[Any]:
        return [self.example(each) if self.is_symbolic(each) else each for each in values]


def judge_as_given(operator: Operator, values: Values) -> None:
    """Raise what the plain call would. A user's kernel has its own idea of what it takes."""
    is_resolved_later = any(map(is_flagged, operator.tensors_in(values)))
    if is_checked(operator.described.full_name) and not (
        operator.is_overridden or is_resolved_later
    ):
        judge(operator.run_directly, values, _Examples())


def displaced_arguments(operator: Operator, values: Values) -> list[Argument]:
    """Those whose examples may lose their layout or alignment by being in a batch."""
    symbols = _Examples()

    def is_displaced(tensor: torch.Tensor, alignment: int) -> bool:
        has_gaps = symbols.own_strides(tensor) != symbols.numbers(tensor.stride())
        return bool(private.unwrap_all(tensor)[1]) and (has_gaps or alignment > 1)

    return [
        each
        for each in operator.tensors
        if each.layout
        and any(is_displaced(t, each.layout.alignment) for t in leaves(values[each.name]))
    ]
