"""Lays a tensor out as a contract demands, where the caller had no say in its layout."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import torch

from ..common.calls import leaves
from ..common.description import Argument, Layout, Values
from . import private
from .schemas import NAMESPACE
from .values import PACKAGE

if TYPE_CHECKING:
    from .operator import Operator

# Several packages may share a namespace.
_KEPT_COPY = f"_copy_for_{PACKAGE.replace('.', '_')}"


def define_kept_copy(handle: torch.library.Library, name: str = _KEPT_COPY) -> Any:
    """Inductor removes a `clone` that changes nothing but the address, and cannot remove this."""
    handle.define(f"{name}(Tensor x) -> Tensor")
    handle.impl(name, torch.clone, "CompositeExplicitAutograd")
    torch.library.register_fake(f"{NAMESPACE}::{name}", torch.empty_like, lib=handle)
    return getattr(getattr(torch.ops, NAMESPACE), name).default


def run_on_copies(
    operator: "Operator",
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


def conformed(tensor: torch.Tensor, layout: Layout | None) -> torch.Tensor:
    if layout is None:
        return tensor
    moves = layout.innermost != -1 and -tensor.ndim <= layout.innermost < tensor.ndim
    moved = tensor.movedim(layout.innermost, -1) if moves else tensor
    if layout.alignment == 1 and moved.is_contiguous():
        return tensor
    # Only a new tensor is sure to be aligned: a wrapper or a traced one has no address to look at.
    copy = moved.clone(memory_format=torch.contiguous_format)
    if layout.alignment > 1 and private.is_compiling() and not copy.requires_grad:
        copy = getattr(getattr(torch.ops, NAMESPACE), _KEPT_COPY)(copy)
    return copy.movedim(-1, layout.innermost) if moves else copy
