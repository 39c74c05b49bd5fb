"""Writes the schema entry that a decorator's arguments and its function's parameters stand for."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Mapping
from inspect import Parameter
from types import FunctionType
from typing import Any

import yaml

from ...errors import InputError, fault

# Where a fault in the entry is, until the decorator's own place is put there.
_HERE = "<string>"
_NUMBERS = ("bool", "int", "float", "complex")
_DERIVED_KEYS = {"func": "function", "body": "function", "tensors": "lines"}


def entry_of(function: FunctionType, lines: str, keys: dict[str, Any]) -> dict[str, Any]:
    """The entry's keys, but for `body`."""
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    arguments, results = _sides(lines)
    if any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        raise _fault("an operator cannot take *args or **kwargs; name each parameter")
    if len(arguments) > len(parameters):
        counts = f"{len(arguments)} lines before '->', for {len(parameters)} parameters"
        raise _fault(f"there are {counts}; give one to each parameter that is an array")
    lines_of = dict(zip((each.name for each in parameters), arguments, strict=False))
    names = [f"result{i}" for i in range(len(results))] if len(results) > 1 else ["result"]
    tensors = {name: line.removesuffix("!").rstrip() for name, line in lines_of.items()}
    for name, line in zip(names, results, strict=False):
        if any(name == each.name for each in parameters):
            raise _fault(f"'{name}' is what the contract calls a result; rename the parameter")
        if line.endswith("!"):
            raise _fault(
                f"only an argument can be written; remove the '!' from the result {line!r}"
            )
        tensors[name] = line
    returns = "Tensor" if len(results) == 1 else f"({', '.join(['Tensor'] * len(results))})"
    keys = _checked(keys)
    entry = {
        "func": f"{function.__name__}({_declarations(parameters, lines_of)}) -> {returns}",
        "doc": inspect.getdoc(function),
        "dtypes": None,
        "tensors": tensors,
        "gufunc": {"axis", "axes"}.isdisjoint(each.name for each in parameters),
        "derivatives": 2,
        **keys,
    }
    entry["dtypes"] = _dtypes(tensors, keys.get("dtypes", {}))
    return {key: value for key, value in entry.items() if value not in (None, {})}


def as_yaml(*entries: dict[str, Any]) -> str:
    return yaml.safe_dump(
        list(entries), sort_keys=False, default_flow_style=None, width=1 << 20, allow_unicode=True
    )


def at_decorator(report: str, place: str) -> str:
    """The author never saw the entry's text, so its line numbers would mean nothing."""
    return re.sub(rf"(?m)^(?:{_HERE}|<schema>)[:\d]*:", lambda _: f"{place}:", report.rstrip())


def _fault(message: str) -> InputError:
    return fault(message, _HERE)


def _sides(lines: str) -> tuple[list[str], list[str]]:
    sides = lines.split("->")
    if len(sides) != 2:
        raise _fault(f"the lines {lines!r} need one '->', as in 'T[..., n], T[n] -> T[...]'")
    return _lines(sides[0].strip()), _lines(sides[1].strip())


def _lines(side: str) -> list[str]:
    """Splits at each comma that is outside brackets."""
    if side in ("", "()", "None"):
        return []
    lines, depth = [""], 0
    for character in side[1:-1] if re.fullmatch(r"\([^()]*\[.*\)", side) else side:
        depth += (character in "[(") - (character in "])")
        if character == "," and not depth:
            lines.append("")
        else:
            lines[-1] += character
    for line in lines:
        if depth or not re.match(r"\s*\w+\s*\[", line):
            hint = "write a dtype and a shape, as in 'T[..., n]', or 'T[...]' for one number"
            raise _fault(f"{line.strip()!r} is not the line of a tensor; {hint}")
    return [" ".join(line.split()) for line in lines]


def _checked(keys: dict[str, Any]) -> dict[str, Any]:
    for key in keys.keys() & _DERIVED_KEYS:
        raise _fault(f"'{key}' comes from the {_DERIVED_KEYS[key]}; leave it out")
    if "dispatch" in keys:
        raise _fault("'dispatch' names C++ kernels; use opwright.load_inline or a project for them")
    if not isinstance(keys.get("dtypes", {}), Mapping):
        raise _fault("'dtypes' maps each variable to a list, as in dtypes={'T': ['float32']}")
    return {key: _plain(value, f"'{key}'") for key, value in keys.items()}


