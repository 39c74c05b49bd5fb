"""The one expression tree of shapes, `requires` and `backward`, with every name resolved."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

# The types that an expression computes with, each wider than the one before.
NUMBERS = ("bool", "int", "float", "Scalar")


class Role(Enum):
    DIMENSION = "dimension"
    RUN = "run"
    ARGUMENT = "argument"
    RESULT = "result"
    GRADIENT = "gradient"
    TANGENT = "tangent"


@dataclass(frozen=True, slots=True)
class Constant:
    """Shapes hold only ints. In a `backward` call, a dtype is its name."""

    value: bool | int | float | str | None


@dataclass(frozen=True, slots=True)
class Name:
    """`index` is the position of the return, for a result or its gradient."""

    name: str
    role: Role
    index: int = 0


@dataclass(frozen=True, slots=True)
class Unary:
    """`operator` is `-`, `not`, `len`, `prod`, `ceil` or `floor`.

    In a formula it may also be a tensor's `shape`, `ndim` or `dtype`.
    """

    operator: str
    operand: Expression


@dataclass(frozen=True, slots=True)
class Binary:
    """`operator` is one of `+ - * / // % == != < <= > >= and or`, with Python's meaning.

    `a < b < c` is read as `a < b and b < c`, and `x is None` as `x == None`.
    """

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Builtin:
    """`function` is `ceil_div`, `min` or `max`, whose longer calls are folded into pairs.

    `left[right]` is `item`, and `left.stride(right)` is `stride`.
    """

    function: str
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Conditional:
    """`then if test else otherwise`."""

    test: Expression
    then: Expression
    otherwise: Expression


@dataclass(frozen=True, slots=True)
class ListOf:
    """`[a, b]` as an argument of a `backward` call."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Call:
    """A formula's call of a declared overload, or of a function of the Array API standard's `xp`.

    `arguments` pairs each parameter that was given with its value, in the callee's order. One that
    `xp` takes by position has no name.
    """

    name: str
    overload: str
    arguments: tuple[tuple[str, Expression], ...]
    of_xp: bool = False

    @property
    def full_name(self) -> str:
        return f"{self.name}.{self.overload}" if self.overload else self.name


Expression: TypeAlias = Constant | Name | Unary | Binary | Builtin | Conditional | ListOf | Call


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it, left to right."""
    yield expression
    children: tuple[Expression, ...] = ()
    if isinstance(expression, Unary):
        children = (expression.operand,)
    elif isinstance(expression, Binary | Builtin):
        children = (expression.left, expression.right)
    elif isinstance(expression, Conditional):
        children = (expression.then, expression.test, expression.otherwise)
    elif isinstance(expression, ListOf):
        children = expression.items
    elif isinstance(expression, Call):
        children = tuple(value for _, value in expression.arguments)
    for child in children:
        yield from walk(child)


def names_in(expression: Expression) -> list[Name]:
    """The distinct names that an expression uses, left to right."""
    return list(dict.fromkeys(node for node in walk(expression) if isinstance(node, Name)))
