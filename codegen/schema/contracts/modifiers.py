"""Parses what follows the shapes in a line of `tensors`, such as `contiguous aligned(16)`."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from typing import Any

from ..model.contract import TensorSpec
from ..model.shape import Size
from ..model.signature import Kind
from ..text.diagnostics import ReadError, choose_from
from ..text.literals import is_number, read_number
from ..text.source import Location
from ..text.values import argument_named
from .shape_parser import ShapeParser

_MODIFIERS = (
    *("contiguous", "channels_last", "like", "strides", "aligned"),
    *("cpu", "zeroed", "returned", "in_place"),
)
_ONLY_FOR_RESULTS = ("like", "zeroed", "returned")
# No two of one group can stand in one line.
_RIVALS = {
    ("contiguous", "channels_last", "like"): "each sets the order of the dimensions",
    ("channels_last", "strides"): "each sets the strides",
    ("zeroed", "returned"): "the kernel allocates a 'returned' result",
    ("in_place", "zeroed"): "zeroing would destroy the input",
    ("in_place", "returned"): "the kernel allocates a 'returned' result",
}
_RESULT_ALIGNMENT = 64


def with_modifiers(spec: TensorSpec, parser: ShapeParser) -> TensorSpec:
    """Reads up to the end of the line, or its `if`."""
    tokens = parser.tokens
    found: dict[str, Any] = {}
    while tokens.word not in ("", "if"):
        if tokens.word in ("|", ","):
            hint = "modifiers follow the last shape, separated by spaces"
            raise tokens.unexpected("a modifier", hint)
        location, word = tokens.here(), tokens.name("a modifier")
        _check_place(word, location, found, parser.is_result)
        found[word] = _value(word, location, spec, parser)
    spec = replace(spec, **found)
    if spec.zeroed and spec.is_data_dependent:
        raise ReadError(spec.location, "the kernel allocates a '?' result, so it is not 'zeroed'")
    return spec


def _check_place(word: str, location: Location, earlier: dict[str, Any], is_result: bool) -> None:
    if word not in _MODIFIERS:
        raise ReadError(location, f"unknown modifier '{word}'", choose_from(word, _MODIFIERS))
    if word in earlier:
        raise ReadError(location, f"duplicate modifier '{word}'")
    if word in _ONLY_FOR_RESULTS and not is_result:
        raise ReadError(location, f"only a result can be '{word}'")
    if word == "strides" and is_result:
        hint = "write 'like(x)' or 'channels_last' for another order"
        raise ReadError(location, "results are dense, so they cannot have 'strides'", hint)
    for group, reason in _RIVALS.items():
        for pair in combinations(group, 2):
            if word in pair and not earlier.keys().isdisjoint(pair):
                raise ReadError(location, f"'{pair[0]}' cannot go with '{pair[1]}'", reason)


def _value(word: str, location: Location, spec: TensorSpec, parser: ShapeParser) -> object:
    if word == "channels_last" and any(each.rank not in (None, 4, 5) for each in spec.shapes):
        raise ReadError(location, "'channels_last' needs a shape of 4 or 5 dimensions")
    if word == "strides":
        return _strides(spec, parser)
    if word == "like":
        return _model(parser)
    if word == "in_place":
        return _inputs(location, spec, parser)
    return _alignment(parser) if word == "aligned" else True


def _strides(spec: TensorSpec, parser: ShapeParser) -> tuple[Size | None, ...]:
    tokens, shapes = parser.tokens, spec.shapes
    first = tokens.index
    tokens.expect("(")
    strides = tokens.separated(lambda: None if tokens.accept("_") else parser.size(True), ")")
    rank = min(len(shape.dimensions) - len(shape.runs) for shape in shapes)
    exact = len(shapes) == 1 and not shapes[0].runs
    if len(strides) > rank or (exact and len(strides) < rank):
        message = f"{len(strides)} strides do not fit a shape of {rank} dimensions"
        raise ReadError(tokens.since(first), message, "give one for each, with '_' for any")
    return tuple(strides)


def _alignment(parser: ShapeParser) -> int:
    tokens = parser.tokens
    tokens.expect("(")
    value = read_number(tokens.word, tokens.here()) if is_number(tokens.word) else None
    if not isinstance(value, int) or value.bit_count() != 1:
        raise tokens.unexpected("a number of bytes that is a power of two")
    if parser.is_result and value > _RESULT_ALIGNMENT:
        raise ReadError(tokens.here(), f"results are aligned to {_RESULT_ALIGNMENT} bytes only")
    tokens.take()
    tokens.expect(")")
    return value


def _model(parser: ShapeParser) -> str:
    tokens = parser.tokens
    tokens.expect("(", "'(' and an argument, as in 'like(x)'")
    location = tokens.here()
    argument = argument_named(parser.signature, tokens.name("an argument"), location)
    if not argument.is_tensor:
        raise ReadError(location, f"like() needs one tensor, not '{argument.type}'")
    tokens.expect(")")
    return argument.name


def _inputs(modifier: Location, spec: TensorSpec, parser: ShapeParser) -> tuple[str, ...]:
    tokens, signature = parser.tokens, parser.signature
    if (own := signature.argument(spec.name)) and not own.is_mutable:
        hint = f"put 'in_place({spec.name})' on the argument or result that is written"
        raise ReadError(modifier, f"'{spec.name}' is only read", hint)

    def read() -> str:
        location = tokens.here()
        argument = argument_named(signature, tokens.name("an argument"), location)
        if argument.kind is not Kind.TENSOR or argument.is_mutable:
            message = f"in_place() needs a tensor that is only read, not '{argument}'"
            raise ReadError(location, message)
        return argument.name

    tokens.expect("(", "'(' and an argument, as in 'in_place(x)'")
    if tokens.word == ")":
        raise tokens.unexpected("an argument")
    return tuple(tokens.separated(read, ")"))
