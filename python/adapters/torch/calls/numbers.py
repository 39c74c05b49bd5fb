"""Reads numbers and NumPy's scalars, in code that Dynamo traces."""

import sys
from typing import Any

import torch

from ..private.dynamo import ask_if_array, at_compile_time, read_value

PLAIN_NUMBERS = (int, float, complex, torch.SymInt, torch.SymFloat, torch.SymBool)


def is_numpy(value: Any) -> bool:
    """Dynamo shows a NumPy scalar as an array too."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def is_numpy_dtype(value: Any) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.dtype)


def is_numpy_array(value: Any) -> bool | None:
    """Whether a NumPy value is no scalar, which cannot be told of one that the traced code made."""
    is_array = True if value.ndim else None
    if value.ndim == 0:
        at_compile_time(ask_if_array)
    return is_array


def example_of(value: Any) -> Any:
    """A number of the same kind, which does not fix one that varies. A bool never does vary."""
    if isinstance(value, (bool, torch.SymBool)):
        return bool(value)
    if isinstance(value, PLAIN_NUMBERS):
        is_int = isinstance(value, (int, torch.SymInt))
        return 0 if is_int else 0j if isinstance(value, complex) else 0.0
    tensor = torch.as_tensor(value)
    if tensor.dtype == torch.bool:
        return number(value, "bool", "a bool")
    return 0.0 if tensor.is_floating_point() else 0j if tensor.is_complex() else 0


def number(value: Any, type_: str, subject: str) -> Any:
    """What PyTorch takes for an argument of that type. `subject` names it in an error."""
    if is_numpy(value):
        at_compile_time(read_value)
    if isinstance(value, PLAIN_NUMBERS):
        return value
    if type_ not in ("int", "Scalar"):
        raise TypeError(
            f"{subject} is computed from arrays, but a {type_} has to be a Python number: "
            "compute it outside, or declare a Scalar"
        )
    return torch.as_tensor(value).item()