def _dtypes(tensors: dict[str, str], given: dict[str, Any]) -> dict[str, Any]:
    """Only a name with a capital is taken for a variable, so a misspelt dtype is an error."""
    listed = {word.strip() for each in given for word in each.split(",")}
    words = (line.partition("[")[0].strip() for line in tensors.values())
    variables = [each for each in words if each[0].isupper() and each not in listed]
    return {each: ["float32", "float64"] for each in variables} | given


def _declarations(parameters: list[Parameter], lines: dict[str, str]) -> str:
    declared: list[str] = []
    for position, parameter in enumerate(parameters):
        if parameter.kind is parameter.KEYWORD_ONLY and "*" not in declared:
            declared.append("*")
        name, has_default = parameter.name, parameter.default is not parameter.empty
        default = _default(parameter) if has_default else 0.0
        if name not in lines:
            type_ = _number_type(parameter, default)
        elif has_default and default is not None:
            raise _fault(f"'{name}' has a line, so it is a tensor, whose default can only be None")
        else:
            type_ = f"Tensor(a{position}!)" if lines[name].endswith("!") else "Tensor"
        is_optional = default is None or re.search(r"\b(None|Optional)\b", _annotation(parameter))
        declared.append(f"{type_}{'?' if is_optional else ''} {name}")
        declared[-1] += f"={default!r}" if has_default else ""
    return ", ".join(declared)


def _default(parameter: Parameter) -> Any:
    given, subject = parameter.default, f"the default of '{parameter.name}'"
    default = given if type(given) is complex else _plain(given, subject)
    if isinstance(default, float) and not math.isfinite(default):
        raise _fault(f"{subject} must be finite; make it None, and test for that in the function")
    return default


def _annotation(parameter: Parameter) -> str:
    given = parameter.annotation
    if given is parameter.empty:
        return ""
    return given.__name__ if isinstance(given, type) else str(given)


def _number_type(parameter: Parameter, default: Any) -> str:
    """The widest kind that the annotation names, or else that the default has."""
    annotation = _annotation(parameter)
    words = re.findall(r"(\w+?)[\d_]*\b(?!\.)", annotation)
    words = [each for each in words if each not in ("None", "Optional", "Union")]
    is_tuple = bool(words) and words[0].lower() == "tuple"
    size = len(words) - 1 if is_tuple and "..." not in annotation else 0
    items = default if isinstance(default, list) else [0.0 if default is None else default]
    kinds = words[is_tuple:] or [type(each).__name__ for each in items]
    size = size or (len(default) if isinstance(default, list) else 0)
    if not kinds or not set(kinds) <= set(_NUMBERS) or (is_tuple and not size):
        found = f"is annotated {annotation}" if annotation else f"has the default {default!r}"
        raise _fault(
            f"'{parameter.name}' {found}; give it a line before '->' if it is an array, or else "
            "make it bool, int, float, complex or a tuple such as tuple[int, int]"
        )
    widest = max(kinds, key=_NUMBERS.index)
    return f"{widest}[{size}]" if size else str(widest)


def _plain(value: Any, subject: str) -> Any:
    """The same in the types that YAML and JSON have. A framework's dtype becomes its name."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(each, subject) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, subject) for each in value]
    if isinstance(value, type):
        return {"float": "float64", "int": "int64", "complex": "complex128"}.get(
            value.__name__, value.__name__
        )
    if type(value).__name__.lower().endswith("dtype") or type(value).__name__.startswith("dtype"):
        return str(value).rpartition(".")[2]
    if getattr(value, "shape", None) == () and type(item := value.item()) is not type(value):
        return _plain(item, subject)
    for kind in (int, float):
        if isinstance(value, kind):
            return kind(value)
    raise _fault(f"{subject} is of type {type(value).__name__}, which a schema cannot hold")
