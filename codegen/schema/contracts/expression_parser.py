"""Parses an expression with Python's precedence, resolving names and checking types as it goes."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from ..model.expression import Binary, Builtin, Constant, Expression, ListOf, Unary
from ..text.diagnostics import ReadError, choose_from
from ..text.limits import MAX_DEPTH, MAX_OPERATIONS, TOO_DEEP
from ..text.literals import is_number, is_string, read_number, read_string
from ..text.source import Location
from ..text.tokens import Tokens

BUILTINS = ("ceil_div", "min", "max")
NUMBERS = ("bool", "int", "float", "Scalar")
_COMPARISON, _NEGATION = 4, 7
_PRECEDENCE = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "is"), _COMPARISON),
    "+": 5,
    "-": 5,
    "*": 6,
    "//": 6,
    "%": 6,
}
_CONSTANTS = {"True": True, "False": False, "None": None}
_INSTEAD = {
    "/": "use '//' or ceil_div()",
    "**": "multiply instead",
    "=": "compare with '=='",
    "&": "write 'and'",
    ".": "name the dimension under 'tensors', and use that name",
    "[": "pass the element as an argument of its own",
    "in": "join comparisons with 'or'",
    "if": "use 'and' and 'or', or min() and max()",
}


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


class ExpressionParser:
    """`resolve` gives a name its meaning, or raises `ReadError`."""

    def __init__(self, tokens: Tokens, resolve: Callable[[str, Location], Term]) -> None:
        self.tokens = tokens
        self.resolve = resolve
        self.depth = 0
        self.operations = 0

    def expression(self, precedence: int = 1) -> Term:
        tokens = self.tokens
        if self.depth == 0:
            self.operations = 0
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ReadError(tokens.here(), TOO_DEEP)
        first = tokens.index
        left = self.unary(precedence)
        while (found := _PRECEDENCE.get(tokens.word, 0)) >= precedence:
            if found == _COMPARISON:
                left = self.comparisons(left, first)
            else:
                operator = self.operator()
                right = self.expression(found + 1)
                combine = _logical if found < _COMPARISON else self.arithmetic
                left = Term(*combine(operator, left, right), tokens.since(first))
        if tokens.word in _INSTEAD:
            message = f"'{tokens.word}' cannot be used in an expression"
            raise ReadError(tokens.here(), message, _INSTEAD[tokens.word])
        self.depth -= 1
        return left

    def operator(self) -> str:
        self.count_operations(1)
        return self.tokens.take()

    def count_operations(self, count: int) -> None:
        self.operations += count
        if self.operations > MAX_OPERATIONS:
            message = f"this expression has more than the limit of {MAX_OPERATIONS} operations"
            raise ReadError(self.tokens.here(), message)

    def comparisons(self, left: Term, first: int) -> Term:
        """A chain, such as `0 < a <= b`."""
        tokens = self.tokens
        links: list[Expression] = []
        while _PRECEDENCE.get(tokens.word) == _COMPARISON:
            operator, before = self.operator(), self.operations
            if operator == "is":
                operator = "!=" if tokens.accept("not") else "=="
                if tokens.word != "None":
                    raise tokens.unexpected("None after 'is'", "compare values with '=='")
            right = self.expression(_COMPARISON + 1)
            if _PRECEDENCE.get(tokens.word) == _COMPARISON:
                # The next link repeats this operand.
                self.count_operations(self.operations - before)
            _check_comparable(operator, left, right, tokens.since(first))
            links.append(Binary(operator, left.expression, right.expression))
            left = right
        return Term(reduce(lambda a, b: Binary("and", a, b), links), "bool", tokens.since(first))

    def arithmetic(self, operator: str, left: Term, right: Term) -> tuple[Expression, str]:
        allowed = ("bool", "int") if operator in ("//", "%") else NUMBERS
        return Binary(operator, left.expression, right.expression), _widest(
            operator, [left, right], allowed
        )

    def unary(self, precedence: int) -> Term:
        tokens = self.tokens
        first = tokens.index
        if tokens.word == "not" and precedence < _COMPARISON:
            self.operator()
            operand = condition(self.expression(_COMPARISON - 1))
            return Term(Unary("not", operand), "bool", tokens.since(first))
        if tokens.word not in ("-", "+"):
            return self.atom()
        sign = self.operator()
        term = self.expression(_NEGATION)
        zero = term._replace(expression=Constant(0), type="int")
        _, type_ = self.arithmetic(sign, zero, term)
        negated = Unary("-", term.expression) if sign == "-" else term.expression
        return Term(negated, type_, tokens.since(first))

    def atom(self) -> Term:
        tokens = self.tokens
        first, word, location = tokens.index, tokens.word, tokens.here()
        if tokens.accept("("):
            term = self.expression()
            tokens.expect(")")
            return term._replace(location=tokens.since(first))
        if tokens.accept("["):
            return _list(tokens.separated(self.expression, "]"), tokens.since(first))
        if word in _CONSTANTS or is_number(word) or is_string(word):
            return _constant(tokens.take(), location)
        if word in _PRECEDENCE or word == "not":
            raise tokens.unexpected("an expression")
        if word.isidentifier() and self.is_call():
            return self.call()
        return self.resolve(tokens.name("an expression"), location)

    def is_call(self) -> bool:
        return self.tokens.peek() == "("

    def call(self) -> Term:
        tokens = self.tokens
        first, name = tokens.index, tokens.word
        if name not in BUILTINS:
            raise ReadError(
                tokens.here(), f"unknown function '{name}'", choose_from(name, BUILTINS)
            )
        tokens.take()
        tokens.expect("(")
        return self.builtin(name, tokens.separated(self.expression, ")"), tokens.since(first))

    def builtin(self, name: str, operands: list[Term], location: Location) -> Term:
        divides = name == "ceil_div"
        if len(operands) < 2 or (divides and len(operands) > 2):
            count = "two" if divides else "two or more"
            raise ReadError(location, f"{name}() takes {count} arguments, not {len(operands)}")
        self.count_operations(len(operands) - 1)
        type_ = _widest(name, operands, ("bool", "int") if divides else NUMBERS)
        values = [each.expression for each in operands]
        return Term(reduce(lambda a, b: Builtin(name, a, b), values), type_, location)


def condition(term: Term) -> Expression:
    """A term's truth, as an expression of type bool."""
    if term.present in ("bool", "condition"):
        return term.expression
    if term.present in NUMBERS:
        return Binary("!=", term.expression, Constant(0))
    hint = "compare it with None" if term.present != term.type else ""
    raise ReadError(term.location, f"expected a condition, not '{term.type}'", hint)


