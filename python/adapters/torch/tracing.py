"""Gives Dynamo a Python twin of each function, since it cannot look into the extension's parser.

This is the one place where Python matches a call. It takes what the parser does.
"""

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch

from ..common.calls import choose, map_leaves
from ..common.description import Function, Target
from .generators import is_numpy_generator
from .numbers import NUMBER_KINDS, PLAIN_NUMBERS, is_numpy, is_numpy_array, number, number_kind
from .routes import target_of
from .schemas import FALLBACKS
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


def substitute(library: "Library", function: Function) -> None:
    overloads = (form.overload or form.out_overload for form in function.forms)
    if not any(each in library.operators or each in FALLBACKS for each in overloads):
        return
    targets = [target_of(library, function.name, form) for form in function.forms]
    for original in {operator.attrgetter(path)(extension) for path in function.paths}:
        replace = torch.compiler.substitute_in_graph(original, skip_signature_check=True)
        replace(_twin(function, targets))


def _twin(function: Function, targets: Sequence[Target]) -> Callable[..., Any]:
    name, forms = function.name, function.forms

    def fits(value: Any, type_: str) -> bool:
        if type_ == "Tensor" and is_numpy(value):
            # What NumPy computes with no axes is a scalar, which another form may be waiting for.
            return is_numpy_array(value, if_unknown=len(forms) == 1)
        return _fits(value, type_)

    def call(*args: Any, **kwargs: Any) -> Any:
        _finish_registering()
        position, given = choose(name, forms, args, kwargs, fits)
        for each in forms[position].parameters:
            if each.name in given:
                subject = f"{name}(): argument '{each.name}'"
                given[each.name] = _converted(given[each.name], each.type.rstrip("?[]"), subject)
        return targets[position](given)

    return call


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _finish_registering() -> None:
    """The compiler runs this as it traces, and leaves it out of the graph."""
    extension._kept["torch"].finish()


def _fits(value: Any, type_: str) -> bool:
    if type_ in NUMBER_KINDS:
        return number_kind(value) in NUMBER_KINDS[type_]
    if type_ == "Tensor":
        # The compiler cannot ask a symbolic number for an attribute.
        is_known = isinstance(value, torch.Tensor)
        return is_known or (not isinstance(value, PLAIN_NUMBERS) and hasattr(value, "__dlpack__"))
    if type_ == "str":
        return isinstance(value, str)
    if type_ == "Generator":
        return isinstance(value, torch.Generator) or (
            not isinstance(value, PLAIN_NUMBERS) and is_numpy_generator(value)
        )
    if isinstance(value, (torch.Tensor, bool, float)):
        return False
    return _constant(value, type_) is not None


def _converted(value: Any, type_: str, subject: str) -> Any:
    if type_ in _CONSTANTS or type_ == "Device":
        return map_leaves(lambda each: _constant(each, type_), value)
    if type_ in NUMBER_KINDS:
        return map_leaves(lambda each: number(each, type_, subject), value)
    return map_leaves(lambda each: torch.as_tensor(each) if is_numpy(each) else each, value)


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
