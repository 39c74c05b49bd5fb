"""CUDA for one position, which a team computes: one thread, or a block.

Every thread of a team runs the serial parts and so has the same variables. Only the first writes to
memory there. A loop that the schedule gave `work` is divided among them.
"""

from __future__ import annotations

from ..layout import Layout
from ..tree.dependence import dependence_of
from ..tree.nodes import Array, Block, Loop, Role, Store, arrays_written, walk
from .cpp import Cpp, combiner, type_name
from .printer import bare
from .threads import neutral


class Cuda(Cpp):
    memory = "team"

    def __init__(self, tree: Block, layout: Layout) -> None:
        super().__init__(tree, layout)
        loops = [each for each in walk(tree) if isinstance(each, Loop) and each.work]
        private = {each for loop in loops for each in walk(loop.body)}
        self._shared = {each for loop in loops for each in arrays_written(loop.body)} - private
        self._reductions: dict[Array, str] | None = None

    def is_variable(self, array: Array) -> bool:
        return super().is_variable(array) and array not in self._shared

    def store(self, store: Store) -> None:
        array = store.array
        element, value = self.element(array, store.indices), bare(self.text(store.value))
        is_contested = array.role is Role.TOTAL or array in (self._reductions or ())
        is_private = array.is_cell or (array.role is Role.LOCAL and self.is_variable(array))
        text = self.update(element, array, store.combine, self.text(store.value))
        text = f"add_atomically({element}, {value});" if is_contested and not is_private else text
        self.line(
            text if is_private or self._reductions is not None else f"team.once([&] {{ {text} }});"
        )

    def loop(self, loop: Loop) -> None:
        if not loop.work:
            super().loop(loop)
            return
        self._reductions = dependence_of(loop).reductions
        cells = {each: self.name(each) for each in self._reductions if each.is_cell}
        for cell, outer in cells.items():
            self.rename(cell, self.fresh(outer))
            type_, start = type_name(cell.dtype), neutral(self._reductions[cell], cell.dtype)
            self.line(
                f"Sum<{type_}> {self.name(cell)}{{}};"
                if cell.is_sum
                else f"{type_} {self.name(cell)} = {start};"
            )
        i, self.memory = self.name(loop.index), "team.thread"
        self.line("team.wait();")
        with self.indented(
            f"for (int64_t {i} = team.rank; {i} < {self.text(loop.count)}; {i} += team.size) {{"
        ):
            self.block(loop.body)
        self.line("team.wait();")
        for cell, outer in cells.items():
            type_, op = type_name(cell.dtype), self._reductions[cell]
            combine = combiner(op, cell.dtype, is_scalar=True)
            total = f"team.reduce(static_cast<{type_}>({self.name(cell)}), {combine})"
            self.rename(cell, outer)
            self.line(self.update(outer, cell, op, total))
        self._reductions, self.memory = None, "team"
