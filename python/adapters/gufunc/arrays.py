"""Tells arrays from other values, and takes views of any framework's."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

extension: Any = import_module("..._C", __package__)


def is_instance(value: Any, module: str, name: str) -> bool:
    """Without importing the module."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_lazy(value: Any) -> bool:
    return is_instance(value, "dask.array", "Array")


def is_data(value: Any) -> bool:
    is_python = isinstance(value, (int, float, complex, list, tuple))
    return is_python or is_instance(value, "numpy", "generic")


def is_array(value: Any) -> bool:
    if is_instance(value, "torch", "Tensor") or namespace_of(value):
        return True
    return not is_data(value) and hasattr(type(value), "__dlpack__")


def dtype_name(array: Any) -> str:
    if is_instance(array, "torch", "Tensor"):
        return str(array.dtype).rpartition(".")[2]
    return str(getattr(array.dtype, "name", array.dtype)).rpartition(".")[2]


def permuted(array: Any, order: Sequence[int]) -> Any:
    if list(order) == list(range(len(order))):
        return array
    if is_instance(array, "torch", "Tensor"):
        return array.permute(tuple(order))
    if namespace_of(array):
        return array.transpose(tuple(order))
    tensor = extension.from_dlpack(array)
    return _view(tensor, [tensor.shape[i] for i in order], [tensor.stride(i) for i in order])


def expanded(array: Any, shape: Sequence[Any], new_axes: range) -> Any:
    """Axes are added at those positions, and those of size 1 repeated, to give `shape`."""
    index = (*[slice(None)] * new_axes.start, *[None] * len(new_axes), ...)
    if is_instance(array, "torch", "Tensor"):
        return array[index].expand(tuple(shape))
    if is_instance(array, "numpy", "ndarray"):
        # A masked array must stay one, so that it is refused.
        return sys.modules["numpy"].broadcast_to(array[index], tuple(shape), subok=True)
    if xp := namespace_of(array):
        return xp.broadcast_to(array[index], tuple(shape))
    tensor = extension.from_dlpack(array)
    strides = [0 if size == 1 else tensor.stride(axis) for axis, size in enumerate(tensor.shape)]
    strides[new_axes.start : new_axes.start] = [0] * len(new_axes)
    return _view(tensor, shape, strides)


def overlap(given: Sequence[Any]) -> bool:
    """Whether any of NumPy's arrays among these repeats an element, or shares one with another."""
    own = [each for each in given if is_instance(each, "numpy", "ndarray") and each.size]
    if any(n > 1 and not step for x in own for n, step in zip(x.shape, x.strides, strict=True)):
        return True
    return any(sys.modules["numpy"].shares_memory(x, y) for i, x in enumerate(own) for y in own[:i])


def namespace_of(array: Any) -> Any:
    """The module of an array that is made in NumPy's image."""
    for module, name in (("numpy", "ndarray"), ("cupy", "ndarray"), ("dask.array", "Array")):
        if is_instance(array, module, name):
            return sys.modules[module]
    return sys.modules["jax"].numpy if is_instance(array, "jax", "Array") else None


def _view(tensor: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
    """A placeholder that is made of a real tensor shares its memory."""
    offset = tensor.storage_offset()
    return extension._placeholder(tensor, tuple(shape), tuple(strides), offset, tensor.dtype)
