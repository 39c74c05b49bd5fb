"""Lowers a formula for every framework at once: what it computes, and what must be kept for it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ...schema.model.expression import (
    Binary,
    Builtin,
    Call,
    Conditional,
    Expression,
    ListOf,
    Name,
    Role,
    Unary,
    names_in,
)
from ...schema.model.formula import Gradient

FACTS = ("shape", "ndim", "dtype")
_SEEDS = (Role.GRADIENT, Role.TANGENT)


@dataclass(frozen=True, slots=True)
class Formula:
    """As `Formula` in adapters/common/description.py, with an expression for its function."""

    targets: tuple[str, ...]
    expression: Expression | None = None
    seeds: tuple[str, ...] = ()
    saves: tuple[str, ...] = ()
    has_dimensions: bool = False


def lower_formula(derivative: Gradient) -> Formula:
    if derivative.formula is None:
        return Formula(derivative.arguments)
    expression = _with_facts_named(derivative.formula)
    names = names_in(expression)
    return Formula(
        derivative.arguments,
        expression,
        seeds=tuple(each.name for each in names if each.role in _SEEDS),
        saves=tuple(each.name for each in names if each.role not in _SEEDS),
        has_dimensions=any(each.role in (Role.DIMENSION, Role.RUN) for each in names),
    )


def _with_facts_named(expression: Expression) -> Expression:
    """`x.shape` becomes a name of its own, so that keeping it does not keep `x`."""
    lower = _with_facts_named
    match expression:
        case Unary(fact, Name(name, role) as owner) if fact in FACTS and role not in _SEEDS:
            return replace(owner, name=f"{name}.{fact}")
        case Unary(operator, operand):
            return Unary(operator, lower(operand))
        case Binary(_, left, right) | Builtin(_, left, right):
            return replace(expression, left=lower(left), right=lower(right))
        case Conditional(test, then, otherwise):
            return Conditional(lower(test), lower(then), lower(otherwise))
        case ListOf(items):
            return ListOf(tuple(map(lower, items)))
        case Call():
            arguments = tuple((name, lower(value)) for name, value in expression.arguments)
            return replace(expression, arguments=arguments)
    return expression
