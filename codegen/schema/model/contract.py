"""The model of an operator's contract."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..text.source import NOWHERE, Location
from .expression import Constant, Expression, Name, Role
from .shape import DtypeSource, Shape, Size, Unknown, spelt_as_tuple


@dataclass(frozen=True, slots=True)
class DtypeGroup:
    """`T, C: [[float16, uint8], ...]`: each combination has one dtype for each variable.

    `by_key` pairs each dispatch key with the combinations that it has, if the keys differ.
    """

    variables: tuple[str, ...]
    combinations: tuple[tuple[str, ...], ...]
    by_key: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...] = ()
    location: Location = field(default=NOWHERE, compare=False, repr=False)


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
        return spelt_as_tuple([each.text if each else "_" for each in self.strides or ()])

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
