"""Reads the expressions that stand outside a shape, in which every name is already known."""

from __future__ import annotations

import ast
from collections.abc import Collection
from dataclasses import dataclass

from ..model.constants import constant_named
from ..model.contract import Requirement
from ..model.expression import (
    Builtin,
    Conditional,
    Constant,
    Expression,
    Name,
    Role,
    names_in,
    walk,
)
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import ReadError, did_you_mean
from ..text.source import Location
from ..text.tokens import Tokens
from .expressions import ExpressionReader, Typed
from .operations import Term, condition, integer


def resolve_name(
    name: str,
    location: Location,
    signature: Signature,
    dimensions: Collection[str],
    runs: Collection[str] = (),
) -> Term | None:
    """An argument, a run, a dimension or a dtype."""
    if argument := signature.argument(name):
        return Term(Name(name, Role.ARGUMENT), plain_spelling(argument.type), location)
    if name in runs:
        return Term(Name(name, Role.RUN), "int[]", location)
    if name in dimensions:
        return Term(Name(name, Role.DIMENSION), "int", location)
    dtype = constant_named(Kind.SCALAR_TYPE, name)
    return Term(Constant(dtype), "ScalarType", location) if dtype else None


@dataclass(frozen=True, slots=True)
class Names:
    """What a contract's lines bind. `certain` are the dimensions and runs that every call has.

    Unless `is_complete`, a line has failed, and any name may be one that it would have bound.
    """

    signature: Signature
    dimensions: Collection[str]
    runs: Collection[str]
    certain: Collection[str]
    is_complete: bool

    def resolve(self, name: str, location: Location) -> Term:
        dimensions = self.dimensions if self.is_complete else {name}
        if term := resolve_name(name, location, self.signature, dimensions, self.runs):
            return term
        arguments = (each.name for each in self.signature.arguments)
        hint = did_you_mean(name, [*self.dimensions, *self.runs, *arguments])
        hint = hint or "use a dimension from 'tensors', or an argument"
        raise ReadError(location, f"unknown name '{name}'", hint)

    def condition(self, tokens: Tokens, sees_strides: bool = False) -> Requirement:
        """The rest of the tokens."""
        first = tokens.index
        reader = _RequirementReader if sees_strides else ExpressionReader
        truth = condition(reader(tokens, self.resolve).read())
        return Requirement(truth, tokens.written(first), tokens.since(first))

    def uncertain_in(self, expression: Expression) -> list[str]:
        """The names that an expression needs, and that have no value in some calls.

        Those under a conditional that looks for None are left to the author.
        """
        guarded = {
            name
            for node in walk(expression)
            if isinstance(node, Conditional) and Constant(None) in walk(node.test)
            for name in names_in(node)
        }
        needed = (each.name for each in names_in(expression) if each not in guarded)
        return [name for name in needed if self.is_complete and not self.is_certain(name)]

    def is_certain(self, name: str) -> bool:
        argument = self.signature.argument(name)
        return not argument.is_optional if argument else name in self.certain


class _RequirementReader(ExpressionReader):
    def meaning(self, node: ast.expr, location: Location) -> Typed:
        match node:
            case ast.Call(ast.Attribute(ast.Name() as owner) as method, [index], []):
                tensor = self.term(owner)
                if tensor.present == "Tensor" and self.syntax.word(method)[0] == "stride":
                    self.count_operations(1, location)
                    axis = integer(self.term(index), "an axis")
                    return Builtin("stride", tensor.expression, axis), "int"
        return super().meaning(node, location)
