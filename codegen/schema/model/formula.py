"""The model of `backward` and `tangents`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ..text.source import NOWHERE, Location
from .expression import Call, Expression, walk


@dataclass(frozen=True, slots=True)
class Gradient:
    """`x, weight: formula`, with one value for each argument. None is `non_differentiable`."""

    arguments: tuple[str, ...]
    formula: Expression | None
    text: str = field(compare=False)
    location: Location = field(default=NOWHERE, compare=False, repr=False)


def callees(derivatives: Iterable[Gradient]) -> Iterator[str]:
    """The full name of each operator that the formulas call."""
    for formula in (each.formula for each in derivatives if each.formula):
        calls = (each for each in walk(formula) if isinstance(each, Call))
        yield from (each.full_name for each in calls if not each.of_xp)
