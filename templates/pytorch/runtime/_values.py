"""Recognises the values that the extension's parsers take, and makes them PyTorch's own."""

from numbers import Complex, Integral, Real
from typing import Any

import torch
from torch.utils.dlpack import from_dlpack

_PYTHON_DTYPES = {
    bool: torch.bool,
    int: torch.int64,
    float: torch.float64,
    complex: torch.complex128,
}
_CONSTANTS = {
    "ScalarType": torch.dtype,
    "Layout": torch.layout,
    "MemoryFormat": torch.memory_format,
}
_NUMBERS: dict[str, tuple[type, ...]] = {
    "int": (int, torch.SymInt, Integral),
    "float": (float, int, torch.SymFloat, torch.SymInt, Real),
    "complex": (complex, float, int, torch.SymFloat, torch.SymInt, Complex),
}


def matches(value: Any, type_: str) -> bool:
    if type_[-1] == "?":
        return value is None or matches(value, type_[:-1])
    if type_[-1] == "]":
        return isinstance(value, list | tuple) and all(matches(each, type_[:-2]) for each in value)
    if type_ == "Tensor":
        return isinstance(value, torch.Tensor) or hasattr(value, "__dlpack__")
    if isinstance(value, torch.Tensor):
        return False
    if isinstance(value, bool | torch.SymBool):
        return type_ in ("bool", "Scalar")
    if type_ in _NUMBERS or type_ == "Scalar":
        return isinstance(value, _NUMBERS.get(type_, _NUMBERS["complex"]))
    if type_ == "str":
        return isinstance(value, str)
    if type_ == "bool":
        return type(value).__module__ == "numpy" and type(value).__name__.startswith("bool")
    return _constant(value, type_) is not None


def converted(value: Any, type_: str) -> Any:
    """`value`, which matches `type_`, as PyTorch's operators take it."""
    type_ = type_.removesuffix("?")
    if value is None or isinstance(value, torch.Tensor):
        return value
    if type_[-1] == "]":
        return [converted(each, type_[:-2]) for each in value]
    if type_ == "Tensor":
        return from_dlpack(value)
    if type_ in _CONSTANTS or type_ == "Device":
        return _constant(value, type_)
    return bool(value) if type_ == "bool" and not isinstance(value, torch.SymBool) else value


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _constant(value: Any, type_: str) -> Any:
    """The dtype, layout, memory format or device that `value` stands for, or None."""
    if type_ == "Device":
        if type(value).__name__ == "device":
            return torch.device(str(value))
        if isinstance(value, int):
            return torch.device("cuda", value)
        is_name = isinstance(value, str) and _constant(value, "ScalarType") is None
        return torch.device(value) if is_name else None
    if isinstance(value, type) and value in _PYTHON_DTYPES:
        value = _PYTHON_DTYPES[value]
    # Every framework spells these as a name, perhaps after its own and a dot.
    name = value.__name__ if isinstance(value, type) else str(value)
    found = vars(torch).get(name.rpartition(".")[2])
    return found if isinstance(found, _CONSTANTS.get(type_, ())) else None
