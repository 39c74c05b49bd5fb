"""Reads a default, checks it against its argument's type, and gives it a spelling PyTorch reads."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..model.constants import CODES, PYTORCH_NAMES, constant_named
from ..model.signature import (
    BaseType,
    Default,
    Kind,
    ListType,
    OptionalType,
    Type,
    without_optional,
)
from ..model.tables import DEVICE_TYPES
from ..text.diagnostics import ReadError, did_you_mean
from ..text.limits import MAX_DEPTH, TOO_DEEP
from ..text.literals import is_number, is_string, read_number, read_string, spell
from ..text.source import Location
from ..text.tokens import Tokens

_LISTABLE = (Kind.INT, Kind.FLOAT, Kind.COMPLEX, Kind.BOOL, *CODES)
_NUMBERS = {
    Kind.INT: (int,),
    Kind.FLOAT: (int, float),
    Kind.COMPLEX: (complex,),
    Kind.SCALAR: (int, float, complex),
}
_EXPECTED = {
    Kind.INT: "an integer",
    Kind.FLOAT: "a number",
    Kind.COMPLEX: "an imaginary number such as 1j",
    Kind.BOOL: "True or False",
    Kind.SCALAR: "a number, True or False",
    Kind.STR: "a string in quotes",
    Kind.DEVICE: 'a device in quotes, such as "cpu" or "cuda:0"',
}


class Literal(NamedTuple):
    """A default as it was written. `items` is set for a list."""

    word: str
    location: Location
    items: list[Literal] | None = None


def read_literal(tokens: Tokens, depth: int = 0) -> Literal:
    first = tokens.index
    if tokens.word == "[":
        if depth == MAX_DEPTH:
            raise ReadError(tokens.here(), TOO_DEEP)
        tokens.take()
        items = tokens.separated(lambda: read_literal(tokens, depth + 1), "]")
        return Literal(f"[{', '.join(item.word for item in items)}]", tokens.since(first), items)
    sign = "-" if tokens.accept("-") else ""
    word = tokens.word
    if is_string(word):
        # An unclosed string has swallowed the rest of the signature, so nothing more can be read.
        read_string(word, tokens.here())
    elif not (word.isidentifier() or is_number(word)):
        raise tokens.unexpected("a default value")
    return Literal(sign + tokens.take(), tokens.since(first))


def typed_default(literal: Literal, type_: Type, name: str) -> Default:
    """The default of argument `name`. Raises `ReadError` if the literal is not of its type."""
    inner = without_optional(type_)
    try:
        if literal.word == "None":
            if not isinstance(type_, OptionalType):
                raise _MismatchError(literal, f"write '{type_}?' to allow None")
            return Default(None, "None")
        if isinstance(inner, ListType):
            return _list(literal, inner, optional=inner is not type_)
        assert isinstance(inner, BaseType)
        return _single(literal, inner)
    except _MismatchError as error:
        part, hint = error.args
        message = f"default {literal.word} is not a valid '{type_}' for argument '{name}'"
        raise ReadError(part.location, message, hint) from None


class _MismatchError(Exception):
    """Holds the literal at fault, which may be one element of a list, and a hint."""


def _list(literal: Literal, type_: ListType, optional: bool) -> Default:
    element = type_.element
    if not isinstance(element, BaseType) or element.kind not in _LISTABLE:
        raise _MismatchError(literal, f"a list of '{element}' can only default to None")
    if literal.items is None:
        if type_.size is None:
            raise _MismatchError(literal, f"expected a list, such as [{literal.word}]")
        return _repeated(_single(literal, element), type_.size)
    items = [_single(each, element) for each in literal.items]
    if optional:
        # PyTorch reads an optional list's default only as one value, repeated to a fixed size.
        if len(items) != type_.size or len(set(items)) != 1:
            raise _MismatchError(literal, "an optional list defaults to None; or drop the '?'")
        return _repeated(items[0], len(items))
    values = tuple(item.value for item in items)
    return Default(values, f"[{', '.join(item.text for item in items)}]")


def _repeated(item: Default, size: int) -> Default:
    # PyTorch reads no name here.
    return Default((item.value,) * size, str(PYTORCH_NAMES.get(item.text, item.text)))


def _single(literal: Literal, type_: BaseType) -> Default:
    kind, word = type_.kind, literal.word
    if kind in CODES:
        return _constant(literal, kind)
    if kind not in _EXPECTED or type_.name == "SymBool":
        raise _MismatchError(literal, f"'{type_.name}' has no default but None, when optional")
    if word in ("True", "False") and kind in (Kind.BOOL, Kind.SCALAR):
        return Default(word == "True", word)
    if is_string(word) and kind in (Kind.STR, Kind.DEVICE):
        text = read_string(word, literal.location)
        if kind is Kind.STR or _is_device(text):
            return Default(text, spell(text))
    number = _number(literal)
    if number is not None and isinstance(number, _NUMBERS.get(kind, ())):
        value = float(number.real) if kind is Kind.FLOAT else number
        return Default(value, word if word in PYTORCH_NAMES else spell(number))
    names = {Kind.BOOL: ("True", "False", "None"), Kind.INT: ("Mean", "None")}.get(kind, ("None",))
    raise _MismatchError(literal, did_you_mean(word, names) or f"expected {_EXPECTED[kind]}")


def _number(literal: Literal) -> int | float | complex | None:
    if is_number(literal.word.removeprefix("-")):
        return read_number(literal.word, literal.location)
    return PYTORCH_NAMES.get(literal.word)


def _constant(literal: Literal, kind: Kind) -> Default:
    codes, word = CODES[kind], literal.word
    by_code = {str(code): name for name, code in codes.items()}
    if not (name := constant_named(kind, word) or by_code.get(word)):
        hint = did_you_mean(word, codes) or f"expected a name such as {next(iter(codes))}"
        raise _MismatchError(literal, hint)
    known = (each for each in (word, *PYTORCH_NAMES) if each in PYTORCH_NAMES)
    text = next((each for each in known if constant_named(kind, each) == name), str(codes[name]))
    return Default(name, text)


def _is_device(text: str) -> bool:
    match = re.fullmatch(r"([a-z]+)(?::(0|[1-9][0-9]{0,2}))?", text)
    return match is not None and match[1] in DEVICE_TYPES and int(match[2] or 0) < 128
