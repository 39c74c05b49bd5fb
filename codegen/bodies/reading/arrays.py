"""Array expressions: broadcasting, fusing, and assigning as if the right side were read first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

from ..tree.dtypes import ONE, ZERO, constant
from ..tree.nodes import Value
from .memory import Memory
from .numbers import Numbers
from .objects import ArrayLike, Computed, Indices, Items, Number, View, describe
from .overflow import HUGE
from .promotion import COMPLEXES, kind_of, promote, strong
from .refusals import RefusalError


class Arrays:
    def __init__(self, numbers: Numbers, memory: Memory) -> None:
        self.n, self.b, self.memory = numbers, numbers.b, memory

    def each(self, shape: Indices, visit: Callable[[Indices], object]) -> None:
        self.b.nest(shape, visit, f"the array expression at {self.n.where}")

    def locate(self, view: View, at: Indices) -> list[Indices]:
        """Where each part of an element is in the view's array."""
        indices = list(view.origin)
        for (_, step, along), index in zip(view.axes, at, strict=True):
            if along is not None:
                indices[along] = self.b.formula("o + s * i", o=indices[along], s=step, i=index)
        if kind_of(view.type) != COMPLEXES:
            return [tuple(indices)]
        return [tuple(indices), (*indices[:-1], self.b.apply("add", indices[-1], ONE))]

    def element(self, array: ArrayLike, at: Indices) -> Number:
        if isinstance(array, Computed):
            return array.element(at)
        first, *rest = (self.b.load(array.array, each) for each in self.locate(array, at))
        return Number(first, array.type, *rest)

    def put(self, view: View, at: Indices, number: Number) -> None:
        parts = self.n.cast(number, view.type).parts
        for indices, part in zip(self.locate(view, at), parts, strict=True):
            self.b.store(view.array, indices, part)

    def of(self, thing: object) -> ArrayLike:
        """As `np.asarray` takes it."""
        if isinstance(thing, ArrayLike):
            return thing
        if isinstance(thing, Number):
            number = self.n.cast(
                thing, "uint64" if thing.value.dtype == HUGE else strong(thing.type)
            )
            return Computed((), number.type, lambda _: number)
        if isinstance(thing, tuple):
            return self.stack(thing)
        if isinstance(thing, Items) and thing.is_range:
            shape = (self.b.apply("maximum", thing.count, ZERO),)
            return Computed(shape, "int64", lambda at: self.n.cast(thing.item(*at), "int64"))
        raise RefusalError(f"expected a number or an array, not {describe(thing)}")

    def shape_from(self, given: object) -> Indices:
        sizes = given if isinstance(given, tuple) else (given,)
        shape = tuple(self.n.index(each, "a size") for each in sizes)
        for size in shape:
            self.n.check(
                self.b.formula("n >= 0", n=size), "Value", "a size of {} is negative", size
            )
        return shape

    def stack(self, items: Sequence[Any], type_: str = "") -> View:
        rows = [self.of(each) for each in items]
        type_ = type_ or (reduce(promote, (each.type for each in rows)) if rows else "float64")
        shape = rows[0].shape if rows else ()
        stacked = self.memory.allocate((constant(len(rows)), *shape), type_)
        for position, row in enumerate(rows):
            self.require_shape(row, shape, "a row")
            self.fill(stacked, row, (constant(position),))
        return stacked

    def fill(self, view: View, source: ArrayLike, prefix: Indices = ()) -> None:
        self.each(source.shape, lambda at: self.put(view, (*prefix, *at), self.element(source, at)))

    def copy(self, array: ArrayLike, type_: str = "", site: Any = None) -> View:
        copy = self.memory.allocate(array.shape, type_ or array.type, site)
        self.fill(copy, array)
        return copy

    def settled(self, thing: Any) -> Any:
        """The same, with each array expression in it computed now."""
        if isinstance(thing, tuple):
            return type(thing)(map(self.settled, thing))
        return self.ordered_like(self.copy(thing), thing) if isinstance(thing, Computed) else thing

    def ordered_like(self, new: View, model: ArrayLike) -> View:
        return self.memory.made_like(new, (view for view, in_step in reads_of(model) if in_step))

    def map(self, function: Callable[..., Number], *operands: object) -> Number | Computed:
        """A function of numbers, for each element of the operands as they broadcast."""
        given = [each if isinstance(each, Number) else self.of(each) for each in operands]
        shape = self.common_shape(each.shape for each in given if not isinstance(each, Number))
        wide = [e if isinstance(e, Number) else self.broadcast(e, shape) for e in given]
        where = self.n.where

        def element(at: Indices) -> Number:
            outer, self.n.where = self.n.where, where
            try:
                return function(
                    *(e if isinstance(e, Number) else self.element(e, at) for e in wide)
                )
            finally:
                self.n.where = outer

        if not shape:
            return element(())
        with self.b.discarded():
            types = (each if isinstance(each, Number) else self._sample(each.type) for each in wide)
            type_ = strong(function(*types).type)
        reads = tuple(read for e in wide if not isinstance(e, Number) for read in reads_of(e))
        return Computed(shape, type_, lambda at: self.n.cast(element(at), type_), reads)

    def common_shape(self, shapes: Iterable[Indices]) -> Indices:
        common: Indices = ()
        for shape in shapes:
            longer, shorter = sorted((common, shape), key=len, reverse=True)
            extra = len(longer) - len(shorter)
            common = (*longer[:extra], *map(self._common_size, longer[extra:], shorter))
        return common

    def broadcast(self, array: ArrayLike, shape: Indices) -> ArrayLike:
        extra = len(shape) - len(array.shape)
        sizes, wanted = array.shape, (*(ONE,) * -extra, *shape[max(extra, 0) :])
        steps = [self.step_for(size, goal) for size, goal in zip(sizes, wanted, strict=True)]
        if not extra and all(each is ONE for each in steps):
            return array

        def element(at: Indices) -> Number:
            own = (*(ZERO,) * -extra, *at[max(extra, 0) :])
            return self.element(array, tuple(map(self._times, own, steps)))

        return Computed(shape, array.type, element, anywhere(array))

    def assign(self, view: View, thing: object) -> None:
        """`view[...] = thing`."""
        self.require_writable(view)
        if isinstance(thing, Number):
            number = self.n.convert(thing, view.type)
            self.each(view.shape, lambda at: self.put(view, at, number))
            return
        given = self.of(thing)
        if kind_of(view.type) < COMPLEXES == kind_of(given.type):
            raise RefusalError(f"a complex array cannot become {view.type}", "take its .real")
        source = self.broadcast(given, view.shape)
        if any(_overlaps(view, *each) for each in reads_of(source)):
            source = self.broadcast(self.copy(given), view.shape)
        self.each(view.shape, lambda at: self.put(view, at, self.element(source, at)))

    def require_writable(self, view: View) -> None:
        if view.owner:
            hint = "write to a .copy() of it, or declare the argument 'Tensor(a!)'"
            raise RefusalError(f"this writes to {view.owner}, which is read-only", hint)
        self.memory.end_stand_ins(view.site)

    def require_shape(self, array: ArrayLike, shape: Indices, what: str) -> None:
        if len(array.shape) != len(shape):
            raise RefusalError(f"{what} has {len(array.shape)} dimensions, expected {len(shape)}")
        for axis, (size, wanted) in enumerate(zip(array.shape, shape, strict=True)):
            message = f"{what} has size {{}} along axis {axis}, expected {{}}"
            self.n.check(self.b.apply("equal", size, wanted), "Value", message, size, wanted)

    def _sample(self, type_: str) -> Number:
        unknown = self.b.load(self.b.cell("sample", "float64"))
        return self.n.cast(Number(unknown, "float64"), type_)

    def _times(self, index: Value, step: Value) -> Value:
        return self.b.apply("multiply", index, step)

    def _common_size(self, x: Value, y: Value) -> Value:
        if self.b.apply("equal", x, y).detail or y is ONE:
            return x
        return self.b.formula("y if x == 1 else x", x=x, y=y)

    def step_for(self, size: Value, goal: Value) -> Value:
        """1 along an axis that has the size wanted, and 0 along one that is stretched."""
        is_same = self.b.apply("equal", size, goal)
        if is_same.detail:
            return ONE
        fits = self.b.formula("same or size == 1", same=is_same, size=size)
        message = "an axis of size {} cannot be broadcast to size {}"
        self.n.check(fits, "Value", message, size, goal)
        return self.b.formula("0 if size == 1 else 1", size=size)


def reads_of(array: ArrayLike) -> tuple[tuple[View, bool], ...]:
    return array.reads if isinstance(array, Computed) else ((array, True),)


def anywhere(*arrays: ArrayLike) -> tuple[tuple[View, bool], ...]:
    """What is read by an expression that takes these arrays' elements in another order."""
    return tuple((view, False) for each in arrays for view, _ in reads_of(each))


def _overlaps(target: View, read: View, is_in_step: bool) -> bool:
    if read.array is not target.array:
        return False
    return not is_in_step or replace(read, owner="", site=target.site) != target
