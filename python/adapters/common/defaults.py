"""Gives a dtype and a device to what a formula makes of Python's numbers, integers or bools.

Each framework would choose its own. Here they are those of the formula's gradient or tangent, which
is the first tensor in `seeds`.
"""

from typing import Any

from .calls import leaves


def floating(xp: Any, seeds: list[Any], x: Any, *scalars: Any) -> Any:
    """The tensor with a floating dtype, unless the `scalars` that it meets are all integers."""
    if x is None or xp.is_inexact(x) or (scalars and all(isinstance(n, int) for n in scalars)):
        return x
    return xp.astype(x, _float_dtype(xp, seeds, holds_counts=x.dtype != xp.bool))


def create(xp: Any, seeds: list[Any], function: str, *args: Any, **options: Any) -> Any:
    """Calls one of the standard's creation functions."""
    device = next((xp.device_of(each) for each in leaves(seeds) if hasattr(each, "dtype")), None)
    return getattr(xp, function)(*args, **options, device=device)


def create_floats(xp: Any, seeds: list[Any], function: str, *args: Any, **options: Any) -> Any:
    dtype = _float_dtype(xp, seeds, holds_counts=function in ("arange", "linspace"))
    if any(isinstance(each, complex) for each in args):
        dtype = xp.promote_types(dtype, xp.complex64)
    return create(xp, seeds, function, *args, **options, dtype=dtype)


def _float_dtype(xp: Any, seeds: list[Any], holds_counts: bool) -> Any:
    """Narrower floats than float32 cannot count beyond a few hundred."""
    floats = (each for each in leaves(seeds) if hasattr(each, "dtype") and xp.is_inexact(each))
    dtype = next((xp.real(each).dtype for each in floats), xp.float32)
    return xp.float32 if holds_counts and xp.finfo(dtype).bits < 32 else dtype
