"""Gives Dynamo a Python twin of each function, since it cannot look into the extension's parser.

The twin only describes its arguments. The parser then matches stand-ins for them while the compiler
waits, and the twin hands the real ones to the overload that it chose.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import torch

from ...common.calls import leaves, map_leaves
from ...common.description import Function, Parameter, Target
from ...gufunc.calls import Match, wrapped
from ..definitions.generators import is_numpy_generator
from ..definitions.registry import Registry
from ..definitions.values import extension
from ..schemas import FALLBACKS
from .numbers import PLAIN_NUMBERS, example_of, is_numpy, is_numpy_array, is_numpy_dtype, number
from .routes import target_of

# A kind of argument, and a constant that says the rest.
Sketch = tuple[str, Any]

_NUMBERS = ("bool", "int", "float", "complex", "Scalar")
_CONSTANTS = ("ScalarType", "Layout", "MemoryFormat", "Device")
_OWN_KINDS = (extension.dtype, extension.layout, extension.memory_format)
_OWN_NAMES = {
    id(each): str(each).rpartition(".")[2]
    for each in vars(extension).values()
    if isinstance(each, _OWN_KINDS)
}


def substitute(registry: Registry, function: Function) -> None:
    overloads = (form.overload or form.out_overload for form in function.forms)
    if not any(each in registry.operators or each in FALLBACKS for each in overloads):
        return
    targets = [target_of(registry, function.name, form) for form in function.forms]
    for original, path in {attrgetter(path)(extension): path for path in function.paths}.items():
        replace = torch.compiler.substitute_in_graph(original, skip_signature_check=True)
        submodule = path.rpartition(".")[0]
        twin = _twin(function, submodule, targets)
        replace(wrapped(function, twin, _matcher(function.name, submodule)))


def _matcher(name: str, submodule: str) -> Match:
    def position(values: list[Any], keywords: Sequence[str]) -> Any:
        match = _match(name, submodule, tuple(_sketch(each) for each in values), keywords)
        return None if isinstance(match, str) else match[0]

    return position


def _twin(function: Function, submodule: str, targets: Sequence[Target]) -> Callable[..., Any]:
    name, forms = function.name, function.forms

    def call(*args: Any, **kwargs: Any) -> Any:
        values = [*args, *kwargs.values()]
        match = _match(name, submodule, tuple(_sketch(each) for each in values), tuple(kwargs))
        if isinstance(match, str):
            raise TypeError(match)
        position, sources = match
        given = {}
        arrays: list[Any] = []
        for at, source in sources:
            parameter = forms[position].parameters[at]
            value = values[source] if isinstance(source, int) else [values[i] for i in source]
            given[parameter.name] = _converted(value, name, parameter)
            arrays += list(leaves(value)) if parameter.type.startswith("Tensor") else []
        output = targets[position](given)
        return _for_numpy(output) if arrays and is_numpy(arrays[0]) else output

    return call


def _for_numpy(output: Any) -> Any:
    """As the plain call gives it, where that needs nothing of PyTorch's."""
    if isinstance(output, (list, tuple)):
        parts = [_for_numpy(each) for each in output]
        return type(output)(parts) if type(output) in (list, tuple) else type(output)(*parts)
    is_plain = isinstance(output, torch.Tensor) and not output.requires_grad
    return output.numpy() if is_plain else output


def _sketch(value: Any) -> Sketch:
    if value is None or value is ...:
        return "constant", value
    if isinstance(value, (list, tuple)):
        return "list", tuple(_sketch(each) for each in value)
    if isinstance(value, PLAIN_NUMBERS):
        return "number", example_of(value)
    if is_numpy(value) and (is_array := is_numpy_array(value)) is not True:
        return "number or array" if is_array is None else "number", example_of(value)
    if isinstance(value, torch.Tensor) or is_numpy(value):
        tensor = torch.as_tensor(value) if is_numpy(value) else value
        return "array", (tensor.dtype, tensor.ndim == 0)
    if isinstance(value, type) or is_numpy_dtype(value):
        return "constant", value
    if isinstance(value, torch.Generator) or is_numpy_generator(value):
        return "generator", None
    if hasattr(type(value), "__dlpack__"):
        return "array", (torch.float32, False)
    return "constant", _as_pytorchs(value)


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _match(name: str, submodule: str, sketches: Sequence[Sketch], keywords: Sequence[str]) -> Any:
    """The form's position, and for each parameter's that of its argument, or of those spread out.

    If no form takes the call, it is the parser's message.
    """
    extension._kept["torch"].finish()
    count = len(sketches) - len(keywords)
    for prefers_numbers in (True, False):
        values = [_stand_in(each, prefers_numbers) for each in sketches]
        try:
            kwargs = dict(zip(keywords, values[count:], strict=True))
            position, given = extension._match_overload(name, submodule, *values[:count], **kwargs)
        except TypeError as error:
            message = str(error)
            continue
        sources = {id(each): at for at, each in enumerate(values)}
        return position, tuple(
            (at, sources[id(value)] if id(value) in sources else [sources[id(v)] for v in value])
            for at, value in given.items()
        )
    return message


def _stand_in(sketch: Sketch, prefers_numbers: bool) -> Any:
    """A new object, by which the argument can be known again, unless it is a constant."""
    kind, detail = sketch
    if kind == "list":
        return [_stand_in(each, prefers_numbers) for each in detail]
    if kind == "number" or (kind == "number or array" and prefers_numbers):
        # Python shares its small integers.
        return detail if isinstance(detail, bool) else detail + 1000
    if kind == "generator":
        return torch.Generator()
    if kind == "constant":
        return detail
    dtype, has_no_axes = detail if kind == "array" else (torch.float32, True)
    can_index = has_no_axes and not (dtype.is_floating_point or dtype.is_complex)
    return torch.zeros((), dtype=dtype if can_index else torch.float32, device="cpu")


def _converted(value: Any, function: str, parameter: Parameter) -> Any:
    type_, subject = parameter.type.rstrip("?[]"), f"{function}(): argument '{parameter.name}'"
    if parameter.repeat and value is not None and not isinstance(value, (list, tuple)):
        value = [value] * parameter.repeat
    if type_ in _CONSTANTS:
        return map_leaves(lambda each: _constant(_as_pytorchs(each), type_), value)
    if type_ in _NUMBERS:
        return map_leaves(lambda each: number(each, type_, subject), value)
    return map_leaves(lambda each: torch.as_tensor(each) if is_numpy(each) else each, value)


def _as_pytorchs(value: Any) -> Any:
    """The compiler takes no package's own dtype or device for a constant."""
    # In 2.9 it cannot even pass one to `_constant`.
    if isinstance(value, _OWN_KINDS):
        return getattr(torch, _OWN_NAMES[id(value)])
    if isinstance(value, type) or is_numpy_dtype(value):
        return value
    if hasattr(type(value), "_opwright_"):
        return _constant(value, "Device" if type(value).__name__ == "device" else "")
    return value


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _constant(value: Any, type_: str) -> Any:
    """PyTorch's dtype, layout, memory format or device for a value that the parser has taken."""
    if type_ == "Device":
        return torch.device(str(extension.device(value)))
    name = extension._dtype_name(value) if type_ == "ScalarType" else str(value)
    return getattr(torch, name.rpartition(".")[2])
