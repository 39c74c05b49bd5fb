"""Writes the schema entry that a decorator's arguments and its function's parameters stand for."""

from __future__ import annotations

import inspect
import re
from types import FunctionType
from typing import Any

import yaml

from ...errors import fault
from ...schema.model.tables import DTYPE_ALIASES, DTYPES

_NUMBERS = ("bool", "int", "float", "complex")
# A comma that is not inside brackets or parentheses.
_COMMA = re.compile(r",(?![^\[]*\])(?![^(]*\))")


def entry_of(function: FunctionType, lines: str, keys: dict[str, Any]) -> dict[str, Any]:
    """The entry's keys, but for `body`. A line that ends in `!` is of an argument that is written."""
    name = function.__name__
    left, arrow, right = lines.partition("->")
    if not arrow:
        raise fault(
            f"the lines of '{name}' have no '->'; write them as 'T[..., n], T[n] -> T[...]'"
        )
    arguments, results = _lines(left), _lines(right)
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        raise fault(f"'{name}' takes *args or **kwargs; name each parameter")
    if len(arguments) > len(parameters):
        raise fault(
            f"'{name}' has {len(parameters)} parameters, and {len(arguments)} lines before '->'"
        )
    declared, tensors = [], {}
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in declared:
            declared.append("*")
        if position < len(arguments):
            tensors[parameter.name] = arguments[position].removesuffix("!").strip()
            type_ = f"Tensor(a{position}!)" if arguments[position].endswith("!") else "Tensor"
        else:
            type_ = _number_type(name, parameter)
        declared.append(_declaration(type_, parameter))
    tensors |= {f"result{i if len(results) > 1 else ''}": each for i, each in enumerate(results)}
    returns = "Tensor" if len(results) == 1 else f"({', '.join(['Tensor'] * len(results))})"
    keys = _plain(keys)
    listed = {word.strip() for each in keys.get("dtypes", ()) for word in each.split(",")}
    words = (each.partition("[")[0].strip() for each in tensors.values())
    variables = [each for each in words if each not in (*DTYPES, *DTYPE_ALIASES, *listed)]
    entry = {
        "func": f"{name}({', '.join(declared)}) -> {returns}",
        "doc": inspect.getdoc(function),
        "dtypes": None,
        "tensors": tensors,
        "gufunc": {"axis", "axes"}.isdisjoint(each.name for each in parameters),
        "derivatives": 2,
        **keys,
    }
    entry["dtypes"] = {each: ["float32", "float64"] for each in variables} | keys.get("dtypes", {})
    return {key: value for key, value in entry.items() if value not in (None, {})}


def as_yaml(*entries: dict[str, Any]) -> str:
    return yaml.safe_dump(
        list(entries), sort_keys=False, default_flow_style=None, width=1 << 20, allow_unicode=True
    )


def _lines(text: str) -> list[str]:
    text = text.strip()
    text = text[1:-1] if text.startswith("(") and text.endswith(")") else text
    return [each.strip() for each in _COMMA.split(text) if each.strip() and text != "None"]


def _number_type(name: str, parameter: inspect.Parameter) -> str:
    annotation, default = parameter.annotation, _plain(parameter.default)
    if annotation is parameter.empty:
        items = default if isinstance(default, list) else [default]
        words = {type(each).__name__ for each in items}
        is_plain = parameter.default is parameter.empty or default is None
        words = {"float"} if is_plain else words
    else:
        words = set(
            re.findall(
                r"[a-z]+",
                getattr(annotation, "__name__", None)
                if isinstance(annotation, type)
                else str(annotation),
            )
        )
    if not (kinds := [each for each in _NUMBERS if each in words]):
        hint = "give it a line before '->', or annotate it as bool, int, float or complex"
        raise fault(f"the parameter '{parameter.name}' of '{name}' is not a number; {hint}")
    return kinds[-1] + (f"[{len(default)}]" if isinstance(default, list) else "")


def _declaration(type_: str, parameter: inspect.Parameter) -> str:
    if parameter.default is parameter.empty:
        return f"{type_} {parameter.name}"
    return (
        f"{type_}{'?' * (parameter.default is None)} {parameter.name}={_plain(parameter.default)!r}"
    )


def _plain(value: Any) -> Any:
    """The same in YAML's own types. A dtype of NumPy's becomes its name."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, type):
        return value.__name__
    return (
        value.item()
        if hasattr(value, "item")
        else str(value)
        if hasattr(value, "itemsize")
        else value
    )
