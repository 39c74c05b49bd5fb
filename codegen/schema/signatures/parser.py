"""Parses `name.overload(arguments) -> returns`, as `torch._C.parse_schema` reads it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..model.signature import Argument, Default, ListType, Return, Signature, Type, python_name
from ..text.diagnostics import Diagnostics, ReadError
from ..text.limits import MAX_ARGUMENTS, MAX_NAME
from ..text.source import Location, Text
from ..text.tokens import Tokens
from .defaults import read_literal, typed_default
from .type_parser import NONE_TYPES, is_known, read_type

_ENDS = {(",",), (")",), ("",)}
_REMEMBERED = 4096
_USUAL_LENGTH = 12


class _Declaration(NamedTuple):
    """An argument or a return, wherever it stands. `first:past` are its location's tokens."""

    name: str
    type: Type
    default: Default | None
    first: int
    past: int


_Read = Callable[[Tokens, Diagnostics], _Declaration]
_memory: dict[_Read, dict[tuple[str, ...], _Declaration]] = defaultdict(dict)


def parse_signature(
    text: Text, diagnostics: Diagnostics, returns: tuple[Return, ...] | None = None
) -> Signature:
    """Report each bad type, name and default; raise `ReadError` where the syntax fails.

    Given `returns`, the text may end after its arguments.
    """
    tokens = Tokens(text)
    namespace, name, overload = "", tokens.name("an operator name"), ""
    if tokens.accept(":"):
        tokens.expect(":")
        namespace, name = name, tokens.name("an operator name")
    if tokens.accept("."):
        if tokens.word == "default" or tokens.word.startswith("__"):
            diagnostics.error(tokens.here(), f"'{tokens.word}' cannot name an overload")
        overload = tokens.name("an overload name")
    location = tokens.since(0)
    if len(name) + len(overload) > MAX_NAME:
        diagnostics.error(location, f"this name is longer than the limit of {MAX_NAME} characters")
    arguments = _arguments(tokens, diagnostics)
    returns_none = False
    if returns is None or tokens.word:
        tokens.expect("->", "'->' and the return type, or '-> ()' for none")
        returns, returns_none = _returns(tokens, diagnostics)
    tokens.expect_end()
    return Signature(namespace, name, overload, arguments, returns, returns_none, location)


def has_known_types(signature: Signature) -> bool:
    """Whether no type was refused, so that checks against the signature make sense."""
    typed: tuple[Argument | Return, ...] = (*signature.arguments, *signature.returns)
    return all(is_known(each.type) for each in typed)


def _arguments(tokens: Tokens, diagnostics: Diagnostics) -> tuple[Argument, ...]:
    tokens.expect("(")
    arguments: list[Argument] = []
    keyword_only = after_default = False
    limit = tokens.words.index("->") - 1 if "->" in tokens.words else 0
    while tokens.word != ")":
        if tokens.word == "*":
            keyword_only = tokens.accept("*")
        else:
            name, type_, default, location = _declared(_argument, tokens, limit, diagnostics)
            if len(arguments) == MAX_ARGUMENTS:
                raise _too_many(location, "argument")
            if default:
                after_default = True
            elif after_default and not keyword_only and not isinstance(type_, ListType):
                # PyTorch makes the same exception for lists.
                message = f"argument '{name}' has no default, but follows one that has"
                diagnostics.error(location, message, "give it one, or put '*' before it")
            arguments.append(Argument(name, type_, default, keyword_only, location))
        if not tokens.accept(","):
            break
    tokens.expect(")", "',' or ')'")
    _check_names(arguments, "argument", diagnostics)
    return tuple(arguments)


def _returns(tokens: Tokens, diagnostics: Diagnostics) -> tuple[tuple[Return, ...], bool]:
    """The returns, and whether their absence was spelt `None`."""

    def read() -> Return:
        name, type_, _, location = _declared(
            _return, tokens, len(tokens.words) - 1 - bracketed, diagnostics
        )
        return Return(name or None, type_, location)

    bracketed = tokens.accept("(")
    if tokens.word in NONE_TYPES and tokens.peek() == (")" if bracketed else ""):
        tokens.take()
        tokens.take()
        return (), True
    if not bracketed:
        return (read(),), False
    returns = tokens.separated(read, ")")
    if len(returns) > MAX_ARGUMENTS:
        raise _too_many(returns[MAX_ARGUMENTS].location, "return")
    _check_names(returns, "return", diagnostics)
    return tuple(returns), False


def _argument(tokens: Tokens, diagnostics: Diagnostics) -> _Declaration:
    first = tokens.index
    type_ = read_type(tokens, diagnostics)
    offset = tokens.index - first
    name = tokens.name("an argument name after its type")
    default = None
    if tokens.accept("="):
        literal = read_literal(tokens)
        default = Default(None, literal.word)
        if is_known(type_):
            with diagnostics:
                default = typed_default(literal, type_, name)
    return _Declaration(name, type_, default, offset, offset + 1)


def _return(tokens: Tokens, diagnostics: Diagnostics) -> _Declaration:
    first = tokens.index
    type_ = read_type(tokens, diagnostics)
    offset = tokens.index - first
    if not tokens.word.isidentifier():
        return _Declaration("", type_, None, 0, offset)
    return _Declaration(tokens.name("a name"), type_, None, offset, offset + 1)


def _declared(
    read: _Read, tokens: Tokens, limit: int, diagnostics: Diagnostics
) -> tuple[str, Type, Default | None, Location]:
    """Read one declaration, of a list that is likely to end at the token `limit`.

    Most recur throughout a file, so the words up to the next comma are tried from memory first.
    """
    start, words = tokens.index, tokens.words
    ahead = words[start : min(limit, start + _USUAL_LENGTH)]
    if "," in ahead:
        ahead = ahead[: ahead.index(",")]
    end = start + len(ahead)
    memory = _memory[read]
    found = memory.get(ahead)
    if found and words[end : end + 1] in _ENDS:
        tokens.move_to(end)
    else:
        errors = diagnostics.error_count
        found = read(tokens, diagnostics)
        if tokens.index == end and diagnostics.error_count == errors and len(memory) < _REMEMBERED:
            memory[ahead] = found
    name, type_, default, first, past = found
    return name, type_, default, Location(tokens, start + first, start + past)


def _check_names(items: Sequence[Argument | Return], what: str, diagnostics: Diagnostics) -> None:
    seen: dict[str, str] = {}
    for item in items:
        if name := item.name:
            in_python = python_name(name)
            if in_python in seen:
                hint = "" if seen[in_python] == name else f"both are '{in_python}' in Python"
                diagnostics.error(item.location, f"duplicate {what} name '{name}'", hint)
            seen[in_python] = name


def _too_many(location: Location, what: str) -> ReadError:
    return ReadError(location, f"there are more {what}s than the limit of {MAX_ARGUMENTS}")
