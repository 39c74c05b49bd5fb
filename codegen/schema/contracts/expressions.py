"""Gives an expression's syntax its meaning, resolving names and checking types."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection
from functools import reduce

from ..model.expression import Binary, Constant, Expression, Unary
from ..text.diagnostics import ReadError, choose_from
from ..text.limits import MAX_OPERATIONS, TOO_MANY_OPERATIONS
from ..text.literals import is_string, read_number, read_string
from ..text.source import Location
from ..text.syntax import Syntax
from ..text.tokens import Tokens
from . import operations
from .operations import BUILTINS, Term, condition

# An expression and its type.
Typed = tuple[Expression, str]

_INSTEAD = {
    "**": "multiply instead",
    "&": "write 'and'",
    "|": "write 'or'",
    "~": "write 'not'",
    "in": "join comparisons with 'or'",
    ".": "name the dimension under 'tensors', and use that name",
}


class ExpressionReader:
    """Reads a contract's expression at a cursor. `resolve` gives a name its meaning, or raises.

    A subclass widens the language by overriding `meaning` for more kinds of node, and the methods
    that take terms for more types.
    """

    operators: Collection[str] = ("+", "-", "*", "/", "//", "%")

    def __init__(
        self, tokens: Tokens, resolve: Callable[[str, Location], Term], ends: Collection[str] = ()
    ) -> None:
        self.syntax = Syntax(tokens, ends)
        self.resolve = resolve
        self.operations = 0

    def read(self) -> Term:
        return self.term(self.syntax.root)

    def term(self, node: ast.expr) -> Term:
        location = self.syntax.location(node)
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.Subscript | ast.Attribute):
            self.count_operations(1, location)
        return Term(*self.meaning(node, location), location)

    def count_operations(self, count: int, location: Location) -> None:
        self.operations += count
        if self.operations > MAX_OPERATIONS:
            raise ReadError(location, TOO_MANY_OPERATIONS)

    def meaning(self, node: ast.expr, location: Location) -> Typed:
        match node:
            case ast.Name() | ast.Constant():
                return self._atom(node)
            case ast.UnaryOp(ast.Not(), operand):
                return Unary("not", condition(self.term(operand))), "bool"
            case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
                return self.signed(self.syntax.word(node)[0], self.term(operand))
            case ast.BinOp(left, _, right) if self._operator(left) in self.operators:
                return self.arithmetic(self._operator(left), self.term(left), self.term(right))
            case ast.BoolOp(_, values):
                self.count_operations(len(values) - 1, location)
                return _joined(self._operator(values[0]), [*map(self.term, values)])
            case ast.Compare():
                return _joined("and", self._links(node))
            case ast.IfExp(test, then, otherwise):
                return self.conditional(*map(self.term, (test, then, otherwise)))
            case ast.Subscript(items, index):
                return operations.item(self.term(items), self.term(index))
            case ast.Call(ast.Name() as function):
                return self._builtin(*self.syntax.word(function), node, location)
        raise self._refusal(node, location)

    def signed(self, sign: str, term: Term) -> Typed:
        _, type_ = self.arithmetic(sign, term._replace(expression=Constant(0), type="int"), term)
        return Unary("-", term.expression) if sign == "-" else term.expression, type_

    def arithmetic(self, operator: str, left: Term, right: Term) -> Typed:
        return operations.arithmetic(operator, left, right)

    def compare(self, operator: str, left: Term, right: Term, location: Location) -> Typed:
        operations.check_comparable(operator, left, right, location)
        return Binary(operator, left.expression, right.expression), "bool"

    def conditional(self, test: Term, then: Term, otherwise: Term) -> Typed:
        return operations.conditional(test, then, otherwise)

    def _builtin(self, name: str, where: Location, call: ast.Call, location: Location) -> Typed:
        if name not in BUILTINS:
            raise ReadError(where, f"unknown function '{name}'", choose_from(name, BUILTINS))
        if call.keywords:
            raise ReadError(self.syntax.word(call.keywords[0])[1], f"{name}() takes no keywords")
        self.count_operations(max(len(call.args) - 1, 1), location)
        return operations.builtin(name, [*map(self.term, call.args)], location)

    def arguments(self, call: ast.Call) -> list[tuple[str | None, Term]]:
        """Each with its keyword, if it has one."""
        given: list[tuple[str | None, Term]] = [(None, self.term(each)) for each in call.args]
        for keyword in call.keywords:
            name, location = self.syntax.word(keyword)
            if keyword.arg is None:
                raise _unusable(name, location)
            if any(name == earlier for earlier, _ in given):
                raise ReadError(location, f"'{name}' is given twice")
            given.append((name, self.term(keyword.value)))
        return given

    def _operator(self, left: ast.expr) -> str:
        return self.syntax.word_after(left)[0]

    def _refusal(self, node: ast.expr, location: Location) -> ReadError:
        match node:
            case ast.List() | ast.Tuple():
                hint = "multiply or compare its elements one by one, or write 'a if c else b'"
                return ReadError(location, "a list cannot be written out in a contract", hint)
            case ast.BinOp(before) | ast.Attribute(before) | ast.Call(ast.Attribute(before)):
                return _unusable(*self.syntax.word_after(before))
            case ast.Call(before) | ast.Slice(ast.expr() as before):
                return _unusable(*self.syntax.word_after(before))
        return _unusable(*self.syntax.word(node))

    def _atom(self, node: ast.Name | ast.Constant) -> Typed:
        word, location = self.syntax.word(node)
        if isinstance(node, ast.Name) or node.value is ...:
            return self.resolve(word, location)[:2]
        if node.value is None or isinstance(node.value, bool):
            return Constant(node.value), "None" if node.value is None else "bool"
        value = read_string(word, location) if is_string(word) else read_number(word, location)
        if isinstance(value, complex):
            raise ReadError(location, "an expression cannot hold an imaginary number")
        return Constant(value), type(value).__name__

    def _links(self, chain: ast.Compare) -> list[Term]:
        """`0 < a <= b` has two, and `a` counts towards the limit in both."""
        links = []
        for kind, first, second in zip(
            chain.ops, [chain.left, *chain.comparators], chain.comparators, strict=False
        ):
            operator, where = self.syntax.word_after(first)
            self.count_operations(1, where)
            if isinstance(kind, ast.In | ast.NotIn):
                raise _unusable("in", where)
            left, right = self.term(first), self.term(second)
            if operator == "is":
                operator = "==" if isinstance(kind, ast.Is) else "!="
                if right.type != "None":
                    hint = "compare values with '=='"
                    raise ReadError(right.location, "expected None after 'is'", hint)
            location = Location(
                where.span, self.syntax.location(chain.left).start, right.location.end
            )
            links.append(Term(*self.compare(operator, left, right, location), location))
        return links


def _joined(operator: str, terms: list[Term]) -> Typed:
    return reduce(lambda a, b: Term(*operations.logical(operator, a, b), b.location), terms)[:2]


def _unusable(word: str, location: Location) -> ReadError:
    return ReadError(location, f"'{word}' cannot be used here", _INSTEAD.get(word, ""))
