"""Reads an `onnx` key that calls ONNX's operators, with inputs and attributes."""

from __future__ import annotations

import ast

from ..contracts.expressions import ExpressionReader, Typed
from ..contracts.operations import Term, condition, list_of
from ..model.constants import constant_named
from ..model.expression import Call, Conditional, Constant, Name, Role, names_in
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import ReadError
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import argument_named


def read_onnx_call(text: Text, signature: Signature) -> Call:
    """Inputs have no name among a call's arguments, and attributes have theirs."""
    call = _NodeReader(Tokens(text), signature).read().expression
    if not isinstance(call, Call):
        hint = "write 'Relu', or 'LeakyRelu(x, alpha=slope)'"
        raise ReadError(text.location, "'onnx' must name or call one of ONNX's operators", hint)
    used = {each.name for each in names_in(call)}
    for each in signature.arguments:
        if each.is_mutable:
            raise ReadError(text.location, f"ONNX's {call.name} cannot write to '{each.name}'")
        if each.name not in used and each.kind is not Kind.TENSOR:
            message = f"ONNX's {call.name} would lose the value of '{each.name}'"
            raise ReadError(text.location, message)
    return call


class _NodeReader(ExpressionReader):
    def __init__(self, tokens: Tokens, signature: Signature) -> None:
        super().__init__(tokens, self._name)
        self.signature = signature

    def meaning(self, node: ast.expr, location: Location) -> Typed:
        match node:
            case ast.List(items) | ast.Tuple(items):
                terms = [*map(self.term, items)]
                if any(each.type.startswith("Tensor") for each in terms):
                    raise ReadError(
                        location, "a list here holds numbers", "pass tensors one by one"
                    )
                return list_of(terms, location)
            case ast.Call(ast.Name() as callee) if self.syntax.word(callee)[0][0].isupper():
                self.count_operations(1, location)
                return _node(self.syntax.word(callee)[0], self.arguments(node)), "Tensor"
        return super().meaning(node, location)

    def conditional(self, test: Term, then: Term, otherwise: Term) -> Typed:
        if then.type == otherwise.type:
            return Conditional(condition(test), then.expression, otherwise.expression), then.type
        return super().conditional(test, then, otherwise)

    def _name(self, word: str, location: Location) -> Term:
        dtype = constant_named(Kind.SCALAR_TYPE, word)
        if dtype and not self.signature.argument(word):
            return Term(Constant(dtype), "ScalarType", location)
        argument = argument_named(self.signature, word, location)
        return Term(Name(word, Role.ARGUMENT), plain_spelling(argument.type), location)


def _node(op_type: str, given: list[tuple[str | None, Term]]) -> Call:
    for name, term in given:
        if name and term.type.startswith(("Tensor", "Generator")):
            raise ReadError(term.location, f"the attribute '{name}' cannot be '{term.type}'")
        if not name and term.type.startswith(("str", "ScalarType", "Device", "Generator")):
            hint = "name it, to make it an attribute"
            raise ReadError(term.location, f"an input cannot be '{term.type}'", hint)
    return Call(op_type, "", tuple((name or "", term.expression) for name, term in given))
