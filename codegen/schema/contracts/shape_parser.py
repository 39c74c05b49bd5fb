"""Parses one line of `tensors`, such as `T[n, h * d] | T[n, h, d] contiguous`."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, NamedTuple

from ..model.constants import DTYPE_CODES, constant_named
from ..model.contract import (
    Dimension,
    Dtype,
    DtypeSource,
    Shape,
    Size,
    TensorSpec,
    Unpack,
    Wildcard,
)
from ..model.expression import Constant, Name, Role, Unary
from ..model.signature import Kind, Signature, plain_spelling
from ..text.diagnostics import ReadError, choose_from, did_you_mean
from ..text.limits import MAX_ALTERNATIVES, MAX_DIMENSIONS
from ..text.literals import is_number, read_number
from ..text.source import Location, Text
from ..text.tokens import Tokens
from ..text.values import argument_named
from .expression_parser import ExpressionParser
from .operations import Term, integer

_WILDCARDS = {each.value: each for each in Wildcard}
_MODIFIERS = ("contiguous", "strides", "aligned", "cpu", "zeroed")
_RESULT_ALIGNMENT = 64


class ParsedSpec(NamedTuple):
    """`mentions` holds where each dimension name, dtype variable and `...` is first written."""

    spec: TensorSpec
    mentions: dict[str, Location]


class ShapeParser:
    def __init__(
        self, text: Text, signature: Signature, variables: Collection[str], is_result: bool
    ) -> None:
        self.tokens = Tokens(text)
        self.signature = signature
        self.variables = variables
        self.is_result = is_result
        self.mentions: dict[str, Location] = {}

    def spec(self, name: str) -> ParsedSpec:
        tokens = self.tokens
        shapes = [self.shape()]
        while tokens.word == "|":
            if self.is_result:
                raise ReadError(tokens.here(), "a result has one shape, so it cannot use '|'")
            if len(shapes) == MAX_ALTERNATIVES:
                raise ReadError(tokens.here(), f"more than the limit of {MAX_ALTERNATIVES} shapes")
            tokens.take()
            shapes.append(self.shape())
        modifiers: dict[str, Any] = {}
        while tokens.word:
            location, word = tokens.here(), tokens.word
            if word in modifiers:
                raise ReadError(location, f"duplicate modifier '{word}'")
            modifiers[word] = self.modifier(shapes)
        spec = TensorSpec(
            name, tuple(shapes), tokens.written(0), **modifiers, location=tokens.text.location
        )
        if spec.zeroed and spec.is_data_dependent:
            raise ReadError(
                spec.location, "the kernel allocates a '?' result, so it is not 'zeroed'"
            )
        return ParsedSpec(spec, self.mentions)

    def shape(self) -> Shape:
        tokens = self.tokens
        first = tokens.index
        dtype = self.dtype()
        tokens.expect("[", "'[' and the dimensions, as in 'T[n, d]' or 'T[...]'")
        dimensions = tuple(tokens.separated(self.dimension, "]"))
        if sum(map(_is_variadic, dimensions)) > 1:
            raise ReadError(tokens.since(first), "a shape can have only one '...' or '*sizes'")
        if len(dimensions) > MAX_DIMENSIONS:
            message = f"more than the limit of {MAX_DIMENSIONS} dimensions"
            raise ReadError(tokens.since(first), message)
        return Shape(dtype, dimensions, tokens.written(first))

    def dtype(self) -> Dtype:
        location, word = self.tokens.here(), self.tokens.name("a dtype")
        if word in self.variables:
            self.mentions.setdefault(word, location)
            return Dtype(word, DtypeSource.VARIABLE)
        argument = self.signature.argument(word)
        if argument and plain_spelling(argument.type) in ("ScalarType", "ScalarType?"):
            return Dtype(word, DtypeSource.ARGUMENT)
        if name := constant_named(Kind.SCALAR_TYPE, word):
            return Dtype(name, DtypeSource.CONCRETE)
        arguments = [
            each.name for each in self.signature.arguments if each.kind is Kind.SCALAR_TYPE
        ]
        hint = did_you_mean(word, [*self.variables, *DTYPE_CODES, *arguments])
        hint = hint or "use a dtype's name, a variable from 'dtypes', or a ScalarType argument"
        raise ReadError(location, f"unknown dtype '{word}'", hint)

    def dimension(self) -> Dimension:
        tokens = self.tokens
        location = tokens.here()
        if tokens.accept("*"):
            location = tokens.here()
            argument = argument_named(self.signature, tokens.name("an argument"), location)
            if plain_spelling(argument.type) not in ("int[]", "int[]?"):
                raise ReadError(location, f"'*' needs an 'int[]' argument, not '{argument.type}'")
            return Unpack(argument.name)
        if not (wildcard := _WILDCARDS.get(tokens.word)):
            return self.size()
        if wildcard is Wildcard.ANY and self.is_result:
            hint = "name it, or write '?' for the kernel to allocate the result"
            raise ReadError(location, "a result's size cannot be '_'", hint)
        if wildcard is Wildcard.DATA_DEPENDENT and not self.is_result:
            raise ReadError(location, "only a result's size can be '?'", "write '_' for any size")
        if tokens.take() == "...":
            self.mentions.setdefault("...", location)
        return wildcard

    def size(self, may_be_negative: bool = False) -> Size:
        first = self.tokens.index
        term = ExpressionParser(self.tokens, self.resolve).expression()
        value = integer(term, "a size")
        if isinstance(value, Unary) and isinstance(value.operand, Constant) and not may_be_negative:
            raise ReadError(term.location, "a size cannot be negative", "write '_' for any size")
        return Size(value, self.tokens.written(first))

    def resolve(self, name: str, location: Location) -> Term:
        if argument := self.signature.argument(name):
            if argument.is_optional and self.is_result:
                raise ReadError(location, f"a result's size cannot depend on the optional '{name}'")
            return Term(Name(name, Role.ARGUMENT), plain_spelling(argument.type), location)
        if name == "_" or name in self.variables or name in self.signature.result_names:
            raise ReadError(location, f"'{name}' cannot be used as a dimension's name")
        self.mentions.setdefault(name, location)
        return Term(Name(name, Role.DIMENSION), "int", location)

    def modifier(self, shapes: list[Shape]) -> object:
        tokens = self.tokens
        if tokens.word in ("|", ","):
            hint = "modifiers follow the last shape, separated by spaces"
            raise tokens.unexpected("a modifier", hint)
        location, word = tokens.here(), tokens.name("a modifier")
        if word not in _MODIFIERS:
            raise ReadError(location, f"unknown modifier '{word}'", choose_from(word, _MODIFIERS))
        if word == "zeroed" and not self.is_result:
            raise ReadError(location, "only a result can be 'zeroed'")
        if word == "strides" and self.is_result:
            raise ReadError(location, "results are contiguous, so they cannot have 'strides'")
        if word == "strides":
            return self.strides(shapes)
        return self.alignment() if word == "aligned" else True

    def strides(self, shapes: list[Shape]) -> tuple[Size | None, ...]:
        tokens = self.tokens
        first = tokens.index
        tokens.expect("(")
        strides = tokens.separated(lambda: None if tokens.accept("_") else self.size(True), ")")
        ranks = [sum(not _is_variadic(each) for each in shape.dimensions) for shape in shapes]
        exact = len(shapes) == 1 and ranks[0] == len(shapes[0].dimensions)
        if len(strides) > min(ranks) or (exact and len(strides) < ranks[0]):
            message = f"{len(strides)} strides do not fit a shape of {min(ranks)} dimensions"
            raise ReadError(tokens.since(first), message, "give one for each, with '_' for any")
        return tuple(strides)

    def alignment(self) -> int:
        tokens = self.tokens
        tokens.expect("(")
        value = read_number(tokens.word, tokens.here()) if is_number(tokens.word) else None
        if not isinstance(value, int) or value.bit_count() != 1:
            raise tokens.unexpected("a number of bytes that is a power of two")
        if self.is_result and value > _RESULT_ALIGNMENT:
            raise ReadError(tokens.here(), f"results are aligned to {_RESULT_ALIGNMENT} bytes only")
        tokens.take()
        tokens.expect(")")
        return value


def _is_variadic(dimension: Dimension) -> bool:
    return dimension is Wildcard.LEADING or isinstance(dimension, Unpack)
