"""Recognises the values that the extension's parsers take, and makes them PyTorch's own."""

import operator
from importlib import import_module
from numbers import Complex, Real
from typing import Any

import torch
from torch.utils.dlpack import from_dlpack

_EXTENSION = import_module("..._C", __package__)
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
    "float": (float, int, torch.SymFloat, torch.SymInt, Real),
    "complex": (complex, float, int, torch.SymFloat, torch.SymInt, Complex),
}
_PLAIN_NUMBERS = (int, float, complex, torch.SymInt, torch.SymFloat, torch.SymBool)


def is_foreign(value: Any) -> bool:
    """Whether `value`, which matches a tensor type, is or holds another framework's array."""
    if isinstance(value, list | tuple):
        return any(is_foreign(each) for each in value)
    return not (value is None or isinstance(value, torch.Tensor | torch.fx.Proxy))


def matches(value: Any, type_: str) -> bool:
    if isinstance(value, torch.fx.Proxy):
        return True
    if type_[-1] == "?":
        return value is None or matches(value, type_[:-1])
    if type_[-1] == "]":
        return isinstance(value, list | tuple) and all(matches(each, type_[:-2]) for each in value)
    return _matches_one(value, type_)


def _matches_one(value: Any, type_: str) -> bool:
    if type_ == "Tensor":
        # The compiler cannot ask a symbolic number for an attribute.
        return not isinstance(value, _PLAIN_NUMBERS) and hasattr(value, "__dlpack__")
    if isinstance(value, bool | torch.SymBool):
        return type_ in ("bool", "Scalar")
    if type_ == "int":
        is_integer = isinstance(value, int | torch.SymInt)
        return is_integer or (not isinstance(value, _PLAIN_NUMBERS) and hasattr(value, "__index__"))
    if isinstance(value, torch.Tensor):
        return False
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
    if value is None or isinstance(value, torch.fx.Proxy):
        return value
    if type_[-1] == "]":
        return [converted(each, type_[:-2]) for each in value]
    if type_ == "Tensor":
        # By way of our own tensor, which exports nothing that PyTorch would abort on.
        is_torch = isinstance(value, torch.Tensor)
        return value if is_torch else from_dlpack(_EXTENSION.from_dlpack(value))
    if type_ == "int" and not isinstance(value, _PLAIN_NUMBERS):
        return operator.index(value)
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
