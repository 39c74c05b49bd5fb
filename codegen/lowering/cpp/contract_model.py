"""A contract as the calls that enforce it. Expressions here are C++."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from ...schema.model.contract import TensorSpec


@dataclass(frozen=True, slots=True)
class Variable:
    """A dimension, or a numeric argument (`initial`) that an expression uses."""

    local: str
    name: str
    initial: str | None = None


@dataclass(frozen=True, slots=True)
class DtypeVariable:
    """`choices` is one column of its group's combinations; `partner` is the column before."""

    local: str
    name: str
    choices: tuple[str, ...]
    choices_local: str
    partner: str | None


@dataclass(frozen=True, slots=True)
class Form:
    """One alternative shape. `text` spells its dimensions as Python prints a tuple."""

    dtype: str
    dimensions: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Operand:
    """A listed tensor. `name` is what messages call it and `value` is its C++ expression."""

    name: str
    value: str
    spec: TensorSpec
    forms: tuple[Form, ...]
    strides: Form | None


@dataclass(frozen=True, slots=True)
class Match:
    """Checks a tensor against what is known so far, keeping the form it has in `choice`."""

    kind: ClassVar[str] = "match"
    operand: Operand
    choice: str | None = None


@dataclass(frozen=True, slots=True)
class Broadcast:
    """Checks the dtype of an elementwise input, and widens `...` to take in its shape."""

    kind: ClassVar[str] = "broadcast"
    operand: Operand


@dataclass(frozen=True, slots=True)
class Bind:
    """Solves for a dimension, if the tensor has `form`. With no `scale` the name stands alone."""

    kind: ClassVar[str] = "bind"
    local: str
    operand: Operand
    axis: int
    choice: str | None
    form: int
    scale: str | None
    offset: str | None


Step = Match | Broadcast | Bind


@dataclass(frozen=True, slots=True)
class Checks:
    """Everything between an entry point's arguments and its kernel, in order.

    The results are `allocated` by the entry point, `supplied` as `out=`, or `returned` by the
    kernel. `instance` is the position of the instance to run, if there are dtype variables.
    """

    local: str
    dtype_variables: tuple[DtypeVariable, ...]
    variables: tuple[Variable, ...]
    steps: tuple[Step, ...]
    arguments: tuple[Operand, ...]
    requires: tuple[tuple[str, str], ...]
    allocated: tuple[Operand, ...]
    supplied: tuple[Operand, ...]
    returned: tuple[Operand, ...]
    instance: str | None
