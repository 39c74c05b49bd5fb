"""The steps of a plan. Each one's `kind` is the macro that prints it, in every language."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, TypeAlias

from ...schema.model.contract import (
    DtypeGroup,
    Measure,
    Requirement,
    Solution,
    Specialization,
    TensorSpec,
)
from ...schema.model.expression import Expression, Name
from ...schema.model.shape import Dtype, Shape


@dataclass(frozen=True, slots=True)
class Choose:
    """Takes one of a tensor's alternatives. A later step that fails comes back for another."""

    kind: ClassVar[str] = "choose"
    spec: TensorSpec


@dataclass(frozen=True, slots=True)
class Match:
    """Compares a tensor with what is known so far, and binds its dtype variable and its runs."""

    kind: ClassVar[str] = "match"
    spec: TensorSpec
    is_chosen: bool = False


@dataclass(frozen=True, slots=True)
class Broadcast:
    """Checks the dtype of an elementwise input, and widens `...` to take in its shape."""

    kind: ClassVar[str] = "broadcast"
    tensor: str
    dtype: Dtype


@dataclass(frozen=True, slots=True)
class Bind:
    """Gives a dimension its value, unless it has one, or another alternative was chosen."""

    kind: ClassVar[str] = "bind"
    name: Name
    tensor: str
    shape: Shape
    alternative: int | None
    axis: Expression
    solution: Solution


@dataclass(frozen=True, slots=True)
class Demand:
    """Refuses a tensor whose strides or address are not what its modifiers say."""

    kind: ClassVar[str] = "demand"
    spec: TensorSpec


@dataclass(frozen=True, slots=True)
class OnHost:
    kind: ClassVar[str] = "on_host"
    tensor: str


@dataclass(frozen=True, slots=True)
class Require:
    kind: ClassVar[str] = "require"
    requirement: Requirement


@dataclass(frozen=True, slots=True)
class Specialize:
    """Picks the instance for a value, or refuses it."""

    kind: ClassVar[str] = "specialize"
    specialization: Specialization
    text: str


@dataclass(frozen=True, slots=True)
class Evaluate:
    kind: ClassVar[str] = "evaluate"
    measure: Measure


@dataclass(frozen=True, slots=True)
class Describe:
    """Works out a result's dtype, sizes and order. `out` is the argument that is given for it."""

    kind: ClassVar[str] = "describe"
    spec: TensorSpec
    like: str | None
    channels_last: bool
    out: str | None


@dataclass(frozen=True, slots=True)
class Distinguish:
    """Refuses written arguments that share elements, with each other or with themselves."""

    kind: ClassVar[str] = "distinguish"
    tensors: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Conform:
    """Copies an input that does not meet its modifiers."""

    kind: ClassVar[str] = "conform"
    spec: TensorSpec


@dataclass(frozen=True, slots=True)
class Separate:
    """Copies an input that shares elements with what is written, unless that is `in_place`."""

    kind: ClassVar[str] = "separate"
    tensor: str
    in_place: tuple[str, ...]
    alignment: int | None


Matching: TypeAlias = Choose | Match | Broadcast | Bind
Checking: TypeAlias = Demand | OnHost | Require | Specialize | Evaluate
Copying: TypeAlias = Distinguish | Conform | Separate


@dataclass(frozen=True, slots=True)
class Dtypes:
    """A group of variables, and for each of its rows the dispatch keys that do not have it."""

    group: DtypeGroup
    lacking: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, slots=True)
class Plan:
    """One overload's steps, in the order of these fields. Then the kernel is called.

    `names` are the dimensions, runs and arguments that the steps' expressions use, and `lists` the
    lists of tensors that have a line. The first element of one chooses and binds for all.
    """

    dtypes: tuple[Dtypes, ...] = ()
    names: tuple[Name, ...] = ()
    lists: tuple[str, ...] = ()
    matching: tuple[Matching, ...] = ()
    checking: tuple[Checking, ...] = ()
    results: tuple[Describe, ...] = ()
    copying: tuple[Copying, ...] = ()

    @property
    def searches(self) -> bool:
        """Whether `matching` is repeated until some choice of alternatives fits."""
        return any(isinstance(each, Choose) for each in self.matching)

    @property
    def fresh_results(self) -> tuple[Describe, ...]:
        return tuple(each for each in self.results if not each.out)
