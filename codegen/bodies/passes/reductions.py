"""Finds the stores that only combine a value into an element, as `s += x` and `m = max(m, x)` do.

Such stores can be reordered, so a loop that has no others is a reduction.
"""

from __future__ import annotations

from ..tree.nodes import Array, Block, Statement, Store, Value, arrays_written, count_uses
from ..tree.operations import REDUCTIONS
from ..tree.rewriter import Rewriter


def find_reductions(tree: Block, ops: tuple[str, ...] = REDUCTIONS) -> Block:
    return _Finder(tree, ops).run(tree)


class _Finder(Rewriter):
    def __init__(self, tree: Block, ops: tuple[str, ...]) -> None:
        super().__init__()
        self.uses, self.ops = count_uses(tree), ops
        # The loads of the current block whose arrays have not been written since.
        self.current: dict[Array, list[Value]] = {}

    def block(self, block: Block) -> None:
        outer, self.current = self.current, {}
        super().block(block)
        self.current = outer

    def statement(self, statement: Statement) -> None:
        super().statement(statement)
        if isinstance(statement, Value):
            if statement.op == "load":
                self.current.setdefault(statement.detail, []).append(statement)
        else:
            for array in arrays_written([statement]):
                self.current.pop(array, None)

    def store(self, store: Store) -> None:
        array, op = store.array, store.value.op.replace("subtract", "add")
        is_exact = array.stored in ("", array.dtype)
        can_combine = op in self.ops and is_exact and (op == "add" or array.is_cell)
        old = [each for each in self.current.get(array, ()) if each.operands == store.indices]
        if can_combine and not store.combine and (rest := self._rest(store.value, old, op)):
            self.b.store(self.arrays[array], self.get_all(store.indices), rest, op)
        else:
            super().store(store)

    def _rest(self, value: Value, old: list[Value], op: str, steps: int = 16) -> Value | None:
        """What `value` combines with an old element, if that is all that is done with either."""
        if value.op.replace("subtract", "add") != op or self.uses[value] > 1:
            return None
        left, right = value.operands
        is_symmetric = value.op not in ("subtract", "smaller", "larger")
        if right in old and is_symmetric and self.uses[right] == 1:
            return self.get(left)
        if left in old and self.uses[left] == 1:
            is_negated = value.op == "subtract"
            return self.b.apply("negative", self.get(right)) if is_negated else self.get(right)
        rest = self._rest(left, old, op, steps - 1) if op == "add" and steps else None
        return rest and self.b.apply(value.op, rest, self.get(right))
