"""The types of an expression's parts, and which operations each allows."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

from ..model.expression import (
    NUMBERS,
    Binary,
    Builtin,
    Conditional,
    Constant,
    Expression,
    ListOf,
    Unary,
)
from ..text.diagnostics import ReadError
from ..text.source import Location

_INTEGERS = ("bool", "int")
BUILTINS = ("ceil_div", "min", "max", "len", "prod", "ceil", "floor")


class Term(NamedTuple):
    """An expression and its type, which is a `plain_spelling`, "None", or "condition".

    A condition is `and` or `or` of numbers. Only its truth is kept, so it is not a number itself.
    """

    expression: Expression
    type: str
    location: Location

    @property
    def present(self) -> str:
        """The type of an optional value that is there."""
        return self.type.removesuffix("?")


def condition(term: Term) -> Expression:
    """A term's truth, as an expression of type bool."""
    if term.present in ("bool", "condition"):
        return term.expression
    if term.present in NUMBERS:
        return Binary("!=", term.expression, Constant(0))
    hint = "compare it with None" if term.present != term.type else ""
    raise ReadError(term.location, f"expected a condition, not '{term.type}'", hint)


def logical(operator: str, left: Term, right: Term) -> tuple[Expression, str]:
    type_ = "bool" if left.present == right.present == "bool" else "condition"
    return Binary(operator, condition(left), condition(right)), type_


def arithmetic(operator: str, left: Term, right: Term) -> tuple[Expression, str]:
    type_ = _widest(operator, [left, right], _INTEGERS if operator in ("//", "%") else NUMBERS)
    return Binary(operator, left.expression, right.expression), (
        "float" if operator == "/" else type_
    )


def conditional(test: Term, then: Term, otherwise: Term) -> tuple[Expression, str]:
    type_ = _widest("if", [then, otherwise], NUMBERS)
    expression = Conditional(condition(test), then.expression, otherwise.expression)
    return expression, "bool" if then.present == otherwise.present == "bool" else type_


def check_comparable(operator: str, left: Term, right: Term, location: Location) -> None:
    types = {left.present, right.present}
    if types <= set(NUMBERS):
        return
    is_absence = "None" in types and any(each.type.endswith("?") for each in (left, right))
    if operator in ("==", "!=") and (is_absence or types in ({"str"}, {"ScalarType"})):
        return
    raise ReadError(location, f"cannot compare '{left.type}' {operator} '{right.type}'")


def item(items: Term, index: Term) -> tuple[Expression, str]:
    element = items.present.removesuffix("[]")
    if element == items.present or element not in NUMBERS:
        hint = "only a list of numbers or a run of sizes has elements"
        raise ReadError(items.location, f"'{items.type}' cannot be indexed", hint)
    return Builtin("item", items.expression, integer(index, "an index")), element


def integer(term: Term, what: str) -> Expression:
    if term.present != "int":
        hint = "unpack it with '*'" if term.present == "int[]" and what == "a size" else ""
        hint = "use '//', ceil_div(), floor() or ceil()" if term.present == "float" else hint
        raise ReadError(term.location, f"{what} must be an integer, not '{term.type}'", hint)
    return term.expression


def builtin(name: str, operands: list[Term], location: Location) -> tuple[Expression, str]:
    count, words = (2, "two arguments") if name == "ceil_div" else (1, "one argument")
    if name in ("min", "max"):
        count, words = max(len(operands), 2), "two or more arguments"
    if len(operands) != count:
        raise ReadError(location, f"{name}() takes {words}, not {len(operands)}")
    if len(operands) == 1:
        return _measure(name, operands[0]), "int"
    type_ = _widest(name, operands, _INTEGERS if name == "ceil_div" else NUMBERS)
    values = [each.expression for each in operands]
    return reduce(lambda a, b: Builtin(name, a, b), values), type_


def list_of(items: list[Term], location: Location) -> tuple[Expression, str]:
    """A list's type is that of its widest element. An empty one is "[]"."""
    types = {each.type for each in items}
    if types and types <= set(NUMBERS):
        types = {max(types, key=NUMBERS.index)}
    if len(types) > 1:
        raise ReadError(location, f"a list cannot mix {' and '.join(sorted(types))}")
    return ListOf(tuple(each.expression for each in items)), f"{''.join(types)}[]"


def _measure(name: str, operand: Term) -> Expression:
    fits = {"len": operand.present.endswith("[]"), "prod": operand.present == "int[]"}
    if not fits.get(name, operand.present in NUMBERS):
        hint = "it takes an 'int[]' argument, or a run such as '*name'" if name in fits else ""
        raise ReadError(operand.location, f"{name}() cannot be applied to '{operand.type}'", hint)
    return Unary(name, operand.expression)


def _widest(operator: str, operands: list[Term], allowed: tuple[str, ...]) -> str:
    for each in operands:
        if each.present not in allowed:
            raise ReadError(each.location, f"'{operator}' cannot be applied to '{each.type}'")
    return max("int", *(each.present for each in operands), key=allowed.index)
