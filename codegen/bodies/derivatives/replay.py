"""Runs a block again for its gradient, with a tape for what it read outside itself.

Going backwards, each block is first replayed, which gives its values back. Its own arrays are
filled again. A load from an outer array that has changed since is read from a tape, which the
replay of that array's own block recorded. Every such load is recorded, and pruning then removes
the tapes that nothing reads.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ..tree.dtypes import INT, ONE, ZERO
from ..tree.nodes import (
    Array,
    Block,
    Grow,
    Loop,
    Statement,
    Store,
    Value,
    array_read,
    arrays_written,
    blocks_of,
)
from ..tree.rewriter import Rewriter

TAPE = "tape_of_"
_Loops = tuple[Loop, ...]


@dataclass(eq=False)
class _Recording:
    """The tapes of one statement of a block.

    Under loops whose counts are known beforehand, a tape has an axis for each. Under any others it
    is one growing row, on which each run of a loop starts where `starts` says.
    """

    is_regular: dict[_Loops, bool] = field(default_factory=dict)
    tapes: dict[_Loops, list[Array]] = field(default_factory=dict)
    starts: dict[Loop, Array] = field(default_factory=dict)
    totals: dict[Loop, Array] = field(default_factory=dict)


class Replayer(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self.trips: dict[Loop, Array] = {}
        self._tapes: dict[Value, tuple[Array, _Recording, _Loops]] = {}
        self._filled: set[Array] = set()
        self._recording = _Recording()
        self._loops: _Loops = ()

    def replay(self, block: Block, depth: int) -> None:
        """`depth` is that of the block in the original tree."""
        self._filled = set()
        last_writes = {a: i for i, each in enumerate(block) for a in arrays_written([each])}
        changing = {each: last_writes.get(each, -1) for each in block if isinstance(each, Array)}
        for position, statement in enumerate(block):
            self._recording = _Recording()
            for load, loops in _inner_loads(statement):
                if changing.get(load.detail, -1) >= position:
                    self._add_tape(load, loops, depth)
            self.statement(statement)

    def declare(self, array: Array) -> None:
        super().declare(array)
        if not array.is_operand:
            self._filled.add(array)

    def load(self, load: Value) -> Value:
        if load not in self._tapes:
            return super().load(load)
        tape, recording, loops = self._tapes[load]
        if load.detail not in self._filled:
            return self.b.load(tape, self._place(recording, loops))
        value = super().load(load)
        if recording is self._recording:
            self.b.store(tape, self._place(recording, loops), value)
        return value

    def store(self, store: Store) -> None:
        if store.array in self._filled:
            super().store(store)

    def grow(self, grow: Grow) -> None:
        if grow.array in self._filled:
            super().grow(grow)

    def loop(self, loop: Loop, **changes: object) -> None:
        outer, recording = self._loops, self._recording
        self._loops = (*outer, loop)
        if loop.going:
            self.trips[loop] = self.b.cell("trips", INT, ZERO)
        start, count = ZERO, self._count(loop)
        if total := recording.totals.get(loop):
            start = self.b.load(total)
            self.b.store(recording.starts[loop], self._place(recording, outer), start)
        if not (loop.going or recording.is_regular.get(self._loops)):
            self._make_room(self.b.apply("add", start, count))
        super().loop(loop)
        if total:
            taken = self.b.load(self.trips[loop]) if loop.going else count
            self.b.store(total, (), self.b.apply("add", start, taken))
        self._loops = outer

    def loop_body(self, loop: Loop) -> None:
        if loop.going:
            self.b.store(self.trips[loop], (), self.b.apply("add", self.get(loop.index), ONE))
            if self._loops in self._recording.tapes:
                (place,) = self._place(self._recording, self._loops)
                self._make_room(self.b.apply("add", place, ONE))
        self.block(loop.body)

    def _make_room(self, size: Value) -> None:
        for tape in self._recording.tapes.get(self._loops, ()):
            self.b.grow(tape, size)

    def _add_tape(self, load: Value, loops: _Loops, depth: int) -> None:
        for length in range(len(loops) + 1):
            path = loops[:length]
            is_regular = all(not e.going and e.count.depth <= depth for e in path)
            self._recording.is_regular[path] = is_regular
        tape = self._new_tape(f"{TAPE}{load.detail.name}", load.dtype, loops)
        self._tapes[load] = (tape, self._recording, loops)

    def _new_tape(self, name: str, dtype: str, loops: _Loops) -> Array:
        recording = self._recording
        is_regular = recording.is_regular[loops]
        tape = Array(name, dtype, tuple(map(self._count, loops)) if is_regular else (ZERO,))
        self.b.add(tape)
        recording.tapes.setdefault(loops, []).append(tape)
        if not is_regular and loops[-1] not in recording.totals and len(loops) > 1:
            recording.totals[loops[-1]] = self.b.cell("taped", INT, ZERO)
            recording.starts[loops[-1]] = self._new_tape("starts", INT, loops[:-1])
        return tape

    def _place(self, recording: _Recording, loops: _Loops) -> tuple[Value, ...]:
        if recording.is_regular[loops] or len(loops) == 1:
            return self.get_all(each.index for each in loops)
        start = self.b.load(recording.starts[loops[-1]], self._place(recording, loops[:-1]))
        return (self.b.apply("add", start, self.get(loops[-1].index)),)

    def _count(self, loop: Loop) -> Value:
        return self.b.apply("maximum", self.get(loop.count), ZERO)


def _inner_loads(statement: Statement, loops: _Loops = ()) -> Iterator[tuple[Value, _Loops]]:
    loops = (*loops, statement) if isinstance(statement, Loop) else loops
    for block in blocks_of(statement):
        for each in block:
            if isinstance(each, Value) and array_read(each):
                yield each, loops
            elif blocks_of(each):
                yield from _inner_loads(each, loops)
