"""PyTorch as the `xp` of formulas: the Array API standard's functions, where its own differ."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

Axes = int | Sequence[int] | None


def __getattr__(name: str) -> Any:
    """Most functions, and the dtypes, are PyTorch's own."""
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, getattr(torch, name))


def astype(x: Tensor, dtype: torch.dtype) -> Tensor:
    return x.to(dtype)


def expand_dims(x: Tensor, axis: int = 0) -> Tensor:
    return x.unsqueeze(axis)


def squeeze(x: Tensor, axis: int | Sequence[int]) -> Tensor:
    axes = _axes(x, axis)
    if any(x.shape[each] != 1 for each in axes):
        raise ValueError(
            f"xp.squeeze(): axis {axis} of shape {tuple(x.shape)} has another size than 1"
        )
    return x.squeeze(axes)


def permute_dims(x: Tensor, axes: Sequence[int]) -> Tensor:
    return x.permute(tuple(axes))


def moveaxis(x: Tensor, source: int, destination: int) -> Tensor:
    return x.movedim(source, destination)


def matrix_transpose(x: Tensor) -> Tensor:
    return x.mT


def flip(x: Tensor, axis: Axes = None) -> Tensor:
    return x.flip(_axes(x, axis))


def concat(arrays: Sequence[Tensor], axis: int = 0) -> Tensor:
    return torch.cat(list(arrays), axis)


def stack(arrays: Sequence[Tensor], axis: int = 0) -> Tensor:
    return torch.stack(list(arrays), axis)


def sum(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce(torch.sum, x, axis, keepdims)


def mean(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce(torch.mean, x, axis, keepdims)


def max(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce(torch.amax, x, axis, keepdims)


def min(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return _reduce(torch.amin, x, axis, keepdims)


def take(x: Tensor, indices: Tensor, axis: int | None = None) -> Tensor:
    x, axis = (x.reshape(-1), 0) if axis is None else (x, axis)
    return x[(slice(None),) * range(x.ndim)[axis] + (indices.long(),)]


def take_along_axis(x: Tensor, indices: Tensor, axis: int = -1) -> Tensor:
    positions = torch.where(indices < 0, indices + x.shape[axis], indices)
    return torch.take_along_dim(x, positions.long(), axis)


def maximum(a: Any, b: Any) -> Tensor:
    return torch.maximum(*_both_tensors(a, b))


def minimum(a: Any, b: Any) -> Tensor:
    return torch.minimum(*_both_tensors(a, b))


def _both_tensors(a: Any, b: Any) -> list[Tensor]:
    like, dtype = a if isinstance(a, Tensor) else b, torch.result_type(a, b)
    return [
        each if isinstance(each, Tensor) else torch.full((), each, dtype=dtype, device=like.device)
        for each in (a, b)
    ]


def _axes(x: Tensor, axis: Axes) -> tuple[int, ...]:
    if axis is None:
        return tuple(range(x.ndim))
    return tuple(axis) if isinstance(axis, Sequence) else (axis,)


def _reduce(function: Any, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    axes = _axes(x, axis)
    # To PyTorch no axes means all of them, and to the standard none.
    result: Tensor = function(x, axes, keepdims) if axes else function(x.unsqueeze(0), 0)
    return result
