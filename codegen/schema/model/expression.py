"""The one expression tree of shapes, `requires` and `backward`, with every name resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from typing import TypeAlias

# The types that an expression computes with, each wider than the one before.
NUMBERS = ("bool", "int", "float", "Scalar")
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


class Role(Enum):
    DIMENSION = "dimension"
    RUN = "run"
    ARGUMENT = "argument"
    RESULT = "result"
    GRADIENT = "gradient"
    TANGENT = "tangent"


# What a derivative starts from.
SEEDS = (Role.GRADIENT, Role.TANGENT)


@dataclass(frozen=True, slots=True)
class Constant:
    """Shapes hold only ints. A dtype is its name, and so is the `...` in a subscript."""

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

    In a formula it may also be `bool`, `float`, the `*` that unpacks a list, or an attribute.
    """

    operator: str
    operand: Expression


@dataclass(frozen=True, slots=True)
class Binary:
    """`operator` is one of `+ - * / // % == != < <= > >= and or`, with Python's meaning.

    `a < b < c` is read as `a < b and b < c`, and `x is None` as `x == None`. A formula also has
    `** & | ^ << >>`.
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
    """`[a, b]` or `(a, b)`."""

    items: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Slice:
    """`start:stop:step` in a formula's subscript."""

    start: Expression
    stop: Expression
    step: Expression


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


Expression: TypeAlias = (
    Constant | Name | Unary | Binary | Builtin | Conditional | ListOf | Slice | Call
)


def with_children(expression: Expression, new: Callable[[Expression], Expression]) -> Expression:
    """The expression with each of its operands replaced, left to right."""
    match expression:
        case Unary(operator, operand):
            return Unary(operator, new(operand))
        case Binary(_, left, right) | Builtin(_, left, right):
            return replace(expression, left=new(left), right=new(right))
        case Conditional(test, then, otherwise):
            return Conditional(then=new(then), test=new(test), otherwise=new(otherwise))
        case ListOf(items):
            return ListOf(tuple(map(new, items)))
        case Slice(start, stop, step):
            return Slice(new(start), new(stop), new(step))
        case Call(_, _, arguments):
            return replace(expression, arguments=tuple((k, new(v)) for k, v in arguments))
    return expression


def children(expression: Expression) -> tuple[Expression, ...]:
    """Its operands, left to right."""
    match expression:
        case Unary(_, operand):
            return (operand,)
        case Binary(_, left, right) | Builtin(_, left, right):
            return left, right
        case Conditional(test, then, otherwise):
            return then, test, otherwise
        case ListOf(items):
            return items
        case Slice(start, stop, step):
            return start, stop, step
        case Call(_, _, arguments):
            return tuple(value for _, value in arguments)
    return ()


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it, left to right."""
    yield expression
    for child in children(expression):
        yield from walk(child)


def names_in(expression: Expression) -> list[Name]:
    """The distinct names that an expression uses, left to right."""
    return list(dict.fromkeys(node for node in walk(expression) if isinstance(node, Name)))
