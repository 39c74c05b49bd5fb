"""Simpler values that mean the same as an operation, NaN and signed zeros included."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .dtypes import BOOL, FALSE, INT, ONE, TRUE, ZERO, constant, is_float, range_of
from .integers import Linear, linear
from .nodes import Value

if TYPE_CHECKING:
    from .builder import Builder

# Computing one of these in float32 gives, within its own error, what rounding float64's gives.
_NARROWED = ("sqrt", "exp", "log", "sin", "cos", "tanh", "erf", "log1p", "expm1", "absolute")


def simplified(b: Builder, op: str, operands: tuple[Value, ...], dtype: str = "") -> Value | None:
    if op == "cast":
        return _cast(b, operands[0], dtype)
    if op == "select":
        return _select(b, *operands)
    if op in ("invert", "negative") and operands[0].op == op:
        return operands[0].operands[0]
    if len(operands) != 2:
        return None
    x, y = operands
    if x.dtype == BOOL:
        return _logical(op, x, y)
    if is_float(x.dtype):
        return _real(b, op, x, y)
    if op in ("smaller", "larger"):
        return b.apply("minimum" if op == "smaller" else "maximum", x, y)
    return _whole(b, op, x, y) if x.dtype == INT else None


def _cast(b: Builder, value: Value, dtype: str) -> Value | None:
    if value.op == "cast" and _is_exact(value.operands[0].dtype, value.dtype):
        return b.cast(value.operands[0], dtype)
    if dtype == "float32" and value.op in _NARROWED:
        inner = value.operands[0]
        if inner.op == "cast" and inner.operands[0].dtype == dtype:
            return b.apply(value.op, inner.operands[0])
    return None


def _is_exact(source: str, target: str) -> bool:
    if is_float(source) or is_float(target):
        return (source, target) == ("float32", "float64")
    inner, outer = range_of(source), range_of(target)
    return outer.start <= inner.start and inner.stop <= outer.stop


def _select(b: Builder, condition: Value, x: Value, y: Value) -> Value | None:
    if condition.is_constant or condition in b.settled:
        return x if b.settled.get(condition, condition.detail) else y
    if x is y:
        return x
    if condition.op == "invert":
        return b.apply("select", condition.operands[0], y, x)
    if x.dtype == BOOL and (x.is_constant or y.is_constant):
        fixed, other, is_first = (x, y, True) if x.is_constant else (y, x, False)
        test = condition if fixed.detail == is_first else b.apply("invert", condition)
        return b.apply("bitwise_or" if fixed.detail else "bitwise_and", test, other)
    if condition.op == "less" and condition.operands in ((y, x), (x, y)):
        return b.apply("larger" if condition.operands[0] is y else "smaller", y, x)
    return None


def _logical(op: str, x: Value, y: Value) -> Value | None:
    neutral = {"bitwise_and": TRUE, "bitwise_or": FALSE}.get(op)
    for fixed, other in ((x, y), (y, x)) if neutral else ():
        if fixed.is_constant:
            return other if fixed is neutral else fixed
    return x if neutral and x is y else None


def _real(b: Builder, op: str, x: Value, y: Value) -> Value | None:
    one = constant(1, x.dtype)
    if op == "scale" and x.is_constant:
        return b.apply("multiply", x, y) if x.detail else x
    if op == "scale" and y.is_constant and math.isfinite(y.detail):
        return b.apply("multiply", x, y)
    if op in ("multiply", "divide") and y is one:
        return x
    if op == "multiply" and x is one:
        return y
    is_exact_divisor = y.is_constant and abs(math.frexp(y.detail)[0]) == 0.5
    if op == "divide" and is_exact_divisor and 2**-100 < abs(y.detail) < 2**100:
        return b.apply("multiply", x, constant(1 / y.detail, x.dtype))
    if op == "add" and constant(-0.0, x.dtype) in (x, y):
        return y if x is constant(-0.0, x.dtype) else x
    return None


def _whole(b: Builder, op: str, x: Value, y: Value) -> Value | None:
    at_most = b.facts.at_most
    if op in ("less", "less_equal"):
        margin = int(op == "less")
        return TRUE if at_most(x, y, margin) else FALSE if at_most(y, x, 1 - margin) else None
    if op in ("equal", "not_equal"):
        if at_most(x, y) and at_most(y, x):
            return constant(op == "equal", BOOL)
        return constant(op != "equal", BOOL) if at_most(x, y, 1) or at_most(y, x, 1) else None
    if op in ("minimum", "maximum"):
        ordered = (x, y) if at_most(x, y) else (y, x) if at_most(y, x) else None
        return ordered[op == "maximum"] if ordered else None
    if op in ("floor_divide", "remainder") and y.is_constant and y.detail > 0:
        form = linear(x)
        if y is ONE or all(factor % y.detail == 0 for _, factor in form.terms):
            terms = tuple((value, factor // y.detail) for value, factor in form.terms)
            whole, left = divmod(form.offset, y.detail)
            return b.sum(Linear(terms, whole)) if op == "floor_divide" else constant(left)
    if op == "remainder" and at_most(ZERO, x) and at_most(x, y, 1):
        return x
    return None
