"""Every operation on single numbers: its value, its cost and its derivative.

The operands have one dtype, which is the result's unless this table says otherwise. Nothing here
raises: what Python would refuse has a `Check` before it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple


class Operation(NamedTuple):
    """`cost` is roughly the instructions for one vector.

    `rules` has, for each operand, its share `g` of a tangent or gradient. The operands are `a`, `b`
    and `c`, and the result is `r`. `g @ x` is their product, but zero where `g` is, so that an
    infinity in what was never used does no harm. An operand with no rule has no effect.
    """

    fold: Callable[..., Any] | None
    cost: int = 1
    rules: tuple[str | None, ...] = ()
    is_comparison: bool = False


def _extreme(pick: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: a if a != a else b if b != b else pick(a, b)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda a: math.copysign(rounding(a), a)


OPERATIONS = {
    "add": Operation(operator.add, rules=("g", "g")),
    "subtract": Operation(operator.sub, rules=("g", "-g")),
    "multiply": Operation(operator.mul, rules=("g @ b", "g @ a")),
    "divide": Operation(operator.truediv, 4, ("g @ (1 / b)", "g @ (-r * (1 / b))")),
    "negative": Operation(operator.neg, rules=("-g",)),
    "absolute": Operation(abs, rules=("0 if a == 0 else g * copysign(1, a)",)),
    "minimum": Operation(_extreme(min), 2, ("0 if b < a else g", "g if b < a else 0")),
    "maximum": Operation(_extreme(max), 2, ("0 if a < b else g", "g if a < b else 0")),
    # Python's `min` and `max`, which keep the first unless the second beats it.
    "smaller": Operation(min, rules=("0 if b < a else g", "g if b < a else 0")),
    "larger": Operation(max, rules=("0 if a < b else g", "g if a < b else 0")),
    "select": Operation(lambda a, b, c: b if a else c, 1, (None, "g if a else 0", "0 if a else g")),
    "less": Operation(operator.lt, is_comparison=True),
    "less_equal": Operation(operator.le, is_comparison=True),
    "equal": Operation(operator.eq, is_comparison=True),
    "not_equal": Operation(operator.ne, is_comparison=True),
    "bitwise_and": Operation(operator.and_),
    "bitwise_or": Operation(operator.or_),
    "bitwise_xor": Operation(operator.xor),
    "invert": Operation(lambda a: not a if isinstance(a, bool) else ~a),
    "left_shift": Operation(lambda a, b: a << b if 0 <= b < 64 else 0, 2),
    "right_shift": Operation(lambda a, b: a >> (b if 0 <= b < 64 else 64), 2),
    "floor_divide": Operation(operator.floordiv, 60),
    "remainder": Operation(operator.mod, 60),
    "integer_power": Operation(lambda a, b: pow(a, max(b, 0), 1 << 64), 200),
    "floor": Operation(_whole(math.floor)),
    "ceil": Operation(_whole(math.ceil)),
    "trunc": Operation(_whole(math.trunc)),
    "rint": Operation(_whole(round)),
    "copysign": Operation(math.copysign, 2, ("g * copysign(1, a) * copysign(1, b)",)),
    "fmod": Operation(math.fmod, 300, ("g", "g @ -rint((a - r) / b)")),
    "nextafter": Operation(math.nextafter, 200, ("g",)),
    "sqrt": Operation(math.sqrt, 5, ("g @ (0.5 / r)",)),
    "cbrt": Operation(math.cbrt, 300, ("g @ (1 / (3 * r * r))",)),
    "hypot": Operation(
        math.hypot, 200, ("g @ (0 if r == 0 else a / r)", "g @ (0 if r == 0 else b / r)")
    ),
    "power": Operation(
        math.pow,
        300,
        ("g @ (0 if b == 0 else b * power(a, b - 1))", "g @ (0 if r == 0 else r * log(a))"),
    ),
    "exp": Operation(math.exp, 12, ("g @ r",)),
    "exp2": Operation(math.exp2, 150, ("g @ (r * 0.6931471805599453)",)),
    "expm1": Operation(math.expm1, 30, ("g @ exp(a)",)),
    "log": Operation(math.log, 20, ("g @ (1 / a)",)),
    "log2": Operation(math.log2, 150, ("g @ (1.4426950408889634 / a)",)),
    "log10": Operation(math.log10, 200, ("g @ (0.4342944819032518 / a)",)),
    "log1p": Operation(math.log1p, 30, ("g @ (1 / (1 + a))",)),
    "sin": Operation(math.sin, 20, ("g @ cos(a)",)),
    "cos": Operation(math.cos, 20, ("g @ -sin(a)",)),
    "tan": Operation(math.tan, 300, ("g @ (1 + r * r)",)),
    "arcsin": Operation(math.asin, 200, ("g @ (1 / sqrt((1 - a) * (1 + a)))",)),
    "arccos": Operation(math.acos, 200, ("g @ (-1 / sqrt((1 - a) * (1 + a)))",)),
    "arctan": Operation(math.atan, 200, ("g @ (1 / (1 + a * a))",)),
    "arctan2": Operation(
        math.atan2,
        400,
        ("g @ (b / hypot(a, b) / hypot(a, b))", "g @ (-a / hypot(a, b) / hypot(a, b))"),
    ),
    "sinh": Operation(math.sinh, 300, ("g @ cosh(a)",)),
    "cosh": Operation(math.cosh, 300, ("g @ sinh(a)",)),
    "tanh": Operation(math.tanh, 30, ("g @ (1 - r * r)",)),
    "arcsinh": Operation(math.asinh, 300, ("g @ (1 / hypot(a, 1))",)),
    "arccosh": Operation(math.acosh, 300, ("g @ (1 / (sqrt(a - 1) * sqrt(a + 1)))",)),
    "arctanh": Operation(math.atanh, 300, ("g @ (1 / ((1 - a) * (1 + a)))",)),
    "erf": Operation(math.erf, 40, ("g @ (1.1283791670955126 * exp(-a * a))",)),
    "erfc": Operation(math.erfc, 300, ("g @ (-1.1283791670955126 * exp(-a * a))",)),
    "gamma": Operation(math.gamma, 600, ("g @ (r * polygamma(0, a))",)),
    "lgamma": Operation(math.lgamma, 400, ("g @ polygamma(0, a)",)),
    "polygamma": Operation(None, 600, (None, "g @ polygamma(a + 1, b)")),
    "round_to_half": Operation(None, 4, ("g",)),
    # The `@` of the rules. Its zero stays on the left, so that it goes on protecting.
    "scale": Operation(lambda a, b: a * b if a else 0, 2, ("g @ b", "a @ g")),
    "fma": Operation(lambda a, b, c: a * b + c),
    # Its value is the first operand's, and its derivative the second's.
    "varying_as": Operation(lambda a, b: a, 0, (None, "g")),
    # The least whole number that is not among the operands.
    "unused": Operation(lambda *taken: min({*range(len(taken) + 1)} - {*taken}), 2),
}

# The operations whose result does not depend on the order in which many operands are combined.
REDUCTIONS = ("add", "minimum", "maximum", "smaller", "larger", "bitwise_and", "bitwise_or")


def cost_of(op: str) -> int:
    return OPERATIONS[op].cost if op in OPERATIONS else 1
