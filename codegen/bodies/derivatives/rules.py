"""What both directions of differentiation share: which values vary, and by what rule."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from ..tree.dtypes import is_float
from ..tree.nodes import Array, Block, Role, Value, reachable, sources_of
from ..tree.operations import OPERATIONS
from ..tree.rewriter import Rewriter


def varying(tree: Block, inputs: Collection[str]) -> set[Any]:
    """The real values and arrays that change when these inputs do."""
    effects: dict[Any, list[Any]] = {}
    for target, sources in sources_of(tree).items():
        has_rules = isinstance(target, Value) and target.op not in ("load", "cast")
        for position, source in enumerate(sources if is_float(target.dtype) else ()):
            if not has_rules or _rule(target, position):
                effects.setdefault(source, []).append(target)
    arrays = (each for each in tree if isinstance(each, Array) and each.role is Role.INPUT)
    return reachable((e for e in arrays if e.name in inputs and is_float(e.dtype)), effects)


def share(rewriter: Rewriter, value: Value, position: int, seed: Value, dtype: str) -> Value | None:
    """The seed times the derivative of `value` by one of its operands, in this dtype."""
    if value.op == "cast":
        return rewriter.b.cast(seed, dtype)
    if not (rule := _rule(value, position)):
        return None
    operands = dict(zip("abc", rewriter.get_all(value.operands), strict=False))
    return rewriter.b.formula(rule, **operands, r=rewriter.get(value), g=seed)


def _rule(value: Value, position: int) -> str | None:
    rules = OPERATIONS[value.op].rules
    return rules[position] if position < len(rules) else None


def without_derivatives(tree: Block) -> Block:
    """The tree without what only its derivatives would have read."""
    return _Stripper().run(tree)


class _Stripper(Rewriter):
    def value(self, value: Value) -> Value:
        return self.get(value.operands[0]) if value.op == "varying_as" else super().value(value)
