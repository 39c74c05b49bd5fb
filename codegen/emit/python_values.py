"""Spells values as Python source."""

from __future__ import annotations

import math


class Code(str):
    """Python source, as opposed to a string to be quoted."""

    __slots__ = ()


def literal(value: object) -> str:
    if isinstance(value, Code):
        return value
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, complex):
        return f"complex({literal(value.real)}, {literal(value.imag)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return repr(value)


def record(kind: str, /, *values: object, **fields: object) -> Code:
    """A constructor's call on one line, without the fields that are empty."""
    return Code(f"{kind}({', '.join(_parts(values, fields))})")


def block(kind: str, /, *values: object, **fields: object) -> Code:
    """The same, with a line for each part."""
    return _indented(f"{kind}(", _parts(values, fields), ")")


def column(items: list[Code]) -> Code | tuple[()]:
    """A tuple, with a line for each item."""
    return _indented("(", list(items), ")") if items else ()


def _parts(values: tuple[object, ...], fields: dict[str, object]) -> list[str]:
    return [*map(literal, values), *[f"{k}={literal(v)}" for k, v in fields.items() if v]]


def _indented(opener: str, parts: list[str], closer: str) -> Code:
    # A string's own line breaks are escapes, so each of these ends a line of code.
    body = ",\n".join(parts).replace("\n", "\n    ")
    return Code(f"{opener}\n    {body},\n{closer}")
