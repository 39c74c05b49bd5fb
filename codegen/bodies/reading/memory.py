"""Allocates a body's arrays.

Most have an array of the tree to themselves, which lives as long as its block. Those that one
variable may refer to in turn, as in `a, b = b, a`, share a pool instead. That has a row for each
that is alive, so which array a variable means is only an index.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from ..tree.builder import Builder, Scope
from ..tree.dtypes import ONE, ZERO, constant
from ..tree.nodes import Array, Value
from .objects import Axis, Indices, View
from .promotion import COMPLEXES, held_as, kind_of
from .refusals import MAX_RANK, RefusalError


class Findings:
    """What one reading of a body learns for the next. The last reading learns nothing new."""

    def __init__(self) -> None:
        self.have_changed = False
        # What was last assigned to each variable. Only its types and ranks still mean anything.
        self.forms: dict[Hashable, object] = {}
        # The module's constants that take work to compute, which is then done once, at the start.
        self.constants: list[Any] = []
        self._known: dict[Hashable, str] = {}
        self._pools: dict[Hashable, Hashable] = {}

    def get(self, key: Hashable) -> str:
        return self._known.get(key, "")

    def learn(self, key: Hashable, value: str = "yes", matters: bool = True) -> None:
        self.have_changed |= matters and self.get(key) != value
        self._known[key] = value

    def pool_of(self, site: Hashable) -> Hashable | None:
        while (parent := self._pools.get(site)) not in (site, None):
            site = parent
        return parent

    def share_pool(self, first: Hashable, second: Hashable) -> None:
        roots = [self.pool_of(each) for each in (first, second)]
        if roots[0] is None or roots[0] != roots[1]:
            self._pools[roots[0] or first] = self._pools[roots[1] or second] = roots[0] or first
            self.have_changed = True


@dataclass
class _Pool:
    array: Array
    scopes: list[Scope]
    rows: int = 1


@dataclass
class Memory:
    """`place` names the expression that is being read, and `in_use` gives every live view."""

    b: Builder
    findings: Findings
    place: Callable[[], Hashable]
    in_use: Callable[[], Iterable[View]]
    # Views that no variable has yet, each with the block that made it.
    held: list[tuple[Scope, View]] = field(default_factory=list)
    depths: dict[Array, int] = field(default_factory=dict)
    _pools: dict[Hashable, _Pool] = field(default_factory=dict)
    _counts: dict[Hashable, int] = field(default_factory=dict)
    _stand_ins: dict[Hashable, Hashable] = field(default_factory=dict)

    def key(self, *parts: Hashable) -> Hashable:
        """A name for something made here, which is the same in each reading."""
        key = (self.place(), *parts)
        self._counts[key] = self._counts.get(key, 0) + 1
        return (key, self._counts[key])

    def declare(self, array: Array, type_: str, site: Hashable, owner: str = "") -> View:
        """Add an array to the tree, and return all of it."""
        self.b.add(array)
        self.depths[array] = self.b.depth
        shape = array.shape[: len(array.shape) - (kind_of(type_) == COMPLEXES)]
        axes = tuple(Axis(size, ONE, axis) for axis, size in enumerate(shape))
        return View(array, (ZERO,) * len(array.shape), axes, type_, site, owner)

    def allocate(self, shape: Indices, type_: str, site: Hashable = None) -> View:
        if len(shape) > MAX_RANK:
            raise RefusalError(f"an array has more than the limit of {MAX_RANK} dimensions")
        site = site or self.key("array")
        if self.findings.pool_of(site) is not None:
            return self.hold(self._take_row(shape, type_, site))
        return self.declare(
            Array("temporary", held_as(type_), with_parts(shape, type_)), type_, site
        )

    def hold(self, view: View) -> View:
        if self.is_pooled(view):
            self.held.append((self.b.scopes[-1], view))
        return view

    def stand_in(self, copy: View, source: View) -> None:
        """Let a copy pass for a view of `source`, for as long as neither is written."""
        self._stand_ins[copy.site] = self._stand_ins[source.site] = self._stand_ins.get(
            source.site, source.site
        )

    def end_stand_ins(self, site: Hashable) -> None:
        """A pool's rows are flat, so the next reading can make a true view of any shape."""
        if source := self._stand_ins.get(site):
            self.findings.share_pool(source, source)
            self.findings.learn((source, "is rewritten"))

    def is_rewritten(self, site: Hashable) -> bool:
        """Whether it may be written while a copy stands in for it."""
        return bool(self.findings.get((site, "is rewritten")))

    def made_like(self, new: View, models: Iterable[View]) -> View:
        """Note that NumPy would give it the order in memory that these have."""
        for model in models:
            order = [each.along for each in model.axes if each.along is not None]
            if order != sorted(order) or self.may_be_transposed(model):
                self.findings.learn((new.site, "may be transposed"), matters=False)
        return new

    def may_be_transposed(self, view: View) -> bool:
        return bool(self.findings.get((view.site, "may be transposed")))

    def is_pooled(self, view: View) -> bool:
        return view.array not in self.depths

    def keep_until(self, view: View, depth: int) -> None:
        """Have a pooled view outlive the blocks deeper than this."""
        for pool in self._pools.values():
            if pool.array is view.array:
                pairs = zip(pool.scopes, self.b.scopes[: depth + 1], strict=False)
                pool.scopes = [mine for mine, current in pairs if mine is current]

    def declare_pools(self) -> None:
        """Put each in the innermost block that has all its uses, now that those are known."""
        for pool in self._pools.values():
            pool.array.shape = (constant(pool.rows), *pool.array.shape[1:])
            pool.scopes[-1].block.insert(0, pool.array)

    def pool_for(self, site: Hashable, type_: str) -> Array:
        return self._pool(site, type_).array

    def _pool(self, site: Hashable, type_: str) -> _Pool:
        key = (self.findings.pool_of(site), type_)
        if key not in self._pools:
            self._pools[key] = _Pool(Array("pool", held_as(type_), (ZERO, ZERO)), [*self.b.scopes])
        return self._pools[key]

    def _take_row(self, shape: Indices, type_: str, site: Hashable) -> View:
        b, width, pool = self.b, 1 + (kind_of(type_) == COMPLEXES), self._pool(site, type_)
        held = (view for scope, view in self.held if scope in b.scopes)
        taken = dict.fromkeys(v.origin[0] for v in (*self.in_use(), *held) if v.array is pool.array)
        pool.rows = max(pool.rows, len(taken) + 1)
        axes: list[Axis] = []
        size: Value = constant(width)
        for each in reversed(shape):
            axes.insert(0, Axis(each, size, 1))
            size = b.apply("multiply", size, each)
        b.grow(pool.array, size)
        view = View(pool.array, (b.apply("unused", *taken), ZERO), tuple(axes), type_, site)
        self.keep_until(view, b.depth)
        return view


def with_parts(shape: Indices, type_: str) -> Indices:
    return (*shape, constant(2)) if kind_of(type_) == COMPLEXES else shape
