"""Writes a result in place, where the body fills an array only to return it."""

from __future__ import annotations

from ..tree.dependence import dependence_of
from ..tree.dtypes import constant
from ..tree.nodes import Array, Block, Grow, Loop, Role, Statement, Store, Value, array_read, walk
from ..tree.rewriter import Rewriter


def write_results_in_place(tree: Block) -> Block:
    """An output is never read, may be stored narrower, and cannot be copied for each thread."""
    reads: dict[Array | None, int] = {}
    summed, unsuited = set(), set()
    for each in walk(tree):
        reads[array_read(each)] = reads.get(array_read(each), 0) + 1
        if isinstance(each, Grow):
            unsuited.add(each.array)
        elif isinstance(each, Store) and each.combine:
            summed.add(each.array)
        elif isinstance(each, Loop):
            unsuited.update(dependence_of(each).reductions)
    copies: dict[Statement, tuple[Array, Array]] = {}
    for each in tree:
        source, output = _whole_copy(each) or (None, None)
        if source and output and reads[source] == 1 and source not in unsuited:
            is_rounded_once = source not in summed or output.stored == source.dtype
            copies |= {each: (source, output)} if is_rounded_once and source in tree else {}
    return _Redirector(copies).run(tree) if copies else tree


def _whole_copy(statement: Statement) -> tuple[Array, Array] | None:
    """The local array and the output, if this is loops that copy all of one to the other."""
    block = [statement]
    loops: list[Loop] = []
    while len(block) == 1 and isinstance(loop := block[0], Loop) and not loop.going:
        block, loops = loop.body, [*loops, loop]
    match block:
        case [Value("load", detail=Array(role=Role.LOCAL) as source) as load, Store() as store]:
            indices, shape = tuple(e.index for e in loops), tuple(e.count for e in loops)
            is_whole = shape == source.shape == store.array.shape
            is_copy = store.value is load and load.operands == store.indices == indices
            if is_whole and is_copy and store.array.role is Role.OUTPUT:
                return source, store.array
    return None


class _Redirector(Rewriter):
    def __init__(self, copies: dict[Statement, tuple[Array, Array]]) -> None:
        super().__init__()
        self.copies, self.outputs = copies, dict(copies.values())

    def statement(self, statement: Statement) -> None:
        if statement not in self.copies:
            super().statement(statement)

    def declare(self, array: Array) -> None:
        if array not in self.outputs:
            super().declare(array)
            return
        output = self.arrays[array] = self.arrays[self.outputs[array]]
        if array.is_zeroed:
            zero = constant(0, array.dtype)
            self.b.nest(
                output.shape, lambda at: self.b.store(output, at, zero), f"zeroing {array.name}"
            )
