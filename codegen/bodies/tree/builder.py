"""Builds a tree. Each value is simplified, shared, and moved out of loops as it is made."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from .dtypes import BOOL, FALSE, INT, ONE, TRUE, ZERO, Number, constant, is_float
from .identities import simplified
from .integers import MOST_TERMS, Facts, Linear, linear
from .nodes import Array, Block, Check, Fault, Grow, If, Loop, Statement, Store, Value
from .operations import OPERATIONS

OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide",
    ast.FloorDiv: "floor_divide", ast.Mod: "remainder", ast.Pow: "power", ast.MatMult: "scale",
    ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor",
    ast.LShift: "left_shift", ast.RShift: "right_shift", ast.USub: "negative",
    ast.Invert: "invert", ast.Not: "invert", ast.And: "bitwise_and", ast.Or: "bitwise_or",
    ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal",
    ast.Eq: "equal", ast.NotEq: "not_equal", ast.UAdd: "positive",
}  # fmt: skip
_MIRRORED = {"greater": "less", "greater_equal": "less_equal"}


@dataclass(eq=False)
class Scope:
    """A block that is still being built."""

    is_loop: bool = False
    block: Block = field(default_factory=list)
    shared: list[object] = field(default_factory=list)


class Builder:
    def __init__(self) -> None:
        self.scopes = [Scope()]
        self.facts = Facts()
        self.size = 0
        # Conditions whose truth the enclosing branches and checks have settled.
        self.settled: dict[Value, bool] = {}
        self._values: dict[object, Value] = {}

    @property
    def depth(self) -> int:
        return len(self.scopes) - 1

    @property
    def tree(self) -> Block:
        return self.scopes[0].block

    def add(self, statement: Statement, depth: int = -1) -> None:
        self.size += 1
        self.scopes[depth].block.append(statement)

    def parameter(self, op: str, dtype: str, which: object, name: str = "") -> Value:
        """A value that the call supplies: a tensor's size, or a number."""
        return self._share(op, dtype, (), which, 0, name)

    def apply(self, op: str, *operands: Value) -> Value:
        if op in _MIRRORED:
            op, operands = _MIRRORED[op], operands[::-1]
        dtype = operands[-1].dtype if operands else INT
        result = BOOL if OPERATIONS[op].is_comparison else dtype
        if (folded := _folded(op, operands, result)) or (folded := simplified(self, op, operands)):
            return folded
        if dtype == INT and (form := _linear_form(op, operands)):
            return self.sum(form)
        value = self._place(op, result, operands)
        return constant(self.settled[value], BOOL) if value in self.settled else value

    def cast(self, value: Value, dtype: str) -> Value:
        if value.dtype == dtype:
            return value
        if dtype == BOOL:
            return self.apply("not_equal", value, constant(0, value.dtype))
        if value.is_constant and (is_float(dtype) or abs(value.detail) < 1 << 63):
            return constant(value.detail, dtype)
        return simplified(self, "cast", (value,), dtype) or self._place("cast", dtype, (value,))

    def sum(self, form: Linear) -> Value:
        """The one value that has this form. Its older terms come first, so loops share them."""
        if not form.terms:
            return constant(form.offset)
        *older, (newest, factor) = form.terms
        if form.offset:
            op, operands = "add", (self.sum(Linear(form.terms)), constant(form.offset))
        elif older:
            last = self.sum(Linear(((newest, abs(factor)),)))
            op, operands = (
                "add" if factor > 0 else "subtract",
                (self.sum(Linear(tuple(older))), last),
            )
        elif factor != 1:
            op, operands = "multiply", (newest, constant(factor))
        else:
            return newest
        return self._place(op, INT, operands, form)

    def formula(self, text: str, **names: Value) -> Value:
        """The value of an expression over the operations. A number takes its neighbour's dtype."""
        fallback = next(reversed(names.values())).dtype
        found = self._evaluate(_parsed(text), names, fallback)
        return found if isinstance(found, Value) else constant(found, fallback)

    def cell(self, name: str, dtype: str, initial: Value | None = None) -> Array:
        cell = Array(name, dtype)
        self.add(cell)
        if initial:
            self.store(cell, (), initial)
        return cell

    def load(self, array: Array, indices: tuple[Value, ...] = ()) -> Value:
        value = Value("load", array.dtype, indices, array, depth=self.depth)
        self.add(value)
        return value

    def store(
        self, array: Array, indices: tuple[Value, ...], value: Value, combine: str = ""
    ) -> None:
        self.add(Store(array, indices, value, combine))

    def grow(self, array: Array, size: Value) -> None:
        self.add(Grow(array, size))

    def check(self, condition: Value, fault: Fault, *details: Value) -> None:
        if condition is not TRUE and not self.settled.get(condition):
            self.add(Check(condition, fault, details))
            self._assume(condition, True)

    def branch(
        self, condition: Value, then: Callable[[], object], otherwise: Callable[[], object] = tuple
    ) -> None:
        if condition in self.settled:
            condition = constant(self.settled[condition], BOOL)
        if condition.is_constant:
            (then if condition.detail else otherwise)()
            return
        blocks = []
        for truth, build in ((True, then), (False, otherwise)):
            with self._scope(is_loop=False) as block:
                self._assume(condition, truth)
                build()
            blocks.append(block)
        match blocks:
            case [[Check(details=()) as check], []] if check.condition is FALSE:
                self.check(self.apply("invert", condition), check.fault)
            case _ if any(blocks):
                self.add(If(condition, *blocks))

    @contextmanager
    def loop(self, count: Value, name: str = "i", **fields: Any) -> Iterator[Value]:
        with self._scope(is_loop=True) as body:
            index = Value("index", INT, (count,), name=name, depth=self.depth)
            self.facts.add(linear(count).shifted(-1))
            self.facts.add_index(index, count)
            yield index
        self.add(Loop(index, count, body, **fields))

    @contextmanager
    def discarded(self) -> Iterator[None]:
        """A block that is left out of the tree, for finding what type an expression has."""
        with self._scope(is_loop=False):
            yield

    def nest(
        self,
        shape: tuple[Value, ...],
        visit: Callable[[tuple[Value, ...]], object],
        origin: str = "",
    ) -> None:
        """Loops over every element of a shape, in order."""

        def inside(indices: tuple[Value, ...]) -> None:
            if len(indices) == len(shape):
                visit(indices)
            elif (count := shape[len(indices)]) is ONE:
                inside((*indices, ZERO))
            else:
                with self.loop(count, "ijk"[len(indices) % 3], origin=origin) as index:
                    inside((*indices, index))

        inside(())

    def outside_loops(self, operands: tuple[Value, ...]) -> int:
        """The depth of the block that is outside every loop in which the operands do not change."""
        deepest = max((each.depth for each in operands), default=0)
        loops = (d for d in range(deepest + 1, len(self.scopes)) if self.scopes[d].is_loop)
        return next(loops, len(self.scopes)) - 1

    def has_loop_below(self, depth: int) -> bool:
        return any(each.is_loop for each in self.scopes[depth + 1 :])

    @contextmanager
    def _scope(self, is_loop: bool) -> Iterator[Block]:
        scope, facts, settled = Scope(is_loop), self.facts.mark(), len(self.settled)
        self.scopes.append(scope)
        try:
            yield scope.block
        finally:
            self.scopes.pop()
            self.facts.forget_since(facts)
            while len(self.settled) > settled:
                self.settled.popitem()
            for key in scope.shared:
                del self._values[key]

    def _assume(self, condition: Value, truth: bool) -> None:
        if condition not in (TRUE, FALSE):
            self.settled.setdefault(condition, truth)
            self.facts.assume(condition, truth)

    def _place(
        self, op: str, dtype: str, operands: tuple[Value, ...], detail: object = None
    ) -> Value:
        return self._share(op, dtype, operands, detail, self.outside_loops(operands))

    def _share(
        self,
        op: str,
        dtype: str,
        operands: tuple[Value, ...],
        detail: object,
        depth: int,
        name: str = "",
    ) -> Value:
        key = (op, dtype, operands, detail)
        if key not in self._values:
            self._values[key] = Value(op, dtype, operands, detail, name, depth)
            self.scopes[depth].shared.append(key)
            self.add(self._values[key], depth)
        return self._values[key]

    def _evaluate(self, node: ast.expr, names: dict[str, Value], fallback: str) -> Value | Number:
        match node:
            case ast.Name(name):
                return names[name] if name in names else float(name)  # `inf` and `nan`
            case ast.Constant(int() | float() as number):
                return number
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.UnaryOp(operator, operand):
                op, parts = OPERATORS[type(operator)], [operand]
            case ast.BinOp(left, binary, right):
                op, parts = OPERATORS[type(binary)], [left, right]
            case ast.Compare(left, [comparison], [right]):
                op, parts = OPERATORS[type(comparison)], [left, right]
            case ast.BoolOp(connective, [_, _] as parts):
                op = OPERATORS[type(connective)]
            case ast.IfExp(test, body, otherwise):
                op, parts = "select", [test, body, otherwise]
            case ast.Call(ast.Name(op), parts):
                pass
        found = [self._evaluate(each, names, fallback) for each in parts]
        typed = (each.dtype for each in found[op == "select" :] if isinstance(each, Value))
        dtype = next(typed, fallback)
        return self.apply(op, *(e if isinstance(e, Value) else constant(e, dtype) for e in found))


@cache
def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _folded(op: str, operands: tuple[Value, ...], dtype: str) -> Value | None:
    fold = OPERATIONS[op].fold
    if fold is None or not all(each.is_constant for each in operands):
        return None
    try:
        return constant(fold(*(each.detail for each in operands)), dtype)
    except (ArithmeticError, ValueError):
        return None  # The machine has an answer where Python has none.


def _linear_form(op: str, operands: tuple[Value, ...]) -> Linear | None:
    form = None
    if op in ("add", "subtract"):
        form = linear(operands[0]).plus(linear(operands[1]), 1 if op == "add" else -1)
    elif op == "negative":
        form = linear(operands[0]).times(-1)
    elif op == "multiply" and any(each.is_constant for each in operands):
        factor, other = sorted(operands, key=lambda each: not each.is_constant)
        form = linear(other).times(factor.detail)
    numbers = (form.offset, *(factor for _, factor in form.terms)) if form else ()
    is_tame = len(numbers) <= MOST_TERMS + 1 and all(abs(each) < 1 << 63 for each in numbers)
    return form if is_tame else None
