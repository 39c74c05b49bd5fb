"""JAX as the `xp` of formulas: `jax.numpy`, and what formulas need beyond the standard."""

from typing import Any

import jax.numpy as jnp

from .values import is_inexact as is_inexact


def __getattr__(name: str) -> Any:
    if name.startswith("__"):
        raise AttributeError(name)
    return globals().setdefault(name, getattr(jnp, name))


def widened(x: Any) -> Any:
    is_narrow = x.dtype.itemsize < jnp.result_type(int).itemsize
    return x.astype(int) if is_narrow and jnp.issubdtype(x.dtype, jnp.integer) else x


def device_of(x: Any) -> None:
    """A new array goes wherever those are that it meets."""


def subscript(x: Any, *indices: Any) -> Any:
    """`x[indices]`, but that JAX would take the nearest element for an index out of range."""
    axes = [each for each in indices if each is not None]
    gap = next((at for at, each in enumerate(axes) if each is ...), len(axes))
    for at, index in enumerate(axes[: x.ndim + 1]):
        if isinstance(index, int):
            size = x.shape[at if at < gap else at - len(axes)]
            if isinstance(size, int) and not -size <= index < size:
                raise IndexError(f"index {index} is out of bounds for an axis of size {size}")
    return x[indices]