def _logical(operator: str, left: Term, right: Term) -> tuple[Expression, str]:
    type_ = "bool" if left.present == right.present == "bool" else "condition"
    return Binary(operator, condition(left), condition(right)), type_


def _widest(operator: str, operands: list[Term], allowed: tuple[str, ...]) -> str:
    for each in operands:
        if each.present not in allowed:
            raise ReadError(each.location, f"'{operator}' cannot be applied to '{each.type}'")
    return max("int", *(each.present for each in operands), key=allowed.index)


def _check_comparable(operator: str, left: Term, right: Term, location: Location) -> None:
    types = {left.present, right.present}
    if types <= set(NUMBERS):
        return
    is_absence = "None" in types and any(each.type.endswith("?") for each in (left, right))
    if operator in ("==", "!=") and (is_absence or types in ({"str"}, {"ScalarType"})):
        return
    raise ReadError(location, f"cannot compare '{left.type}' {operator} '{right.type}'")


def _constant(word: str, location: Location) -> Term:
    if word in _CONSTANTS:
        return Term(Constant(_CONSTANTS[word]), "None" if word == "None" else "bool", location)
    value = read_string(word, location) if is_string(word) else read_number(word, location)
    if isinstance(value, complex):
        raise ReadError(location, "an expression cannot hold an imaginary number")
    return Term(Constant(value), type(value).__name__, location)


def _list(items: list[Term], location: Location) -> Term:
    """A list's type is that of its widest element. An empty one is "[]"."""
    types = {item.type for item in items}
    if types and types <= set(NUMBERS):
        types = {max(types, key=NUMBERS.index)}
    if len(types) > 1:
        raise ReadError(location, f"a list cannot mix {' and '.join(sorted(types))}")
    return Term(ListOf(tuple(item.expression for item in items)), f"{''.join(types)}[]", location)
