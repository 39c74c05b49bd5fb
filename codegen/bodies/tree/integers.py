"""What is known about `int` values: their linear forms, and inequalities among them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .dtypes import INT, is_narrow_integer, range_of
from .nodes import Value

MOST_TERMS = 8
# A proof that takes more steps than this is given up, which costs a check at run time.
_MOST_STEPS = 48
_MOST_FACTS = 8
_MOST_ELEMENTS = 1 << 61


class Linear(NamedTuple):
    """A sum of multiples of values, the oldest first, and an offset."""

    terms: tuple[tuple[Value, int], ...] = ()
    offset: int = 0

    def plus(self, other: Linear, times: int = 1) -> Linear:
        factors = dict(self.terms)
        for value, factor in other.terms:
            factors[value] = factors.get(value, 0) + factor * times
        terms = sorted((each for each in factors.items() if each[1]), key=lambda t: t[0].serial)
        return Linear(tuple(terms), self.offset + other.offset * times)

    def minus(self, other: Linear) -> Linear:
        return self.plus(other, -1)

    def times(self, factor: int) -> Linear:
        return Linear().plus(self, factor)

    def shifted(self, by: int) -> Linear:
        return Linear(self.terms, self.offset + by)

    def factor(self, value: Value) -> int:
        return next((factor for each, factor in self.terms if each is value), 0)


def alone(value: Value) -> Linear:
    return Linear(((value, 1),))


def linear(value: Value) -> Linear:
    """The builder keeps a sum's form as its `detail`."""
    if value.is_constant:
        return Linear((), value.detail)
    return value.detail if isinstance(value.detail, Linear) else alone(value)


def difference(a: Value, b: Value) -> Linear:
    return linear(a).minus(linear(b))


class Facts:
    """Linear forms that are not negative. Each is filed under its newest value."""

    def __init__(self) -> None:
        self._facts: dict[Value, list[Linear]] = {}
        self._added: list[Value] = []
        self._steps = 0

    def mark(self) -> int:
        return len(self._added)

    def forget_since(self, mark: int) -> None:
        while len(self._added) > mark:
            self._facts[self._added.pop()].pop()

    def add(self, form: Linear) -> None:
        if form.terms:
            newest = form.terms[-1][0]
            self._facts.setdefault(newest, []).append(form)
            self._added.append(newest)

    def add_index(self, index: Value, count: Value) -> None:
        self.add(alone(index))
        self.add(difference(count, index).shifted(-1))

    def assume(self, condition: Value, truth: bool) -> None:
        op, operands = condition.op, condition.operands
        if op == "invert":
            self.assume(operands[0], not truth)
        elif op == ("bitwise_and" if truth else "bitwise_or"):
            for each in operands:
                self.assume(each, truth)
        elif op in ("less", "less_equal", "equal", "not_equal") and operands[0].dtype == INT:
            gap = difference(operands[1], operands[0])
            if op in ("less", "less_equal"):
                gap = gap.shifted(-(op == "less"))
                self.add(gap if truth else gap.times(-1).shifted(-1))
            elif truth == (op == "equal"):
                self.add(gap)
                self.add(gap.times(-1))
            else:
                for side in filter(self.prove, (gap, gap.times(-1))):
                    self.add(side.shifted(-1))

    def at_most(self, a: Value, b: Value, margin: int = 0) -> bool:
        return self.prove(difference(b, a).shifted(-margin))

    def prove(self, form: Linear) -> bool:
        """Whether the form cannot be negative."""
        self._steps = _MOST_STEPS
        return self._eliminate(form)

    def _eliminate(self, form: Linear) -> bool:
        """Replace the newest value by each of its bounds, until a constant is left."""
        if not form.terms:
            return form.offset >= 0
        self._steps -= 1
        if self._steps < 0:
            return False
        value, factor = form.terms[-1]
        for fact in (*self._facts.get(value, ())[: -_MOST_FACTS - 1 : -1], *self._bounds(value)):
            scale = fact.factor(value)
            if scale * factor > 0:
                rest = form.times(abs(scale)).plus(fact, -abs(factor))
                if self._eliminate(rest.shifted(abs(scale) - 1)):
                    return True
        if value.op == ("minimum" if factor > 0 else "maximum") or value.op == "select":
            others = form.plus(alone(value), -factor)
            return all(self._eliminate(others.plus(linear(e), factor)) for e in value.operands[-2:])
        return False

    def _bounds(self, value: Value) -> Iterator[Linear]:
        """What follows from how a value is computed."""
        itself, operands = alone(value), value.operands
        last = linear(operands[-1]) if operands and operands[-1].dtype == INT else Linear()
        is_positive = not last.terms and last.offset > 0
        if value.op in ("size", "unused", "absolute"):
            yield itself
            if value.op == "size":
                yield itself.times(-1).shifted(_MOST_ELEMENTS)
        elif value.op in ("minimum", "maximum"):
            sign = 1 if value.op == "maximum" else -1
            yield from (itself.minus(linear(each)).times(sign) for each in operands)
        elif value.op == "floor_divide" and is_positive:
            left = linear(operands[0]).plus(itself, -last.offset)
            yield from (left, left.times(-1).shifted(last.offset - 1))
        elif value.op == "remainder" and self._eliminate(last.shifted(-1)):
            yield from (itself, last.minus(itself).shifted(-1))
        elif value.op == "bitwise_and" and is_positive:
            yield from (itself, last.minus(itself))
        elif value.op == "multiply" and all(self._eliminate(linear(e)) for e in operands):
            yield itself
        elif value.op == "cast" and is_narrow_integer(operands[0].dtype):
            values = range_of(operands[0].dtype)
            yield from (itself.shifted(-values[0]), itself.times(-1).shifted(values[-1]))
