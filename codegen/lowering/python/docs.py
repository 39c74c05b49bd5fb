"""What a function's docstring says."""

from __future__ import annotations

from dataclasses import dataclass

from ...schema.model.operator import Operator
from .model import METHOD, Function, Overload
from .signatures import shown_signature


@dataclass(frozen=True, slots=True)
class Section:
    """One overload. `only` is set where it is not available everywhere that its name is."""

    signature: str
    operator: Operator
    only: str


def doc_sections(function: Function) -> list[Section]:
    current = (each for each in function.overloads if not each.deprecation)
    return [
        Section(shown_signature(each, function), each.operator, _only(each, function))
        for each in current
    ]


def deprecations(function: Function) -> list[str]:
    warnings = [each.deprecation for each in function.overloads]
    warnings += [alias.deprecation for each in function.overloads for alias in each.aliases]
    return list(dict.fromkeys(filter(None, warnings)))


def _only(overload: Overload, function: Function) -> str:
    if len(overload.places) == len(function.places):
        return ""
    return "as a method" if overload.places == (METHOD,) else "as a function"
