"""Lays a tensor out as a contract demands, where the caller had no say in its layout."""

from collections.abc import Callable, Iterable
from typing import Any

import torch

from ...common.calls import leaves
from ...common.description import Argument, Layout, Values
from .. import private
from .operator import Operator, define_helper, find_op
from .values import own_name

_KEPT_COPY = own_name("copy_for")


def define_kept_copy(handle: torch.library.Library) -> None:
    """AOTInductor removes a `clone` that changes only the address, and cannot remove this."""
    define_helper(handle, f"{_KEPT_COPY}(Tensor x) -> Tensor", torch.clone, torch.empty_like)


def run_on_copies(
    operator: Operator,
    values: Values,
    arguments: Iterable[Argument],
    copy: Callable[[torch.Tensor, Layout | None], torch.Tensor],
) -> Any:
    """Call it on `copy(tensor, layout)` for those arguments, and copy back what it writes."""
    given = operator.map_tensors(lambda each, tensor: copy(tensor, each.layout), values, arguments)
    output = operator.dispatch(given)
    for name in operator.written:
        for place, written in zip(leaves(values[name]), leaves(given[name]), strict=True):
            if written is not place:
                place.copy_(written)
    return output


def is_flagged(tensor: torch.Tensor) -> bool:
    """Whether it is lazily conjugated or negated."""
    return tensor.is_conj() or tensor.is_neg()


def conformed(tensor: torch.Tensor, layout: Layout | None) -> torch.Tensor:
    if layout is None:
        return tensor
    moves = layout.innermost != -1 and -tensor.ndim <= layout.innermost < tensor.ndim
    moved = tensor.movedim(layout.innermost, -1) if moves else tensor
    if layout.alignment == 1 and moved.is_contiguous():
        return tensor
    # Only a new tensor is sure to be aligned: a wrapper or a traced one has no address to look at.
    copy = moved.clone(memory_format=torch.contiguous_format)
    is_exported = private.is_compiling() and not private.is_in_torch_compile()
    if layout.alignment > 1 and is_exported and not copy.requires_grad:
        copy = find_op(_KEPT_COPY)(copy)
    return copy.movedim(-1, layout.innermost) if moves else copy
