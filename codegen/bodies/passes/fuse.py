"""Uses the machine's cheaper operations: fused multiplications, and shifts for divisions.

The C++ compiler is told not to fuse, so that every copy of a loop rounds alike.
"""

from __future__ import annotations

from ..tree.dtypes import is_float
from ..tree.nodes import Block, Value
from ..tree.rewriter import Rewriter


def fuse(tree: Block) -> Block:
    return _Fuser().run(tree)


class _Fuser(Rewriter):
    def value(self, value: Value) -> Value:
        divides = value.op in ("floor_divide", "remainder") and value.operands[1].is_constant
        if divides and (by := value.operands[1].detail) > 0 and by.bit_count() == 1:
            text = f"a >> {by.bit_length() - 1}" if value.op == "floor_divide" else f"a & {by - 1}"
            return self.b.formula(text, a=self.get(value.operands[0]))
        if value.op not in ("add", "subtract") or not is_float(value.dtype):
            return super().value(value)
        left, right = self.get_all(value.operands)
        # The later product is the one that a recurrence is more likely to be waiting for.
        products = sorted((e for e in (left, right) if e.op == "multiply"), key=lambda e: e.serial)
        if not products or left is right:
            return super().value(value)
        product = products[-1]
        factor, other, term = *product.operands, right if product is left else left
        if value.op == "subtract" and product is left:
            term = self.b.apply("negative", term)
        elif value.op == "subtract":
            factor = self.b.apply("negative", factor)
        return self.b.apply("fma", factor, other, term)
