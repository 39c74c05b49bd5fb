"""Compares what two runs gave."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from .call import is_tensor

# A few roundings of the dtype, or more where sums in another order can drift further.
_TOLERANCES = {
    "float8_e5m2": 2**-2,
    "float8_e4m3fn": 2**-3,
    "bfloat16": 2**-6,
    "float16": 2**-9,
    "float32": 2**-15,
    "complex64": 2**-15,
    "float64": 2**-36,
    "complex128": 2**-36,
}


def difference(first: Mapping[str, Any], second: Mapping[str, Any], exact: bool = False) -> str:
    """Where two sets of labelled values first disagree, or "" if they do not."""
    if first.keys() != second.keys():
        return f"one run gave {list(first)} and the other {list(second)}"
    for label, ours in first.items():
        theirs = second[label]
        if not (is_tensor(ours) and is_tensor(theirs)):
            found = _scalar_difference(ours, theirs)
        elif (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            found = f"is {ours.dtype} {ours.shape}, then {theirs.dtype} {theirs.shape}"
        else:
            found = array_difference(values_of(ours), values_of(theirs), dtype_name(ours), exact)
        if found:
            return f"{label} {found}"
    return ""


def _scalar_difference(a: Any, b: Any) -> str:
    inexact = isinstance(a, float | complex) and isinstance(b, float | complex)
    same = np.isclose(a, b, equal_nan=True) if inexact else a == b
    return "" if same else f"is {a!r}, then {b!r}"


def array_difference(a: Any, b: Any, dtype: str, exact: bool = False) -> str:
    """For the values of two tensors that have one shape and this dtype."""
    if not exact and (tolerance := _TOLERANCES.get(dtype)):
        # Cancellation leaves small elements with the rounding errors of typical ones.
        finite = np.abs(a[np.isfinite(a)])
        typical = finite.mean() if finite.size else 0
        same = np.isclose(a, b, rtol=tolerance, atol=tolerance * typical, equal_nan=True)
    else:
        same = (a == b) | ((a != a) & (b != b))
    if same.all():
        return ""
    at = tuple(map(int, np.argwhere(~same)[0]))
    return f"differs in {np.sum(~same)} of {same.size} elements; at {at}, {a[at]} became {b[at]}"


def dtype_name(tensor: Any) -> str:
    return str(tensor.dtype).rpartition(".")[2]


def values_of(tensor: Any) -> Any:
    if not tensor.is_floating_point():
        return tensor.numpy()
    if dtype_name(tensor) in _TOLERANCES:
        return np.array(tensor.tolist(), np.float64).reshape(tensor.shape)
    # The other floats are one byte each and cannot be read as numbers.
    extension = sys.modules[f"{type(tensor).__module__.removesuffix('._C')}._C"]
    return np.frombuffer(extension._element_bytes(tensor), np.uint8).reshape(tensor.shape)
