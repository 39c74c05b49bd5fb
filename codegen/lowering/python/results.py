"""Decides which results are named tuples."""

from __future__ import annotations

from dataclasses import dataclass

from ...schema.model.signature import python_name
from .model import Function, Overload


@dataclass(frozen=True, slots=True)
class NamedResult:
    """`attribute` is the type's private name in the extension, which pickle and the stubs use."""

    attribute: str
    fields: tuple[str, ...]


def named_result(overload: Overload, function: Function) -> NamedResult | None:
    """Overloads of one function share a type where their results have the same names."""
    if not (fields := _fields(overload)):
        return None
    distinct = list(dict.fromkeys(filter(None, map(_fields, function.overloads))))
    number = distinct.index(fields)
    return NamedResult(f"_{function.name}_result{number + 1 if number else ''}", fields)


def _fields(overload: Overload) -> tuple[str, ...]:
    names = [each.name or "_" for each in overload.signature.returns]
    # `namedtuple` refuses a field that begins with an underscore.
    if len(names) < 2 or any(name[0] == "_" for name in names):
        return ()
    return tuple(map(python_name, names))
