"""Puts a call's arguments in the one form that tracing works on, and refuses what it cannot."""

import operator as builtin
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import jax
import jax.export
import jax.numpy as jnp
import numpy as np

from ..common.calls import map_leaves
from ..common.description import Argument, Operator, Values

extension: Any = import_module("..._C", __package__)
PACKAGE = extension.__name__.removesuffix("._C")

_NUMBERS = {"bool": bool, "int": builtin.index, "float": float, "complex": complex}


@dataclass(frozen=True)
class Seed:
    """A `Generator`, as the eight bytes that were drawn from its key."""

    bits: Any


def base_type(argument: Argument) -> str:
    return argument.type.rstrip("?[]")


def is_symbolic(value: Any) -> bool:
    return bool(jax.export.is_symbolic_dim(value))


def is_inexact(array: Any) -> bool:
    return bool(jnp.issubdtype(array.dtype, jnp.inexact))


def as_arrays(operands: Sequence[Any]) -> list[Any]:
    """A rule may be given Python's numbers, or NumPy's arrays, for what a transformation was."""
    return [jnp.asarray(each) for each in operands]


def check_width(dtype: Any, subject: str) -> None:
    if jax.dtypes.canonicalize_dtype(dtype) != dtype:
        raise TypeError(
            f"{subject} {dtype}, which JAX would narrow: call "
            'jax.config.update("jax_enable_x64", True) first'
        )


def complete(operator: Operator, given: Values) -> Values:
    """Every argument, as JAX arrays, seeds, NumPy dtypes, Python's numbers and names."""
    values = {}
    for argument in operator.arguments:
        value = given.get(argument.name, argument.default)
        subject = f"{operator.name}(): argument '{argument.name}'"
        values[argument.name] = map_leaves(_reader(argument, subject), value)
    return values


def _reader(argument: Argument, subject: str) -> Any:
    kind = base_type(argument)

    def read(value: Any) -> Any:
        if kind == "Tensor":
            if argument.dtype:
                check_width(dtype_named(argument.dtype), f"{subject} must be")
            return _array(value, subject)
        if kind == "Generator":
            return value if isinstance(value, Seed) else _seed(value, subject)
        if is_symbolic(value) and kind in ("int", "float", "Scalar"):
            return value
        if isinstance(value, jax.core.Tracer) or is_symbolic(value):
            raise TypeError(
                f"{subject} is traced, but its type is {kind}, whose value must be known: list it "
                "in static_argnames, close over it, or make it a Tensor in the schema"
            )
        return _plain(kind, value, subject)

    return read


def dtype_named(name: str) -> Any:
    if not hasattr(jnp, name):
        raise TypeError(f"JAX has no dtype {name}")
    return jnp.dtype(getattr(jnp, name))


def _array(value: Any, subject: str) -> Any:
    if isinstance(value, jax.Array):
        return value
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(
            f"{subject} is a masked array, whose mask would be lost: pass array.filled()"
        )
    if hasattr(value, "dtype"):
        check_width(dtype_named(extension._dtype_name(value.dtype)), f"{subject} is")
    if isinstance(value, np.ndarray | np.generic) or not hasattr(value, "__dlpack__"):
        return jnp.asarray(value)
    # JAX would miss a later write, or that a tensor is lazily negated.
    return jnp.from_dlpack(extension.from_dlpack(value, copy=True))


def _seed(key: Any, subject: str) -> Seed:
    if not isinstance(key, jax.Array):
        raise TypeError(f"{subject} must be a JAX key here, not {type(key).__name__}")
    return Seed(jax.random.bits(key, (2,), jnp.uint32))


def _plain(kind: str, value: Any, subject: str) -> Any:
    if kind == "Scalar":
        return value.item() if hasattr(value, "item") else value
    if kind == "ScalarType":
        return dtype_named(extension._dtype_name(value))
    if kind == "Device":
        raise TypeError(
            f"{subject} cannot be given under JAX: leave it out, and use jax.device_put"
        )
    if kind in _NUMBERS:
        return _NUMBERS[kind](value)  # type: ignore[operator]
    # Any framework's layout or memory format ends in the name that we give it.
    return value if kind == "str" else str(value).rpartition(".")[2]
