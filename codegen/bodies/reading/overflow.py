"""The conditions under which arithmetic on Python's integers stays within 64 bits."""

from __future__ import annotations

from collections.abc import Iterator

from ..tree.builder import Builder
from ..tree.dtypes import BOOL, INT, constant, is_narrow_integer, range_of
from ..tree.nodes import Value

_APPROXIMATIONS = {
    "multiply": "a * b",
    "power": "power(a, b)",
    "left_shift": "a * exp2(minimum(b, 99))",
}


def conditions_to_fit(b: Builder, name: str, operands: list[Value]) -> Iterator[Value]:
    """A sum's operands are tested one by one, so that a loop need not test what does not change."""
    if name in ("add", "subtract") and all(each.is_constant for each in operands):
        x, y = (each.detail for each in operands)
        yield constant((x + y if name == "add" else x - y) in range_of(INT), BOOL)
    elif name in ("add", "subtract"):
        large = [each for each in operands if not _is_small(each)]
        is_counting = len(large) == 1 and large[0].op == "load"
        for each in () if is_counting else large:
            yield b.formula(f"a < {1 << 62} and a > {-1 << 62}", a=each)
    elif name in _APPROXIMATIONS and not (name == "multiply" and _is_small_product(operands)):
        first, second = (b.cast(each, "float64") for each in operands)
        yield b.formula(f"absolute({_APPROXIMATIONS[name]}) < {float(1 << 63)}", a=first, b=second)


def _is_small(value: Value, steps: int = 6) -> bool:
    """Whether it is of the order of an array's size, which leaves room for a few more bits."""
    op, operands = value.op, value.operands
    if op in ("size", "index"):
        return True
    if op == "constant":
        return bool(abs(value.detail) < 1 << 48)
    if op == "cast":
        return is_narrow_integer(operands[0].dtype)
    if op in ("load", "number") or steps == 0:
        return False
    if op in ("floor_divide", "remainder", "right_shift"):
        return _is_small(operands[op == "remainder"], steps - 1)
    if op == "multiply":
        return _is_small_product(list(operands), steps - 1)
    is_tame = op in ("add", "subtract", "minimum", "maximum", "select", "absolute")
    return is_tame and all(_is_small(each, steps - 1) for each in operands if each.dtype == INT)


def _is_small_product(operands: list[Value], steps: int = 6) -> bool:
    has_factor = any(each.is_constant and abs(each.detail) <= 16 for each in operands)
    return has_factor and all(_is_small(each, steps) for each in operands)
