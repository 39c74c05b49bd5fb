"""The model of one shape in a contract, such as `T[..., 2 * d]`."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from .expression import Expression, Name, Role

LEADING = Name("...", Role.RUN)


class DtypeSource(Enum):
    CONCRETE = "concrete"
    VARIABLE = "variable"
    ARGUMENT = "argument"


@dataclass(frozen=True, slots=True)
class Dtype:
    """A dtype's usual name, a variable from `dtypes`, or a `ScalarType` argument."""

    name: str
    source: DtypeSource


class Wildcard(Enum):
    ANY = "_"
    LEADING = "..."


@dataclass(frozen=True, slots=True)
class Run:
    """`*name`: the elements of an `int[]` argument, or else the same sizes wherever it stands."""

    name: Name


@dataclass(frozen=True, slots=True)
class Size:
    expression: Expression
    text: str = field(compare=False)


@dataclass(frozen=True, slots=True)
class Unknown:
    """`?` or `? <= n`: a result's size that depends on the data."""

    limit: Size | None = None


Dimension: TypeAlias = Wildcard | Run | Size | Unknown


def run_of(dimension: Dimension) -> Name | None:
    """The name of the sizes that a dimension stands for, unless it is a single size."""
    if dimension is Wildcard.LEADING:
        return LEADING
    return dimension.name if isinstance(dimension, Run) else None


def size_of(dimension: Dimension) -> Size | None:
    """The expression in a dimension, if it has one."""
    if isinstance(dimension, Unknown):
        return dimension.limit
    return dimension if isinstance(dimension, Size) else None


def _text(dimension: Dimension) -> str:
    if isinstance(dimension, Run):
        return f"*{dimension.name.name}"
    if isinstance(dimension, Unknown):
        return f"? <= {dimension.limit.text}" if dimension.limit else "?"
    return dimension.text if isinstance(dimension, Size) else dimension.value


def spelt_as_tuple(texts: list[str]) -> str:
    is_single = len(texts) == 1 and not texts[0].startswith(("...", "*"))
    return f"({', '.join(texts)}{',' * is_single})"


@dataclass(frozen=True, slots=True)
class Shape:
    """One alternative, such as `T[..., d]`.

    `anchors` pairs the position of each `e @ dim` with the argument that names its axis.
    """

    dtype: Dtype
    dimensions: tuple[Dimension, ...]
    text: str = field(compare=False)
    anchors: tuple[tuple[int, str], ...] = ()

    @property
    def runs(self) -> tuple[Name, ...]:
        return tuple(filter(None, map(run_of, self.dimensions)))

    @property
    def as_tuple(self) -> str:
        """The dimensions as Python prints a shape, for messages."""
        anchors = {position: f" @ {axis}" for position, axis in self.anchors}
        return spelt_as_tuple(
            [_text(each) + anchors.get(i, "") for i, each in enumerate(self.dimensions)]
        )

    @property
    def rank(self) -> int | None:
        return None if self.runs else len(self.dimensions)

    def axis(self, position: int) -> tuple[int, tuple[Name, ...]]:
        """The tensor's axis for a dimension: a number, plus the lengths of these runs.

        After the last run it counts from the end.
        """
        before = tuple(filter(None, map(run_of, self.dimensions[:position])))
        if before and len(before) == len(self.runs):
            return position - len(self.dimensions), ()
        return position - len(before), before
