"""Spares the zeroing of an array whose first use sets, or adds to, each element once."""

from __future__ import annotations

from dataclasses import replace

from ..tree.nodes import Array, Block, Loop, Statement, Store, Value, array_read, walk
from ..tree.rewriter import Rewriter


def spare_zeroing(tree: Block) -> Block:
    """Only the tree's outer block is looked at, where a gradient's arrays are."""
    waiting = {each for each in tree if isinstance(each, Array) and each.is_zeroed and each.shape}
    firsts: set[Store] = set()
    for statement in tree:
        uses: dict[Array, list[Statement]] = {}
        for each in walk([statement]):
            if (array := getattr(each, "array", None) or array_read(each)) in waiting:
                uses.setdefault(array, []).append(each)
        waiting -= uses.keys()
        firsts.update(each for each in _covering(statement, ()) if uses.get(each.array) == [each])
    return _Sparer(firsts).run(tree) if firsts else tree


def _covering(statement: Statement, indices: tuple[Value, ...]) -> list[Store]:
    """The stores that these loops, and nothing else, take through all of an array."""
    if isinstance(statement, Loop) and not statement.going:
        return [
            store
            for each in statement.body
            for store in _covering(each, (*indices, statement.index))
        ]
    if not (isinstance(statement, Store) and statement.combine in ("", "add")):
        return []
    is_swept = len(indices) == len(statement.indices) and set(indices) == set(statement.indices)
    pairs = zip(statement.indices, statement.array.shape, strict=True)
    return (
        [statement] if is_swept and all(index.operands[0] is size for index, size in pairs) else []
    )


class _Sparer(Rewriter):
    def __init__(self, firsts: set[Store]) -> None:
        super().__init__()
        self.firsts, self.spared = firsts, {each.array for each in firsts}

    def declare(self, array: Array) -> None:
        super().declare(array)
        self.arrays[array].is_zeroed &= array not in self.spared

    def store(self, store: Store) -> None:
        super().store(replace(store, combine="") if store in self.firsts else store)
