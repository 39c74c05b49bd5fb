"""Reads `autogen`, and writes out the signature of each `out` variant that it asks for."""

from __future__ import annotations

from functools import cache
from itertools import chain, count

from ..model.signature import (
    Alias,
    Argument,
    BaseType,
    Kind,
    ListType,
    Return,
    Signature,
    Type,
    plain_spelling,
    without_aliases,
)
from ..text.diagnostics import ReadError
from ..text.document import Node
from ..text.source import Location
from ..text.values import as_words, is_name


def read_autogen(node: Node, signature: Signature) -> tuple[Signature, ...]:
    variants = []
    for word, location in as_words(node, "'autogen'"):
        name, dot, overload = word.partition(".")
        if not is_name(name) or (dot and not is_name(overload)):
            raise ReadError(location, f"'{word}' is not an operator's name")
        if overload == "out" or overload.endswith("_out"):
            variants.append(_out_variant(signature, name, overload, location))
    return tuple(variants)


def _out_variant(source: Signature, name: str, overload: str, location: Location) -> Signature:
    inputs = list(source.arguments)
    # `add_` asks for `add.out`, and `__iand__` for `__and__.out`.
    in_place = bool(inputs) and inputs[0].is_mutable and name != source.name
    if name != source.name and not in_place:
        hint = f"did you mean '{source.name}.{overload}'?"
        raise ReadError(location, f"'{name}.{overload}' is not a variant of '{source.name}'", hint)
    if in_place:
        first = inputs[0]
        written = without_aliases(first.type)
        inputs[0] = Argument(first.name, written, first.default, first.keyword_only, first.location)
        results = [plain_spelling(written)]
    else:
        results = source.return_types
    if not results or set(results) - {"Tensor", "Tensor[]"} or source.out_arguments:
        message = f"'{source.full_name}' cannot have an 'out' variant"
        raise ReadError(location, message, "it must return only tensors, and not be one already")

    used = {alias for argument in inputs for alias in argument.alias_sets}
    aliases = chain("abcdefghijklmnopqrstuvwxyz", (f"a{number}" for number in count()))
    free = (alias for alias in aliases if alias not in used)
    names = ["out"] if len(results) == 1 else [f"out{index}" for index in range(len(results))]
    if taken := [each for each in ("out", *names) if source.argument(each)]:
        raise ReadError(location, f"'{source.full_name}' already has an argument '{taken[0]}'")
    outputs = [
        Argument(each, _written(result, next(free)), None, True, location)
        for each, result in zip(names, results, strict=True)
    ]
    returned = [] if "Tensor[]" in results else outputs
    returns = tuple(Return(None, each.type, location) for each in returned)
    return Signature(
        source.namespace, name, overload, (*inputs, *outputs), returns, False, location
    )


@cache
def _written(spelling: str, alias: str) -> Type:
    tensor = BaseType(Kind.TENSOR, "Tensor", Alias((alias,), is_write=True))
    return tensor if spelling == "Tensor" else ListType(tensor)
