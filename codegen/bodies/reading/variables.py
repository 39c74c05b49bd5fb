"""Keeps a variable that a loop or a branch assigns to, in cells outside that statement."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from ..tree.dtypes import INT, constant
from ..tree.nodes import Array, Value
from .arrays import Arrays
from .objects import IS_NONE, IS_SET, UNASSIGNED, Axis, Maybe, Number, View, describe
from .promotion import held_as, promote
from .refusals import RefusalError

ABSENT: Any = object()


class Variable:
    """All that is assigned to it must have one form: a number, a tuple, or an array of one rank.

    Its type is the promotion of theirs. When that turns out wider than what earlier statements were
    read with, the findings change, and the body is read again.
    """

    def __init__(
        self, arrays: Arrays, name: str, initial: Any = ABSENT, is_always_set: bool = False
    ) -> None:
        self.a, self.b, self.findings = arrays, arrays.b, arrays.memory.findings
        self.name, self.depth, self.key = name, arrays.b.depth, arrays.memory.key(name)
        self._form: Any = ABSENT
        self._cells: dict[Hashable, Array] = {}
        self._is_read = False
        may_be_unset = isinstance(initial, Maybe) or (initial is ABSENT and not is_always_set)
        self._has_state = may_be_unset or self._can_be_none
        if initial is not ABSENT:
            self.assign(initial)

    def assign(self, thing: Any) -> None:
        state = thing.state if isinstance(thing, Maybe) else constant(IS_SET)
        if thing is None or (isinstance(thing, Maybe) and thing.can_be_none):
            if not self._can_be_none:
                self.findings.learn((self.key, "none"))
            self._has_state = True
        if thing is None:
            state = constant(IS_NONE)
        elif (value := thing.value if isinstance(thing, Maybe) else thing) is not None:
            self._form = self._keep(self._form, self.a.settled(value), ())
        if self._has_state:
            self.b.store(self._cell("state", INT), (), state)

    def read(self) -> Any:
        """`ABSENT` if nothing has been assigned to it so far."""
        self._is_read = True
        if self._form is ABSENT and (type_ := self.findings.get((self.key, ()))):
            self._form = Number(constant(0), type_) if not type_.endswith("]") else ABSENT
        value = None if self._form is ABSENT else self._fetch(self._form, ())
        if not self._has_state:
            return value
        if self._form is ABSENT and not self._can_be_none:
            return ABSENT
        return Maybe(value, self.b.load(self._cell("state", INT)), self._can_be_none)

    def views(self) -> Iterator[View]:
        return views_in(self._fetch(self._form, ())) if any(views_in(self._form)) else iter(())

    @property
    def _can_be_none(self) -> bool:
        return bool(self.findings.get((self.key, "none")))

    def _cell(self, field: Hashable, dtype: str) -> Array:
        """It starts as zero, which as a state is `UNASSIGNED`."""
        if field not in self._cells or self._cells[field].dtype != dtype:
            self._cells[field] = Array(self.name, dtype, is_zeroed=UNASSIGNED == 0)
            self.b.add(self._cells[field], self.depth)
        return self._cells[field]

    def _keep(self, form: Any, thing: Any, path: tuple[int, ...]) -> Any:
        """Store one part of a value, and return the form that the variable now has there."""
        is_new = form is ABSENT
        if isinstance(thing, Number) and (is_new or isinstance(form, Number)):
            number = self.a.n.convert(thing, self._type(path, thing.type))
            for position, part in enumerate(number.parts):
                self.b.store(self._cell((path, position), part.dtype), (), part)
            return number
        if isinstance(thing, tuple) and (is_new or _is_like(form, thing)):
            forms = [ABSENT] * len(thing) if is_new else form
            return tuple(self._keep(forms[i], each, (*path, i)) for i, each in enumerate(thing))
        if isinstance(thing, View) and (is_new or _is_like(form, thing)):
            return self._keep_view(None if is_new else form, thing, path)
        if is_new or form == thing:
            if isinstance(thing, Number | View | Maybe | slice) or hasattr(thing, "item"):
                raise RefusalError(
                    f"'{self.name}' cannot hold {describe(thing)} after a branch or loop"
                )
            return thing
        message = f"'{self.name}' is {describe(thing)} here, and {describe(form)} on another path"
        raise RefusalError(message, "give each its own variable, or start with np.zeros(shape)")

    def _type(self, path: tuple[int, ...], given: str, mark: str = "") -> str:
        known = self.findings.get((self.key, path)).removesuffix("[]")
        type_ = promote(known, given) if known else given
        if type_ != known:
            was = self.findings.have_changed
            self.findings.learn((self.key, path), type_ + mark)
            # Nothing was read with another type, if this is the first.
            self.findings.have_changed = was or bool(known) or self._is_read
        return type_

    def _keep_view(self, form: View | None, view: View, path: tuple[int, ...]) -> View:
        memory = self.a.memory
        if (type_ := self._type(path, view.type, "[]")) != view.type:
            others = [each for each in memory.in_use() if each.site == view.site]
            if len(others) > 1 and not view.owner:
                message = (
                    f"'{self.name}' is {view.type} here and {type_} on another path, and is shared"
                )
                raise RefusalError(message, f"give it the dtype {type_} where it is made")
            view = self.a.copy(view, type_)
        elif self.findings.pool_of(view.site) is not None and not memory.is_pooled(view):
            self.findings.have_changed = True
        first = form or view
        if memory.is_pooled(view):
            view = replace(view, axes=tuple(each._replace(along=1) for each in view.axes))
            memory.keep_until(view, self.depth)
        is_same = view.array is first.array and _directions(view) == _directions(form or view)
        if not is_same or memory.depths.get(view.array, 0) > self.depth:
            self.findings.share_pool(first.site, view.site)
            form = None
        if view.owner:
            self.findings.learn((self.key, path, "owner"), view.owner)
        for field, (old, new) in enumerate(zip(_fields(form or view), _fields(view), strict=True)):
            key = (self.key, path, field)
            if not self.findings.get(key) and not self._is_fixed(old, new):
                self.findings.learn(key)
            if self.findings.get(key):
                self.b.store(self._cell((path, field), INT), (), new)
        return form or view

    def _is_fixed(self, old: Value, new: Value) -> bool:
        return old.depth <= self.depth and bool(self.b.apply("equal", old, new).detail)

    def _fetch(self, form: Any, path: tuple[int, ...]) -> Any:
        if isinstance(form, tuple):
            return tuple(self._fetch(each, (*path, i)) for i, each in enumerate(form))
        if isinstance(form, Number):
            count = 1 + form.type.startswith("complex")
            first, *rest = (
                self.b.load(self._cell((path, i), held_as(form.type))) for i in range(count)
            )
            return Number(first, form.type, *rest)
        if not isinstance(form, View):
            return form
        fields = iter(
            self.b.load(self._cell((path, field), INT))
            if self.findings.get((self.key, path, field))
            else value
            for field, value in enumerate(_fields(form))
        )
        origin = tuple(next(fields) for _ in form.origin)
        axes = tuple(Axis(next(fields), next(fields), each.along) for each in form.axes)
        return replace(
            form, origin=origin, axes=axes, owner=self.findings.get((self.key, path, "owner"))
        )


def views_in(thing: Any) -> Iterator[View]:
    if isinstance(thing, View):
        yield thing
    elif isinstance(thing, Variable):
        yield from thing.views()
    elif isinstance(thing, Maybe | tuple):
        for each in thing if isinstance(thing, tuple) else (thing.value,):
            yield from views_in(each)


def _is_like(form: Any, thing: View | tuple[Any, ...]) -> bool:
    if isinstance(thing, View):
        return isinstance(form, View) and len(form.axes) == len(thing.axes)
    return isinstance(form, tuple) and len(form) == len(thing)


def _directions(view: View) -> list[int | None]:
    return [each.along for each in view.axes]


def _fields(view: View) -> list[Value]:
    return [*view.origin, *(value for each in view.axes for value in (each.size, each.step))]
