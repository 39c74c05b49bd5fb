"""Makes an array of a number, a NumPy scalar or nested lists."""

import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..common.calls import leaves
from .arrays import dtype_name, extension, is_instance, is_lazy, namespace_of

# The kinds of number, from the lowest, as they stand in the names of dtypes.
_KINDS = ("bool", "int", "float", "complex")
_OF_PYTHON = {"float32": "float64", "complex64": "complex128"}


class Numbers(NamedTuple):
    """`dtype` is the one that they would have by themselves."""

    data: Any
    dtype: str
    is_empty: bool


def numbers_in(data: Any, model: Any) -> Numbers | None:
    """None if it holds anything else. `model` is the array whose kind they are to have, if any."""
    if "numpy.ma" in sys.modules and any(
        is_instance(x, "numpy.ma", "MaskedArray") for x in leaves(data)
    ):
        return None
    if is_instance(model, "torch", "Tensor"):
        # `torch.compile` cannot ask NumPy for a dtype. A tensor in a list would lose its gradient.
        if any(is_instance(each, "torch", "Tensor") for each in leaves(data)):
            return None
        tensor = sys.modules["torch"].tensor(data, device="cpu")
        dtype = dtype_name(tensor)
        return Numbers(data, _OF_PYTHON.get(dtype, dtype), tensor.numel() == 0)
    import numpy as np

    array = np.asarray(data)
    return (
        Numbers(array, array.dtype.name, array.size == 0) if _kind(array.dtype.name) >= 0 else None
    )


def dtype_for(group: Sequence[Numbers], allowed: Sequence[str]) -> str:
    """Their own if it is allowed, or else the widest of the nearest kind that is.

    No number is given a dtype of a lower kind, so the contract refuses a float for an integer.
    """
    highest = max([0 if each.is_empty else _kind(each.dtype) for each in group])
    own = _widest([x.dtype for x in group if x.is_empty or _kind(x.dtype) == highest])
    kinds = [_kind(each) for each in allowed if _kind(each) >= highest]
    if own in allowed or not kinds:
        return own
    return _widest([each for each in allowed if _kind(each) == min(kinds)])


def as_array(numbers: Numbers, dtype: str, model: Any, on_host: bool) -> Any:
    """Of the kind of `model`, and on its device. With no model, it is NumPy's."""
    if is_instance(model, "torch", "Tensor"):
        torch, device = sys.modules["torch"], "cpu" if on_host else model.device
        if "int" in dtype:
            _check_range(numbers.data, torch.iinfo(getattr(torch, dtype)), dtype)
        return torch.tensor(numbers.data, dtype=getattr(torch, dtype), device=device)
    import numpy as np

    if "int" in dtype and not numbers.is_empty:
        _check_range([int(numbers.data.min()), int(numbers.data.max())], np.iinfo(dtype), dtype)
    array = numbers.data.astype(dtype, copy=False)
    if model is None or on_host or is_lazy(model):
        return array
    xp = namespace_of(model)
    return xp.asarray(array) if xp else extension.from_dlpack(array)


def _check_range(integers: Any, limits: Any, dtype: str) -> None:
    for each in leaves(integers):
        if not limits.min <= each <= limits.max:
            raise OverflowError(f"{each} does not fit {dtype}, which the contract asks for")


def _kind(dtype: str) -> int:
    kinds = [at for at, word in enumerate(_KINDS) if word in dtype]
    return kinds[0] if kinds else -1


def _widest(dtypes: Sequence[str]) -> str:
    by_width = [each for bits in ("128", "64", "32", "16") for each in dtypes if bits in each]
    return (by_width or dtypes)[0]
