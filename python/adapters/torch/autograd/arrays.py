"""PyTorch as the `xp` of formulas: the Array API standard's functions, where its own differ."""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

Axes = int | Sequence[int] | None


def __getattr__(name: str) -> Any:
    """Most functions, and the dtypes, are PyTorch's own."""
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, getattr(torch, name))


# What formulas need beyond the standard


def is_inexact(x: Tensor) -> bool:
    return x.dtype.is_floating_point or x.dtype.is_complex


def widened(x: Tensor) -> Tensor:
    return x.long() if x.dtype.itemsize < 8 and not is_inexact(x) else x


def device_of(x: Tensor) -> torch.device:
    return x.device


def subscript(x: Tensor, *indices: Any) -> Tensor:
    """`x[indices]`. PyTorch has no negative step, so such an axis is reversed first."""
    axes = [each for each in indices if each is not None]
    gap = next((at for at, each in enumerate(axes) if each is ...), len(axes))
    backwards = [at if at < gap else at - len(axes) for at, i in enumerate(axes) if _goes_back(i)]
    if not backwards:
        return x[indices]
    return x.flip(backwards)[tuple(_mirrored(i) if _goes_back(i) else i for i in indices)]


def _goes_back(index: Any) -> bool:
    return isinstance(index, slice) and index.step is not None and index.step < 0


def _mirrored(part: slice) -> slice:
    start, stop = (None if each is None else -1 - each for each in (part.start, part.stop))
    return slice(start, stop, -part.step)


# Creation and dtypes


def arange(start: Any, stop: Any = None, step: Any = 1, **options: Any) -> Tensor:
    start, stop = (0, start) if stop is None else (start, stop)
    return torch.arange(start, start if (stop - start) * step < 0 else stop, step, **options)


def linspace(start: Any, stop: Any, num: int, endpoint: bool = True, **options: Any) -> Tensor:
    return torch.linspace(start, stop, num if endpoint else num + 1, **options)[:num]


def eye(rows: int, columns: int | None = None, k: int = 0, **options: Any) -> Tensor:
    return torch.ones(rows, rows if columns is None else columns, **options).tril(k).triu(k)


def full(shape: int | Sequence[int], value: Any, **options: Any) -> Tensor:
    return torch.full(_listed(shape), value, **options)


def astype(x: Tensor, dtype: torch.dtype) -> Tensor:
    return x.to(dtype)


