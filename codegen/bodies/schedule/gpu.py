"""Gives a position's outermost independent loops to the threads of a block."""

from __future__ import annotations

from ..tree.dtypes import bits_of, constant
from ..tree.nodes import Array, Block, Grow, If, Loop, Role, Statement, Value, walk
from ..tree.rewriter import Rewriter
from .costs import REAL, Analyses, Costs
from .cpu import Schedule


def schedule_for_gpu(tree: Block) -> Schedule:
    """The estimates are those of the runtime's `DeviceEstimate`. A shared loop is given `work`."""
    scheduler = _Scheduler()
    scheduler.block(tree)
    return Schedule(scheduler.b.tree, scheduler.estimates(tree), scheduler.notes)


class _Scheduler(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self.analyses = Analyses()
        self.shared: list[Loop] = []
        self.notes: dict[str, str] = {}
        self.is_shared = False

    def loop(self, loop: Loop, **changes: object) -> None:
        is_short = loop.count.is_constant and loop.count.detail < 16
        if self.is_shared or is_short or not self.analyses.is_independent(loop):
            super().loop(loop)
            return
        self.shared.append(loop)
        self.notes[loop.origin] = "is shared by a block's threads, if it is long"
        self.is_shared = True
        super().loop(loop, work=constant(1, REAL), is_reversed=False)
        self.is_shared = False

    def estimates(self, tree: Block) -> list[Value]:
        costs, b = Costs(self, self.analyses, 0), self.b
        widest = constant(1, REAL)
        for loop in self.shared:
            widest = b.apply("larger", widest, costs.trips(loop))
        # The copy of a result is no reason to give a recurrence a whole block.
        text = "widest if serial < 0.5 * all else 1"
        serial = self._serial_time(costs, tree, set(self.shared))
        width = b.formula(
            text, widest=widest, serial=serial, all=self._serial_time(costs, tree, set())
        )
        costs.has_guessed = any(isinstance(each, Grow) for each in walk(tree))
        private = {each for loop in self.shared for each in walk(loop.body)}
        arrays = [
            each for each in walk(tree) if isinstance(each, Array) and each.role is Role.LOCAL
        ]
        sizes = [
            _bytes(costs, [e for e in arrays if (e in private) == own]) for own in (False, True)
        ]
        return [width, *sizes, constant(costs.has_guessed, REAL)]

    def _serial_time(self, costs: Costs, block: Block, skipped: set[Statement]) -> Value:
        def time(each: Statement) -> Value | float:
            if isinstance(each, Loop) and each not in skipped:
                return self.b.apply(
                    "multiply", costs.trips(each), self._serial_time(costs, each.body, skipped)
                )
            return (
                self._serial_time(costs, each.then + each.otherwise, skipped)
                if isinstance(each, If)
                else 1
            )

        return costs.total(list(map(time, block)))


def _bytes(costs: Costs, arrays: list[Array]) -> Value:
    """Each array is rounded up to 16 bytes."""
    sizes = (
        costs.b.formula(f"n * {bits_of(e.dtype) // 8} + 16", n=costs.elements([e]))
        for e in arrays
        if e.shape
    )
    return costs.total(list(sizes))
