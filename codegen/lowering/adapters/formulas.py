"""Lowers a formula for every framework at once: what it computes, and what must be kept for it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ...schema.model.expression import (
    COMPARISONS,
    SEEDS,
    Binary,
    Builtin,
    Call,
    Conditional,
    Constant,
    Expression,
    Name,
    Role,
    Unary,
    children,
    names_in,
    with_children,
)
from ...schema.model.formula import Gradient
from ...schema.model.operator import Operator
from ...schema.model.outputs import Output, outputs_of

FACTS = ("shape", "ndim", "dtype", "requires_grad")
# The functions whose derivative is zero wherever there is one.
_STEPS = (
    *("all", "any", "argmax", "argmin", "argsort", "count_nonzero", "searchsorted", "ceil"),
    *("floor", "round", "trunc", "sign", "signbit", "isfinite", "isinf", "isnan", "full_like"),
    *("ones_like", "zeros_like", "logical_and", "logical_not", "logical_or", "logical_xor"),
)


@dataclass(frozen=True, slots=True)
class Formula:
    """As `Formula` in adapters/common/description.py, with an expression for its function."""

    targets: tuple[str, ...]
    expression: Expression | None = None
    seeds: tuple[str, ...] = ()
    saves: tuple[str, ...] = ()
    has_dimensions: bool = False
    varies_with: tuple[tuple[str, str], ...] = ()


def lower_formula(derivative: Gradient, operators: Mapping[str, Operator]) -> Formula:
    if derivative.formula is None:
        return Formula(derivative.arguments)
    expression = _with_facts_named(derivative.formula)
    names = names_in(expression)
    return Formula(
        derivative.arguments,
        expression,
        seeds=tuple(each.name for each in names if each.role in SEEDS),
        saves=tuple(each.name for each in names if each.role not in SEEDS),
        has_dimensions=any(each.role in (Role.DIMENSION, Role.RUN) for each in names),
        varies_with=tuple(dict.fromkeys(_varying_results(derivative.formula, operators))),
    )


def _with_facts_named(expression: Expression) -> Expression:
    """`x.shape` becomes a name of its own, so that keeping it does not keep `x`."""
    match expression:
        case Unary(fact, Name(name, role) as owner) if fact in FACTS and role not in SEEDS:
            return replace(owner, name=f"{name}.{fact}")
    return with_children(expression, _with_facts_named)


def _varying_results(
    expression: Expression, operators: Mapping[str, Operator]
) -> Iterator[tuple[str, str]]:
    """The results that its derivative needs those of, each after its callee's name or else ""."""
    operands = children(expression)
    match expression:
        case Name(name, Role.RESULT):
            yield "", name
        case Unary(fact) if fact in FACTS:
            return
        case Binary(operator) if operator in COMPARISONS:
            return
        case Conditional(_, then, otherwise):
            operands = then, otherwise
        case Call(name, of_xp=True) if name in _STEPS:
            return
        case Builtin("item", Call(of_xp=False) as call, Constant(int(position))) if (
            callee := operators.get(call.full_name)
        ) and len(callee.signature.returns) > 1:
            yield from (
                (call.full_name, x.name) for x in _results(callee) if x.position == position
            )
            operands = _varying_arguments(call, callee)
        case Call(of_xp=False) if callee := operators.get(expression.full_name):
            yield from ((expression.full_name, each.name) for each in _results(callee))
            operands = _varying_arguments(expression, callee)
    for operand in operands:
        yield from _varying_results(operand, operators)


def _results(callee: Operator) -> list[Output]:
    return [each for each in outputs_of(callee.signature) if each.position is not None]


def _varying_arguments(call: Call, callee: Operator) -> tuple[Expression, ...]:
    constants = {name for each in callee.backward if not each.formula for name in each.arguments}
    seeds = {n.name for each in callee.tangents if each.formula for n in names_in(each.formula)}
    return tuple(v for name, v in call.arguments if name not in constants or f"{name}_t" in seeds)