def asarray(x: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    return x.to(dtype or x.dtype)


def tril(x: Tensor, k: int = 0) -> Tensor:
    return x.tril(k)


def triu(x: Tensor, k: int = 0) -> Tensor:
    return x.triu(k)


# Element by element


def _on_tensors(function: Callable[..., Tensor], *operands: Any) -> Tensor:
    """Numbers become tensors, and all get one dtype."""
    tensors = [each for each in operands if isinstance(each, Tensor)]
    dtype = reduce(torch.promote_types, [each.dtype for each in tensors])
    if len(tensors) < len(operands):
        dtype = torch.result_type(*operands)
    new = partial(torch.full, (), dtype=dtype, device=tensors[0].device)
    return function(*(x.to(dtype) if isinstance(x, Tensor) else new(x) for x in operands))


def _promoting(function: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    """PyTorch would narrow a tensor that has no axes to the other's dtype."""
    are_unlike = isinstance(a, Tensor) and isinstance(b, Tensor) and a.dtype != b.dtype
    if are_unlike and (a.ndim == 0) != (b.ndim == 0):
        return _on_tensors(function, a, b)
    return function(a, b)


add = partial(_promoting, operator.add)
subtract = partial(_promoting, operator.sub)
multiply = partial(_promoting, operator.mul)
divide = partial(_promoting, operator.truediv)
floor_divide = partial(_promoting, operator.floordiv)
remainder = partial(_promoting, operator.mod)
pow = partial(_promoting, operator.pow)
bitwise_and = partial(_promoting, operator.and_)
bitwise_or = partial(_promoting, operator.or_)
bitwise_xor = partial(_promoting, operator.xor)
bitwise_left_shift = partial(_promoting, operator.lshift)
bitwise_right_shift = partial(_promoting, operator.rshift)
equal = partial(_promoting, operator.eq)
not_equal = partial(_promoting, operator.ne)
less = partial(_promoting, operator.lt)
less_equal = partial(_promoting, operator.le)
greater = partial(_promoting, operator.gt)
greater_equal = partial(_promoting, operator.ge)

atan2 = partial(_on_tensors, torch.atan2)
copysign = partial(_on_tensors, torch.copysign)
hypot = partial(_on_tensors, torch.hypot)
logaddexp = partial(_on_tensors, torch.logaddexp)
logical_and = partial(_on_tensors, torch.logical_and)
logical_or = partial(_on_tensors, torch.logical_or)
logical_xor = partial(_on_tensors, torch.logical_xor)
matmul = partial(_on_tensors, torch.matmul)
maximum = partial(_on_tensors, torch.maximum)
minimum = partial(_on_tensors, torch.minimum)
nextafter = partial(_on_tensors, torch.nextafter)
bitwise_invert = torch.bitwise_not


def clip(x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    x = x if min is None else maximum(x, min)
    return x if max is None else minimum(x, max)


def imag(x: Tensor) -> Tensor:
    return x.imag if x.is_complex() else torch.zeros_like(x)


def sign(x: Tensor) -> Tensor:
    return x.sgn() if x.is_complex() else torch.where(x.isnan(), x.detach(), x.sign())


def where(condition: Tensor, a: Any, b: Any) -> Tensor:
    return _promoting(partial(torch.where, condition.bool()), a, b)  # type: ignore[no-any-return]


# Shapes and indices


def expand_dims(x: Tensor, axis: int = 0) -> Tensor:
    return x.unsqueeze(axis)


def squeeze(x: Tensor, axis: int | Sequence[int]) -> Tensor:
    axes = _axes(x, axis)
    if [each for each in axes if x.shape[each] != 1]:
        raise ValueError(
            f"xp.squeeze(): axis {axis} of shape {tuple(x.shape)} has another size than 1"
        )
    return x.squeeze(axes)


def permute_dims(x: Tensor, axes: Sequence[int]) -> Tensor:
    return x.permute(tuple(axes))


def moveaxis(x: Tensor, source: Axes, destination: Axes) -> Tensor:
    return x.movedim(_axes(x, source), _axes(x, destination))


def matrix_transpose(x: Tensor) -> Tensor:
    return x.mT


def flip(x: Tensor, axis: Axes = None) -> Tensor:
    return x.flip(_axes(x, axis))


def roll(x: Tensor, shift: int | Sequence[int], axis: Axes = None) -> Tensor:
    if axis is None:
        return x.roll(shift)
    axes = _listed(axis)
    return x.roll(shift if isinstance(shift, Sequence) else [shift] * len(axes), axes)


def repeat(x: Tensor, repeats: int, axis: int | None = None) -> Tensor:
    return x.repeat_interleave(repeats, axis)


def concat(arrays: Sequence[Tensor], axis: int | None = 0) -> Tensor:
    return torch.cat([x.flatten() if axis is None else x for x in arrays], axis or 0)


def stack(arrays: Sequence[Tensor], axis: int = 0) -> Tensor:
    return torch.stack(list(arrays), axis)


def unstack(x: Tensor, axis: int = 0) -> list[Tensor]:
    return list(x.unbind(axis))


def take(x: Tensor, indices: Tensor, axis: int | None = None) -> Tensor:
    x, axis = (x.reshape(-1), 0) if axis is None else (x, axis)
    return x[(slice(None),) * range(x.ndim)[axis] + (indices.long(),)]


def take_along_axis(x: Tensor, indices: Tensor, axis: int = -1) -> Tensor:
    positions = torch.where(indices < 0, indices + x.shape[axis], indices)
    # `take_along_dim` would wrap an index that is out of range.
    others = torch.broadcast_shapes(*(each.movedim(axis, -1).shape[:-1] for each in (x, indices)))
    source, places = (each.movedim(axis, -1).expand(*others, -1) for each in (x, positions.long()))
    return source.gather(-1, places).movedim(-1, axis)


# Along axes


def _reduce(
    function: Any, x: Tensor, axis: Axes = None, keepdims: bool = False, **options: Any
) -> Tensor:
    # To PyTorch no axes means all of them, and to the standard none.
    x, axes, keepdims = (x, axes, keepdims) if (axes := _axes(x, axis)) else (x[None], (0,), False)
    result: Tensor = function(x, axes, keepdim=keepdims, **options)
    return result


def _product(x: Tensor, axes: Sequence[int], **options: Any) -> Tensor:
    for axis in sorted((range(x.ndim)[each] for each in axes), reverse=True):
        x = x.prod(axis, **options)
    return x


all = partial(_reduce, torch.all)
any = partial(_reduce, torch.any)
max = partial(_reduce, torch.amax)
mean = partial(_reduce, torch.mean)
min = partial(_reduce, torch.amin)
prod = partial(_reduce, _product)
std = partial(_reduce, torch.std, correction=0)
sum = partial(_reduce, torch.sum)
var = partial(_reduce, torch.var, correction=0)


def count_nonzero(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    return sum(x != 0, axis, keepdims)


def argmax(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return (x.byte() if x.dtype == torch.bool else x).argmax(axis, keepdims)


def argmin(x: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return (x.byte() if x.dtype == torch.bool else x).argmin(axis, keepdims)


def _cumulate(
    function: Any,
    initial: int,
    x: Tensor,
    axis: int | None = None,
    include_initial: bool = False,
    dtype: torch.dtype | None = None,
) -> Tensor:
    if axis is None and x.ndim != 1:
        raise ValueError(f"a cumulative function needs an axis for shape {tuple(x.shape)}")
    result: Tensor = function(x, axis or 0, dtype=dtype)
    if not include_initial:
        return result
    shape = list(result.shape)
    shape[axis or 0] = 1
    return torch.cat([result.new_full(shape, initial), result], axis or 0)


cumulative_prod = partial(_cumulate, torch.cumprod, 1)
cumulative_sum = partial(_cumulate, torch.cumsum, 0)


def diff(x: Tensor, axis: int = -1, n: int = 1, **edges: Tensor) -> Tensor:
    return torch.diff(x, n, axis, **edges)


def sort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    return x.sort(dim=axis, descending=descending, stable=True).values


def argsort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = True) -> Tensor:
    return x.argsort(dim=axis, descending=descending, stable=True)


def searchsorted(sorted_values: Tensor, x: Tensor, side: str = "left") -> Tensor:
    return torch.searchsorted(sorted_values.contiguous(), x.contiguous(), side=side)


def vecdot(a: Tensor, b: Tensor, axis: int = -1) -> Tensor:
    return (a.movedim(axis, -1).conj() * b.movedim(axis, -1)).sum(-1)


def tensordot(a: Tensor, b: Tensor, axes: Any = 2) -> Tensor:
    return _on_tensors(partial(torch.tensordot, dims=axes), a, b)


def _listed(value: int | Sequence[int]) -> tuple[int, ...]:
    return tuple(value) if isinstance(value, Sequence) else (value,)


def _axes(x: Tensor, axis: Axes) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else _listed(axis)
