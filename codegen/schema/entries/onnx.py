"""Reads an `onnx` key that calls ONNX's operators, with inputs and attributes."""

from __future__ import annotations

from ..contracts.expression_parser import ExpressionParser
from ..contracts.operations import BUILTINS, Term, condition, list_of
from ..model.constants import constant_named
from ..model.expression import Call, Conditional, Constant, Expression, Name, Role, names_in
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import ReadError
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import argument_named


def read_onnx_call(text: Text, signature: Signature) -> Call:
    """Inputs have no name among a call's arguments, and attributes have theirs."""
    parser = _NodeParser(text, signature)
    call = parser.expression().expression
    parser.tokens.expect_end()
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


class _NodeParser(ExpressionParser):
    def __init__(self, text: Text, signature: Signature) -> None:
        super().__init__(Tokens(text), self.name)
        self.signature = signature

    def name(self, word: str, location: Location) -> Term:
        dtype = constant_named(Kind.SCALAR_TYPE, word)
        if dtype and not self.signature.argument(word):
            return Term(Constant(dtype), "ScalarType", location)
        argument = argument_named(self.signature, word, location)
        return Term(Name(word, Role.ARGUMENT), plain_spelling(argument.type), location)

    def list_of(self, items: list[Term], location: Location) -> Term:
        if any(each.type.startswith("Tensor") for each in items):
            raise ReadError(location, "a list here holds numbers", "pass tensors one by one")
        return list_of(items, location)

    def conditional(self, test: Term, then: Term, otherwise: Term) -> tuple[Expression, str]:
        if then.type == otherwise.type:
            return Conditional(condition(test), then.expression, otherwise.expression), then.type
        return super().conditional(test, then, otherwise)

    def call(self) -> Term:
        tokens = self.tokens
        if tokens.word in BUILTINS or not tokens.word[0].isupper():
            return super().call()
        first, name = tokens.index, tokens.name("an operator of ONNX's")
        self.count_operations(1)
        tokens.expect("(")
        named: set[str] = set()
        arguments = tokens.separated(lambda: self.operand(named), ")")
        return Term(Call(name, "", tuple(arguments)), "Tensor", tokens.since(first))

    def operand(self, named: set[str]) -> tuple[str, Expression]:
        tokens = self.tokens
        location = tokens.here()
        if tokens.peek() != "=":
            term = self.expression()
            if named:
                raise ReadError(term.location, "an input cannot follow an attribute")
            if term.type.startswith(("str", "ScalarType", "Device", "Generator")):
                hint = "name it, to make it an attribute"
                raise ReadError(term.location, f"an input cannot be '{term.type}'", hint)
            return "", term.expression
        name = tokens.name("an attribute")
        tokens.take()
        term = self.expression()
        if name in named:
            raise ReadError(location, f"the attribute '{name}' is given twice")
        if term.type.startswith(("Tensor", "Generator")):
            raise ReadError(term.location, f"the attribute '{name}' cannot be '{term.type}'")
        named.add(name)
        return name, term.expression
