"""Reads a number as the parser does, in code that Dynamo traces."""

import sys
from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import has_static_value

from . import private
from .private_dynamo import ask_if_array, at_compile_time, read_value

PLAIN_NUMBERS = (int, float, complex, torch.SymInt, torch.SymFloat, torch.SymBool)
# The kinds of number that each type takes.
NUMBER_KINDS = {"bool": "b", "int": "i", "float": "if", "complex": "ifc", "Scalar": "bifc"}


def is_numpy(value: Any) -> bool:
    """Dynamo shows a NumPy scalar as an array too."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_array(value: Any, if_unknown: bool) -> bool:
    """Whether a NumPy value is no scalar, which cannot be told of one that the traced code made."""
    is_array = value.ndim > 0 or if_unknown
    if value.ndim == 0:
        at_compile_time(ask_if_array)
    return bool(is_array)


def number_kind(value: Any) -> str:
    if isinstance(value, (bool, torch.SymBool)):
        return "b"
    if isinstance(value, (int, torch.SymInt)):
        return "i"
    if isinstance(value, (float, torch.SymFloat)):
        return "f"
    if isinstance(value, complex):
        return "c"
    return _kind_of_array(value) if isinstance(value, torch.Tensor) or is_numpy(value) else "?"


def number(value: Any, type_: str, subject: str) -> Any:
    """What PyTorch takes for an argument of that type. `subject` names it in an error."""
    if is_numpy(value):
        at_compile_time(read_value)
    if isinstance(value, PLAIN_NUMBERS):
        return _varying(value) if type_ == "Scalar" else value
    if type_ not in ("int", "Scalar"):
        raise TypeError(
            f"{subject} is computed from arrays, but a {type_} is a constant of the graph: "
            "compute it outside, or declare a Scalar"
        )
    return torch.as_tensor(value).item()


def _kind_of_array(value: Any) -> str:
    """The parser reads a NumPy scalar as its kind, and an integer from any array."""
    tensor = torch.as_tensor(value)
    if tensor.ndim:
        return "?"
    if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool:
        kind = "f" if tensor.is_floating_point() else "c" if tensor.is_complex() else "b"
        is_array = isinstance(value, torch.Tensor) or is_numpy_array(value, if_unknown=False)
        return "?" if is_array else kind
    return "i"


def _varying(value: Any) -> Any:
    """The compiler fixes a float that varies, unless it comes out of a tensor."""
    if isinstance(value, float) and not has_static_value(value) and _can_read_tensors():
        # Inductor would see through a product with 1, and lose the number.
        return (-(torch.full((), -1.0, dtype=torch.float64, device="cpu") * value)).item()
    return value


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _can_read_tensors() -> bool:
    return private.traces_item()
