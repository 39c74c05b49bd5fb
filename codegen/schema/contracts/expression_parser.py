"""Parses an expression with Python's precedence, resolving names and checking types as it goes."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from ..model.expression import Binary, Constant, Expression, Unary
from ..text.diagnostics import ReadError, choose_from
from ..text.limits import MAX_DEPTH, MAX_OPERATIONS, TOO_DEEP
from ..text.literals import is_number, is_string, read_number, read_string
from ..text.source import Location
from ..text.tokens import Tokens
from . import operations
from .operations import BUILTINS, Term, condition

_CONDITIONAL, _OR, _COMPARISON, _NEGATION = 0, 1, 4, 7
_PRECEDENCE = {
    "or": _OR,
    "and": 2,
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">=", "is"), _COMPARISON),
    "+": 5,
    "-": 5,
    "*": 6,
    "/": 6,
    "//": 6,
    "%": 6,
}
_CONSTANTS = {"True": True, "False": False, "None": None}
_INSTEAD = {
    "**": "multiply instead",
    "=": "compare with '=='",
    "&": "write 'and'",
    "in": "join comparisons with 'or'",
}


class ExpressionParser:
    """`resolve` gives a name its meaning, or raises `ReadError`.

    A subclass widens the language through `arithmetic`, `compare`, `conditional`, `item`,
    `list_of`, `attribute` and `call`.
    """

    def __init__(self, tokens: Tokens, resolve: Callable[[str, Location], Term]) -> None:
        self.tokens = tokens
        self.resolve = resolve
        self.depth = 0
        self.operations = 0

    def expression(self, precedence: int = _CONDITIONAL) -> Term:
        tokens = self.tokens
        if self.depth == 0:
            self.operations = 0
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ReadError(tokens.here(), TOO_DEEP)
        first = tokens.index
        left = self.unary(precedence)
        while (found := _PRECEDENCE.get(tokens.word, 0)) >= max(precedence, _OR):
            if found == _COMPARISON:
                left = self.comparisons(left, first)
            else:
                operator = self.operator()
                right = self.expression(found + 1)
                combine = operations.logical if found < _COMPARISON else self.arithmetic
                left = Term(*combine(operator, left, right), tokens.since(first))
        if precedence == _CONDITIONAL and tokens.word == "if":
            self.operator()
            test = self.expression(_OR)
            tokens.expect("else", "'else' and the other value")
            left = Term(*self.conditional(test, left, self.expression()), tokens.since(first))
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
        links: list[Term] = []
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
            links.append(self.compare(operator, left, right, tokens.since(first)))
            left = right
        return reduce(lambda a, b: Term(*operations.logical("and", a, b), b.location), links)

    def arithmetic(self, operator: str, left: Term, right: Term) -> tuple[Expression, str]:
        return operations.arithmetic(operator, left, right)

    def compare(self, operator: str, left: Term, right: Term, location: Location) -> Term:
        operations.check_comparable(operator, left, right, location)
        return Term(Binary(operator, left.expression, right.expression), "bool", location)

    def conditional(self, test: Term, then: Term, otherwise: Term) -> tuple[Expression, str]:
        return operations.conditional(test, then, otherwise)

    def item(self, items: Term, index: Term) -> tuple[Expression, str]:
        return operations.item(items, index)

    def list_of(self, items: list[Term], location: Location) -> Term:
        hint = "multiply or compare its elements one by one, or write 'a if c else b'"
        raise ReadError(location, "a list cannot be written out in a contract", hint)

    def attribute(self, owner: Term) -> tuple[Expression, str]:
        """What follows `owner`, from its dot onwards."""
        hint = "name the dimension under 'tensors', and use that name"
        raise ReadError(self.tokens.here(), "'.' cannot be used in an expression", hint)

    def unary(self, precedence: int) -> Term:
        tokens = self.tokens
        first = tokens.index
        if tokens.word == "not" and precedence < _COMPARISON:
            self.operator()
            operand = condition(self.expression(_COMPARISON - 1))
            return Term(Unary("not", operand), "bool", tokens.since(first))
        if tokens.word not in ("-", "+"):
            return self.postfix()
        sign = self.operator()
        term = self.expression(_NEGATION)
        zero = term._replace(expression=Constant(0), type="int")
        _, type_ = self.arithmetic(sign, zero, term)
        negated = Unary("-", term.expression) if sign == "-" else term.expression
        return Term(negated, type_, tokens.since(first))

    def postfix(self) -> Term:
        tokens = self.tokens
        first = tokens.index
        term = self.atom()
        while tokens.word in (".", "["):
            self.count_operations(1)
            if tokens.accept("["):
                index = self.expression()
                tokens.expect("]")
                term = Term(*self.item(term, index), tokens.since(first))
            else:
                term = Term(*self.attribute(term), tokens.since(first))
        return term

    def atom(self) -> Term:
        tokens = self.tokens
        first, word, location = tokens.index, tokens.word, tokens.here()
        if tokens.accept("("):
            term = self.expression()
            tokens.expect(")")
            return term._replace(location=tokens.since(first))
        if tokens.accept("["):
            return self.list_of(tokens.separated(self.expression, "]"), tokens.since(first))
        if word in _CONSTANTS or is_number(word) or is_string(word):
            return _constant(tokens.take(), location)
        if word == "...":
            return self.resolve(tokens.take(), location)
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
        self.count_operations(max(len(operands) - 1, 1))
        return operations.builtin(name, operands, location)


def _constant(word: str, location: Location) -> Term:
    if word in _CONSTANTS:
        return Term(Constant(_CONSTANTS[word]), "None" if word == "None" else "bool", location)
    value = read_string(word, location) if is_string(word) else read_number(word, location)
    if isinstance(value, complex):
        raise ReadError(location, "an expression cannot hold an imaginary number")
    return Term(Constant(value), type(value).__name__, location)
