"""Takes views of any framework's array, and makes one of Python's or NumPy's numbers."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

extension: Any = import_module("..._C", __package__)

# The kinds of number, from the lowest, as they stand in the names of dtypes.
_KINDS = ("bool", "int", "float", "complex")


def is_instance(value: Any, module: str, name: str) -> bool:
    """Without importing the module."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name, ()))


def is_lazy(value: Any) -> bool:
    return is_instance(value, "dask.array", "Array")


def is_data(value: Any) -> bool:
    is_python = isinstance(value, (int, float, complex, list, tuple, range))
    return is_python or is_instance(value, "numpy", "generic")


def is_array(value: Any) -> bool:
    if is_instance(value, "torch", "Tensor") or is_instance(value, "jax", "Array"):
        return True
    return not is_data(value) and (is_lazy(value) or hasattr(value, "__dlpack__"))


def dtype_name(array: Any) -> str:
    if is_instance(array, "torch", "Tensor"):
        return str(array.dtype).rpartition(".")[2]
    return str(getattr(array.dtype, "name", array.dtype)).rpartition(".")[2]


def permuted(array: Any, order: Sequence[int]) -> Any:
    if list(order) == list(range(len(order))):
        return array
    if is_instance(array, "torch", "Tensor"):
        return array.permute(tuple(order))
    if _namespace(array):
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
    if xp := _namespace(array):
        return xp.broadcast_to(array[index], tuple(shape))
    tensor = extension.from_dlpack(array)
    strides = [0 if size == 1 else tensor.stride(axis) for axis, size in enumerate(tensor.shape)]
    strides[new_axes.start : new_axes.start] = [0] * len(new_axes)
    return _view(tensor, shape, strides)


def numbers_in(data: Any) -> Any:
    """As a NumPy array, or None if it holds anything else."""
    import numpy as np

    array = np.asarray(data)
    return array if _kind(array.dtype.name) >= 0 else None


def dtype_for(numbers: Sequence[Any], allowed: Sequence[str]) -> str:
    """The one that NumPy gives them all if it is allowed, or else the widest of the nearest kind.

    No number is given a dtype of a lower kind, so the contract refuses a float for an integer.
    """
    import numpy as np

    own: str = np.result_type(*[each.dtype for each in numbers]).name
    lowest = max([_kind(each.dtype.name) if 0 not in each.shape else 0 for each in numbers])
    kinds = [_kind(each) for each in allowed if _kind(each) >= lowest]
    if own in allowed or not kinds:
        return own
    nearest = [each for each in allowed if _kind(each) == min(kinds)]
    return next(
        (each for bits in ("128", "64", "32") for each in nearest if bits in each), nearest[0]
    )


def from_numbers(numbers: Any, dtype: str, model: Any, on_host: bool) -> Any:
    """An array of the kind of `model`, on its device. With no model, it is NumPy's."""
    import numpy as np

    if is_instance(model, "torch", "Tensor") and "int" not in dtype:
        torch = sys.modules["torch"]
        return torch.tensor(numbers).to("cpu" if on_host else model.device, getattr(torch, dtype))
    # Only from Python's integers does NumPy refuse one that does not fit.
    is_narrowed = "int" in dtype and numbers.dtype.name != dtype
    array = np.asarray(numbers.tolist() if is_narrowed else numbers, dtype).reshape(numbers.shape)
    if model is None or on_host or is_lazy(model):
        return array
    if is_instance(model, "torch", "Tensor"):
        return sys.modules["torch"].tensor(array, device=model.device)
    xp = _namespace(model)
    return xp.asarray(array) if xp else extension.from_dlpack(array)


def _kind(dtype: str) -> int:
    return next((at for at, word in enumerate(_KINDS) if word in dtype), -1)


def _namespace(array: Any) -> Any:
    """The module of an array that is made in NumPy's image."""
    if is_instance(array, "jax", "Array"):
        return sys.modules["jax"].numpy
    types = ("numpy", "ndarray"), ("cupy", "ndarray"), ("dask.array", "Array")
    return next((sys.modules[each[0]] for each in types if is_instance(array, *each)), None)


def _view(tensor: Any, shape: Sequence[int], strides: Sequence[int]) -> Any:
    """A placeholder that is made of a real tensor shares its memory."""
    offset = tensor.storage_offset()
    return extension._placeholder(tensor, tuple(shape), tuple(strides), offset, tensor.dtype)
