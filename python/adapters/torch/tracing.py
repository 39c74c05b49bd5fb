"""Gives Dynamo a Python twin of each function, since it cannot look into the extension's parser.

This is the one place where Python matches a call. It takes what the parser does.
"""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch.fx.experimental.symbolic_shapes import has_static_value

from ..common.calls import choose, map_leaves
from ..common.description import Function, Target
from . import private
from .routes import target_of
from .values import extension

if TYPE_CHECKING:
    from .library import Library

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
_OWN_KINDS = (extension.dtype, extension.layout, extension.memory_format)
_OWN_NAMES = {
    id(each): str(each).rpartition(".")[2]
    for each in vars(extension).values()
    if isinstance(each, _OWN_KINDS)
}
_PLAIN_NUMBERS = (int, float, complex, torch.SymInt, torch.SymFloat, torch.SymBool)
# The kinds of number that each type takes.
_NUMBERS = {"bool": "b", "int": "i", "float": "if", "complex": "ifc", "Scalar": "bifc"}


def substitute(library: "Library", function: Function) -> None:
    if not any(map(library.traces, function.forms)):
        return
    targets = [target_of(library, function.name, form) for form in function.forms]
    for original in {operator.attrgetter(path)(extension) for path in function.paths}:
        replace = torch.compiler.substitute_in_graph(original, skip_signature_check=True)
        replace(_twin(function, targets))


def _twin(function: Function, targets: Sequence[Target]) -> Callable[..., Any]:
    name, forms = function.name, function.forms

    def call(*args: Any, **kwargs: Any) -> Any:
        _finish_registering()
        position, given = choose(name, forms, args, kwargs, _fits)
        for each in forms[position].parameters:
            if each.name in given:
                given[each.name] = _converted(given[each.name], each.type.rstrip("?[]"))
        return targets[position](given)

    return call


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _finish_registering() -> None:
    """The compiler runs this as it traces, and leaves it out of the graph."""
    extension._kept["torch"].finish()


def _fits(value: Any, type_: str) -> bool:
    if type_ in _NUMBERS:
        return _number_kind(value) in _NUMBERS[type_]
    if type_ == "Tensor":
        # The compiler cannot ask a symbolic number for an attribute.
        is_known = isinstance(value, torch.Tensor) or _is_numpy(value)
        return is_known or (not isinstance(value, _PLAIN_NUMBERS) and hasattr(value, "__dlpack__"))
    if type_ == "str":
        return isinstance(value, str)
    if type_ == "Generator":
        return isinstance(value, torch.Generator)
    if isinstance(value, (torch.Tensor, bool, float)):
        return False
    return _constant(value, type_) is not None


def _is_numpy(value: Any) -> bool:
    """Dynamo shows a NumPy scalar as an array too."""
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(value, numpy.ndarray)


def _number_kind(value: Any) -> str:
    if isinstance(value, (bool, torch.SymBool)):
        return "b"
    if isinstance(value, (int, torch.SymInt)):
        return "i"
    if isinstance(value, (float, torch.SymFloat)):
        return "f"
    if isinstance(value, complex):
        return "c"
    return _kind_of_array(value) if isinstance(value, torch.Tensor) or _is_numpy(value) else "?"


def _kind_of_array(value: Any) -> str:
    """The parser reads a NumPy scalar as its kind, and an integer from any array."""
    tensor = torch.as_tensor(value)
    if tensor.ndim:
        return "?"
    if tensor.is_floating_point() or tensor.is_complex() or tensor.dtype == torch.bool:
        kind = "f" if tensor.is_floating_point() else "c" if tensor.is_complex() else "b"
        return "?" if isinstance(value, torch.Tensor) else kind
    return "i"


def _converted(value: Any, type_: str) -> Any:
    if type_ in _CONSTANTS or type_ == "Device":
        return map_leaves(lambda each: _constant(each, type_), value)
    if type_ in _NUMBERS:
        return map_leaves(_scalar if type_ == "Scalar" else _number, value)
    return map_leaves(lambda each: torch.as_tensor(each) if _is_numpy(each) else each, value)


def _scalar(value: Any) -> Any:
    """The compiler fixes a float that varies, unless it comes out of a tensor."""
    if isinstance(value, float) and not has_static_value(value) and _can_read_tensors():
        # Inductor would see through a product with 1, and lose the number.
        return (-(torch.full((), -1.0, dtype=torch.float64, device="cpu") * value)).item()
    return _number(value)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _can_read_tensors() -> bool:
    return private.traces_item()


def _number(value: Any) -> Any:
    return value if isinstance(value, _PLAIN_NUMBERS) else torch.as_tensor(value).item()


def _constant(value: Any, type_: str) -> Any:
    """The dtype, layout, memory format or device that `value` stands for, or None."""
    # In 2.9 the compiler cannot pass one of the package's own objects to such a function.
    return _constant_named(_OWN_NAMES[id(value)] if isinstance(value, _OWN_KINDS) else value, type_)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _constant_named(value: Any, type_: str) -> Any:
    if type_ == "Device":
        if type(value).__name__ == "device":
            return torch.device(str(value))
        if isinstance(value, int):
            return torch.device("cuda", value)
        is_name = isinstance(value, str) and _constant_named(value, "ScalarType") is None
        return torch.device(value) if is_name else None
    if isinstance(value, type) and value in _PYTHON_DTYPES:
        value = _PYTHON_DTYPES[value]
    # Every framework spells these as a name, perhaps after its own and a dot.
    name = value.__name__ if isinstance(value, type) else str(value)
    found = vars(torch).get(name.rpartition(".")[2])
    return found if isinstance(found, _CONSTANTS.get(type_, ())) else None
