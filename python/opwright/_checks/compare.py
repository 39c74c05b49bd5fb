"""Compares what two runs gave."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .. import _C
from .._C import Tensor

# A few roundings of the dtype, or more where sums in another order can drift further.
_TOLERANCES = {
    _C.float8_e5m2: 2**-2,
    _C.float8_e4m3fn: 2**-3,
    _C.bfloat16: 2**-6,
    _C.float16: 2**-9,
    _C.float32: 2**-15,
    _C.complex64: 2**-15,
    _C.float64: 2**-36,
    _C.complex128: 2**-36,
}


def difference(first: Mapping[str, Any], second: Mapping[str, Any], exact: bool = False) -> str:
    """Where two sets of labelled values first disagree, or "" if they do not."""
    if first.keys() != second.keys():
        return f"one run gave {list(first)} and the other {list(second)}"
    for label, ours in first.items():
        theirs = second[label]
        if not isinstance(ours, Tensor) or not isinstance(theirs, Tensor):
            found = _scalar_difference(ours, theirs)
        elif (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
            found = f"is {ours.dtype} {ours.shape}, then {theirs.dtype} {theirs.shape}"
        else:
            found = _element_difference(
                ours, theirs, 0 if exact else _TOLERANCES.get(ours.dtype, 0)
            )
        if found:
            return f"{label} {found}"
    return ""


def _scalar_difference(a: Any, b: Any) -> str:
    inexact = isinstance(a, float | complex) and isinstance(b, float | complex)
    same = np.isclose(a, b, equal_nan=True) if inexact else a == b
    return "" if same else f"is {a!r}, then {b!r}"


def _element_difference(first: Tensor, second: Tensor, tolerance: float) -> str:
    a, b = _values(first), _values(second)
    if tolerance:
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


def _values(tensor: Tensor) -> Any:
    if tensor.dtype in _TOLERANCES:
        return tensor.to(_C.complex128 if tensor.dtype.is_complex else _C.float64).numpy()
    # What is left of the floats are the formats that cannot be cast, so their bits are compared.
    return (tensor.view(_C.uint8) if tensor.dtype.is_floating_point else tensor).numpy()
