"""The model of an operator's contract."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

from ..text.source import NOWHERE, Location
from .expression import Constant, Expression, Name, Role

LEADING = Name("...", Role.RUN)


@dataclass(frozen=True, slots=True)
class DtypeGroup:
    """`T, C: [[float16, uint8], ...]`: each combination has one dtype for each variable.

    `by_key` pairs each dispatch key with the combinations that it has, if the keys differ.
    """

    variables: tuple[str, ...]
    combinations: tuple[tuple[str, ...], ...]
    by_key: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...] = ()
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


def _as_tuple(texts: list[str]) -> str:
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
        return _as_tuple(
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


@dataclass(frozen=True, slots=True)
class Requirement:
    expression: Expression
    text: str = field(compare=False)
    location: Location = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class TensorSpec:
    """One line of `tensors`. `strides` gives the last axes, with None for `_`.

    `like` and `in_place` name arguments. An optional result is there when `condition` holds.
    """

    name: str
    shapes: tuple[Shape, ...]
    text: str = field(compare=False)
    contiguous: bool = False
    channels_last: bool = False
    like: str | None = None
    strides: tuple[Size | None, ...] | None = None
    aligned: int | None = None
    cpu: bool = False
    zeroed: bool = False
    returned: bool = False
    in_place: tuple[str, ...] = ()
    condition: Requirement | None = None
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    @property
    def is_data_dependent(self) -> bool:
        return any(isinstance(each, Unknown) for each in self.shapes[0].dimensions)

    @property
    def comes_from_kernel(self) -> bool:
        return self.returned or self.is_data_dependent

    @property
    def strides_as_tuple(self) -> str:
        return _as_tuple([each.text if each else "_" for each in self.strides or ()])

    @property
    def has_layout(self) -> bool:
        """Whether an argument's strides or address are restricted."""
        return bool(self.contiguous or self.channels_last or self.strides or self.aligned)


@dataclass(frozen=True, slots=True)
class Solution:
    """`size(axis) == scale * name + offset`, where only `name` is not yet known.

    The lengths of the runs in `after` are added to `axis`.
    """

    axis: int
    after: tuple[Name, ...]
    scale: Expression
    offset: Expression

    @property
    def stands_alone(self) -> bool:
        return (self.scale, self.offset) == (Constant(1), Constant(0))


@dataclass(frozen=True, slots=True)
class Binding:
    """A tensor that gives a dimension name its value, with one solution for each of its shapes.

    The solution is None for a shape that does not give the name.
    """

    name: str
    tensor: str
    solutions: tuple[Solution | None, ...]


@dataclass(frozen=True, slots=True)
class Measure:
    """One of `dimensions`: a size that the kernel is given."""

    name: str
    size: Size


@dataclass(frozen=True, slots=True)
class Specialization:
    """One of `specialize`: the kernel is compiled for each of the `values` that `size` may have."""

    name: str
    size: Size
    values: tuple[int, ...] | tuple[bool, ...]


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
    dimensions: tuple[Measure, ...] = ()
    specializations: tuple[Specialization, ...] = ()

    @property
    def has_tensors(self) -> bool:
        return bool(self.arguments or self.results)

    @property
    def runs(self) -> tuple[Name, ...]:
        """Those that tensors bind, `...` among them."""
        runs = (run for spec in self.arguments for shape in spec.shapes for run in shape.runs)
        return tuple(dict.fromkeys(run for run in runs if run.role is Role.RUN))

    @property
    def kernel_dimensions(self) -> tuple[Measure, ...]:
        """Those of `dimensions` that are not template parameters."""
        specialized = {each.name for each in self.specializations}
        return tuple(each for each in self.dimensions if each.name not in specialized)

    def order_of(self, result: TensorSpec) -> tuple[str | None, bool]:
        """A result's `like` and `channels_last`. A modifier of its model settles the first."""
        model = self.argument(result.like or "")
        if model and (model.contiguous or model.channels_last):
            return None, model.channels_last
        return result.like, result.channels_last

    def argument(self, name: str) -> TensorSpec | None:
        return next((each for each in self.arguments if each.name == name), None)

    def dtypes_of(self, shape: Shape) -> set[str]:
        """The dtypes that a shape names, itself or through its variable."""
        name = shape.dtype.name
        for group in self.dtypes:
            if name in group.variables:
                return {each[group.variables.index(name)] for each in group.combinations}
        return {name} if shape.dtype.source is DtypeSource.CONCRETE else set()
