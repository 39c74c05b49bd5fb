"""How an overload is shown: in messages, and to `inspect.signature`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...schema.model.signature import Kind, Value
from .model import METHOD, Function, Overload, Parameter


def shown_signature(overload: Overload, function: Function) -> str:
    """The schema's own spelling, but with the names that Python uses."""
    returns = ", ".join(map(str, overload.signature.returns))
    if len(overload.signature.returns) != 1:
        returns = f"({returns})"
    parameters = with_star(overload.parameters, _shown_parameter)
    return f"{function.python_name}({', '.join(parameters)}) -> {returns}"


def text_signature(function: Function, place: str) -> str | None:
    """The parameter list in the form that CPython reads from a docstring, if there is just one."""
    overloads = function.overloads_at(place)
    if len(overloads) != 1:
        return None
    parameters = overloads[0].parameters_at(place)
    defaults = shown_defaults(parameters)

    def spell(parameter: Parameter) -> str:
        default = defaults.get(parameter.name)
        return f"{parameter.name}={default}" if default else parameter.name

    receiver = ["$self", "/"] if place == METHOD else []
    parts = receiver + with_star(parameters, spell)
    if function.is_gufunc and place != METHOD:
        parts += [*(() if "*" in parts else ["*"]), "axis=...", "axes=..."]
    return f"({', '.join(parts)})"


def with_star(parameters: Sequence[Parameter], spell: Callable[[Parameter], str]) -> list[str]:
    parts = list(map(spell, parameters))
    positional = sum(not each.argument.keyword_only for each in parameters)
    return parts if positional == len(parts) else [*parts[:positional], "*", *parts[positional:]]


def shown_defaults(parameters: Sequence[Parameter]) -> dict[str, str]:
    """Python literals by name. Python cannot spell a default before a required positional."""
    defaults: dict[str, str] = {}
    for parameter in parameters:
        argument = parameter.argument
        if not parameter.required:
            value = argument.default.value if argument.default else None
            defaults[parameter.name] = _literal(value, argument.kind)
        elif not argument.keyword_only:
            defaults.clear()
    return defaults


def _shown_parameter(parameter: Parameter) -> str:
    types = ", ".join(str(each.type) for each in parameter.arguments)
    text = f"({types}) {parameter.name}" if parameter.arguments[1:] else f"{types} {parameter.name}"
    if parameter.required:
        return text
    return f"{text}={parameter.argument.default.text if parameter.argument.default else None}"


def _literal(value: Value, kind: Kind) -> str:
    """`...` for a value that has no literal."""
    if isinstance(value, tuple):
        items = [_literal(each, kind) for each in value]
        return "..." if "..." in items else f"[{', '.join(items)}]"
    is_constant = isinstance(value, str) and kind in (Kind.LAYOUT, Kind.MEMORY_FORMAT)
    if is_constant or isinstance(value, complex):
        return "..."
    return ascii(value)
