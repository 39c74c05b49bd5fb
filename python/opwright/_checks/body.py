"""Compares an operator with its body, which Python runs at each position."""

import inspect
import pkgutil
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from .call import Call, Outcome
from .compare import array_difference, dtype_name, values_of

# How many axes stand before `...` and how many after, if a tensor has it.
Leading = tuple[int, int] | None

_NUMBERS = {"bool": bool, "int": int, "float": float, "complex": complex}


def body_in_project(call: Call) -> Callable[..., Any] | None:
    """A decorated function's package names none, since it has no module of bodies."""
    registry = f"{call.package}._bodies"
    name = import_module(registry).BODIES.get(call.name) if find_spec(registry) else None
    if name is None:
        return None
    module, dot, function = name.rpartition(".")
    found = pkgutil.resolve_name(f"{call.package}{dot}{module}:{function}")
    return inspect.unwrap(getattr(found, "py_func", found))  # type: ignore[no-any-return]


def check_body(call: Call, body: Callable[..., Any], outcomes: Mapping[str, Outcome]) -> None:
    described = import_module(f"{call.package}._adapters.operators")
    operator = described.OPERATORS[call.name]
    # A keyword that Python reserves has gained an underscore.
    keywords = {e.name: e.name + "_" * (f"{e.name}_" in call.arguments) for e in operator.arguments}
    given = {e.name: call.arguments.get(keywords[e.name], e.default) for e in operator.arguments}
    # An `int[2]` takes one number for both.
    forms = (form for each in described.FUNCTIONS for form in each.forms)
    for each in (p for form in forms if form.overload == call.name for p in form.parameters):
        if each.repeat and np.isscalar(given[each.name]):
            given[each.name] = [given[each.name]] * each.repeat
    for device, outcome in outcomes.items():
        outputs = _outputs(operator, outcome, keywords)
        expected = _run(operator, body, given, outputs)
        for name, tensor in outputs.items():
            if found := array_difference(expected[name], values_of(tensor), dtype_name(tensor)):
                raise AssertionError(
                    f"{call.name} on {device} does not give what its body does in Python: "
                    f"{name} {found}"
                )


def _outputs(operator: Any, outcome: Outcome, keywords: dict[str, str]) -> dict[str, Any]:
    """The results and the written arguments."""
    returned = dict(zip(operator.returns, outcome.results.values(), strict=False))
    outputs = {
        each.name: outcome.arguments.get(keywords[each.writes]) if each.writes else returned[at]
        for at, each in enumerate(operator.outputs)
    }
    return {name: tensor for name, tensor in outputs.items() if tensor is not None}


def _run(
    operator: Any, body: Callable[..., Any], given: Mapping[str, Any], outputs: dict[str, Any]
) -> dict[str, Any]:
    """What each of the outputs should hold."""
    arguments = operator.arguments
    values = {e.name: _value(e, given[e.name]) for e in arguments}
    expected = {
        each.name: values[each.writes] if each.writes else np.zeros_like(_array(outputs[each.name]))
        for each in operator.outputs
        if each.name in outputs
    }
    parameters = inspect.signature(body).parameters.values()
    for position in _positions(arguments, values):
        passed = [_passed(each, values[each.name], position) for each in arguments]
        pairs = list(zip(parameters, passed, strict=False))
        with np.errstate(all="ignore"):
            returned = body(
                *(value for each, value in pairs if each.kind is not each.KEYWORD_ONLY),
                **{each.name: value for each, value in pairs if each.kind is each.KEYWORD_ONLY},
            )
        for result, value in _results(operator, returned):
            _at(expected[result.name], result.leading, position)[...] = value
    return expected


def _results(operator: Any, returned: Any) -> Iterator[tuple[Any, Any]]:
    """A body may also return the written arguments that its schema does."""
    values = returned if isinstance(returned, tuple) and len(operator.returns) > 1 else [returned]
    declared = [operator.outputs[at] for at in operator.returns]
    pairs = zip(
        declared if len(values) == len(declared) else operator.results, values, strict=False
    )
    return ((each, value) for each, value in pairs if not each.writes)


def _array(tensor: Any) -> Any:
    """A copy in the dtype that a body computes in."""
    array = values_of(tensor)
    is_narrow = tensor.is_floating_point() and dtype_name(tensor) != "float64"
    return array.astype(np.float32) if is_narrow else array.copy()


def _value(argument: Any, given: Any) -> Any:
    if given is None:
        return None
    if argument.holds_tensors:
        return _array(given)
    kind, is_list, _ = argument.type.rstrip("?").partition("[")
    return tuple(map(_NUMBERS[kind], given)) if is_list else _NUMBERS[kind](given)


def _positions(arguments: Any, values: dict[str, Any]) -> Iterator[tuple[int, ...]]:
    shapes = [
        array.shape[each.leading[0] : array.ndim - each.leading[1]]
        for each in arguments
        if each.leading and (array := values[each.name]) is not None
    ]
    return np.ndindex(np.broadcast_shapes(*shapes))


def _passed(argument: Any, value: Any, position: tuple[int, ...]) -> Any:
    if value is None or not argument.holds_tensors:
        return value
    part = _at(value, argument.leading, position)
    return part if part.ndim or argument.written else part[()]


def _at(array: Any, leading: Leading, position: tuple[int, ...]) -> Any:
    """A view of one position. An argument may be broadcast along `...`."""
    if leading is None:
        return array
    before, after = leading
    sizes = array.shape[before : array.ndim - after]
    own = position[len(position) - len(sizes) :]
    indices = (index % size for index, size in zip(own, sizes, strict=True))
    return array[(*[slice(None)] * before, *indices, ...)]
