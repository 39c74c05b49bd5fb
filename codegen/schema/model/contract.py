"""The model of `dtypes`, `tensors`, `requires` and `backward`."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from ..text.source import NOWHERE, Location
from .expression import Expression


@dataclass(frozen=True, slots=True)
class DtypeGroup:
    """`T, C: [[float16, uint8], ...]`: each combination has one dtype for each variable."""

    variables: tuple[str, ...]
    combinations: tuple[tuple[str, ...], ...]
    location: Location = field(default=NOWHERE, compare=False, repr=False)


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
    DATA_DEPENDENT = "?"


@dataclass(frozen=True, slots=True)
class Unpack:
    """`*sizes`: the elements of an `int[]` argument."""

    argument: str


@dataclass(frozen=True, slots=True)
class Size:
    expression: Expression
    text: str = field(compare=False)


Dimension: TypeAlias = Wildcard | Unpack | Size


@dataclass(frozen=True, slots=True)
class Shape:
    """One alternative, such as `T[..., d]`. It has at most one `...` or `*sizes`."""

    dtype: Dtype
    dimensions: tuple[Dimension, ...]
    text: str = field(compare=False)

    def axis(self, position: int) -> int:
        """The tensor's axis for a dimension: counted from the end after `...` or `*sizes`."""
        before = self.dimensions[:position]
        variadic = any(each is Wildcard.LEADING or isinstance(each, Unpack) for each in before)
        return position - len(self.dimensions) if variadic else position


@dataclass(frozen=True, slots=True)
class TensorSpec:
    """One line of `tensors`. `strides` gives the last axes, with None for `_`."""

    name: str
    shapes: tuple[Shape, ...]
    text: str = field(compare=False)
    contiguous: bool = False
    strides: tuple[Size | None, ...] | None = None
    aligned: int | None = None
    cpu: bool = False
    zeroed: bool = False
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    @property
    def is_data_dependent(self) -> bool:
        return Wildcard.DATA_DEPENDENT in self.shapes[0].dimensions


@dataclass(frozen=True, slots=True)
class Solution:
    """`size(axis) == scale * name + offset`, where only `name` is not yet known."""

    axis: int
    scale: Expression
    offset: Expression


@dataclass(frozen=True, slots=True)
class Binding:
    """A tensor that gives a dimension name its value, with one solution for each of its shapes.

    The solution is None for a shape that does not give the name.
    """

    name: str
    tensor: str
    solutions: tuple[Solution | None, ...]


@dataclass(frozen=True, slots=True)
class Requirement:
    expression: Expression
    text: str = field(compare=False)
    location: Location = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Contract:
    """What an operator accepts and allocates.

    `arguments` and `results` are in schema order. A return that is a mutable argument is not
    among `results`; each of those has one shape, made of names that are always bound.
    `bindings` is in an order in which they can be evaluated. A name that every call binds has
    one binding. Any other has one for each tensor that may bind it; the first that does counts,
    and if none does, every check that uses the name is skipped.
    """

    dtypes: tuple[DtypeGroup, ...] = ()
    arguments: tuple[TensorSpec, ...] = ()
    results: tuple[TensorSpec, ...] = ()
    bindings: tuple[Binding, ...] = ()
    requires: tuple[Requirement, ...] = ()

    @property
    def has_tensors(self) -> bool:
        return bool(self.arguments or self.results)

    def dtypes_of(self, shape: Shape) -> set[str]:
        """The dtypes that a shape names, itself or through its variable."""
        name = shape.dtype.name
        for group in self.dtypes:
            if name in group.variables:
                return {each[group.variables.index(name)] for each in group.combinations}
        return {name} if shape.dtype.source is DtypeSource.CONCRETE else set()


@dataclass(frozen=True, slots=True)
class Gradient:
    """`x, weight: formula`, with one value for each argument. None is `non_differentiable`."""

    arguments: tuple[str, ...]
    formula: Expression | None
    text: str = field(compare=False)
    location: Location = field(default=NOWHERE, compare=False, repr=False)
