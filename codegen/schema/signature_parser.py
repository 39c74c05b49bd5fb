"""Parses `name.overload(arguments) -> returns`, as `torch._C.parse_schema` reads it."""

from __future__ import annotations

from collections.abc import Sequence

from .defaults import read_literal, typed_default
from .diagnostics import Diagnostics, ReadError, did_you_mean
from .limits import MAX_ARGUMENTS, MAX_DEPTH, MAX_LIST_SIZE, TOO_DEEP
from .literals import is_number, read_number
from .signature import (
    Alias,
    Argument,
    BaseType,
    Default,
    Kind,
    ListType,
    OptionalType,
    Return,
    Signature,
    Type,
    base_of,
    python_name,
)
from .source import Location, Text
from .tokens import Tokens

_KINDS = {kind.value: kind for kind in Kind} | {
    "SymInt": Kind.INT,
    "DeviceIndex": Kind.INT,
    "SymBool": Kind.BOOL,
    "number": Kind.SCALAR,
}
_TYPES = {name: BaseType(kind, name) for name, kind in _KINDS.items()}
_NONE = ("None", "NoneType")
# PyTorch reads or once read these, but there is nothing to pass for them without libtorch.
_UNSUPPORTED = (
    *("AnyClassType", "AnyEnumType", "Await", "Capsule", "ConstQuantizerPtr", "Dict", "Dimname"),
    *("Future", "PyObject", "Quantizer", "RRef", "SymFloat", "Union", "__torch__", *_NONE),
)
_OTHER_LANGUAGES = {
    "double": "float",
    "long": "int",
    "int64_t": "int",
    "string": "str",
    "dtype": "ScalarType",
    "IntArrayRef": "int[]",
    "TensorList": "Tensor[]",
    "List": "T[]",
    "Optional": "T?",
}


def parse_signature(
    text: Text, diagnostics: Diagnostics, returns: tuple[Return, ...] | None = None
) -> Signature:
    """Report each bad type, name and default; raise `ReadError` where the syntax fails.

    Given `returns`, the text may end after its arguments.
    """
    return _Parser(Tokens(text), diagnostics).signature(returns)


def has_known_types(signature: Signature) -> bool:
    """Whether no type was refused, so that checks against the signature make sense."""
    typed: tuple[Argument | Return, ...] = (*signature.arguments, *signature.returns)
    return all(base_of(each.type).name in _TYPES for each in typed)


class _Parser:
    def __init__(self, tokens: Tokens, diagnostics: Diagnostics) -> None:
        self.tokens = tokens
        self.diagnostics = diagnostics
        self.keyword_only = False
        self.after_default = False
        self.argument_count = 0

    def signature(self, returns: tuple[Return, ...] | None) -> Signature:
        tokens = self.tokens
        namespace, name, overload = "", tokens.name("an operator name"), ""
        if tokens.accept(":"):
            tokens.expect(":")
            namespace, name = name, tokens.name("an operator name")
        if tokens.accept("."):
            if tokens.word == "default" or tokens.word.startswith("__"):
                self.diagnostics.error(tokens.here(), f"'{tokens.word}' cannot name an overload")
            overload = tokens.name("an overload name")
        location = tokens.since(0)
        tokens.expect("(")
        arguments = tuple(filter(None, tokens.separated(self.argument, ")")))
        self.check_names(arguments, "argument")
        returns_none = False
        if returns is None or tokens.word:
            tokens.expect("->", "'->' and the return type, or '-> ()' for none")
            returns, returns_none = self.returns()
        tokens.expect_end()
        return Signature(namespace, name, overload, arguments, returns, returns_none, location)

    def argument(self) -> Argument | None:
        tokens = self.tokens
        if tokens.accept("*"):
            self.keyword_only = True
            return None
        type_ = self.type()
        location = tokens.here()
        self.argument_count += 1
        if self.argument_count > MAX_ARGUMENTS:
            raise _too_many(location, "argument")
        name = tokens.name("an argument name after its type")
        default = None
        if tokens.accept("="):
            self.after_default = True
            default = self.default(type_, name)
        elif self.after_default and not self.keyword_only and not isinstance(type_, ListType):
            # PyTorch makes the same exception for lists.
            message = f"argument '{name}' has no default, but follows one that has"
            self.diagnostics.error(location, message, "give it one, or put '*' before it")
        return Argument(name, type_, default, self.keyword_only, location)

    def default(self, type_: Type, name: str) -> Default:
        literal = read_literal(self.tokens)
        if base_of(type_).name in _TYPES:
            with self.diagnostics:
                return typed_default(literal, type_, name)
        return Default(None, literal.word)

    def returns(self) -> tuple[tuple[Return, ...], bool]:
        """The returns, and whether their absence was spelt `None`."""
        tokens = self.tokens
        bracketed = tokens.accept("(")
        if tokens.word in _NONE and tokens.peek() == (")" if bracketed else ""):
            tokens.take()
            tokens.take()
            return (), True
        returns = tokens.separated(self.result, ")") if bracketed else [self.result()]
        if len(returns) > MAX_ARGUMENTS:
            raise _too_many(returns[MAX_ARGUMENTS].location, "return")
        self.check_names(returns, "return")
        return tuple(returns), False

    def result(self) -> Return:
        first = self.tokens.index
        type_ = self.type()
        if not self.tokens.word.isidentifier():
            return Return(None, type_, self.tokens.since(first))
        location = self.tokens.here()
        return Return(self.tokens.name("a name"), type_, location)

    def check_names(self, items: Sequence[Argument | Return], what: str) -> None:
        seen: dict[str, str] = {}
        for item in items:
            if not (name := item.name):
                continue
            in_python = python_name(name)
            if in_python in seen:
                hint = "" if seen[in_python] == name else f"both are '{in_python}' in Python"
                self.diagnostics.error(item.location, f"duplicate {what} name '{name}'", hint)
            seen[in_python] = name

    def type(self) -> Type:
        tokens = self.tokens
        if base := _TYPES.get(tokens.word):
            tokens.take()
        else:
            base = self.refused_type()
        if tokens.word in ("(", "!"):
            base = BaseType(base.kind, base.name, self.alias())
        type_: Type = base
        for _ in range(MAX_DEPTH + 1):
            if tokens.word == "?":
                tokens.take()
                type_ = type_ if isinstance(type_, OptionalType) else OptionalType(type_)
            elif tokens.word == "[":
                type_ = self.list_of(type_)
            else:
                return type_
        raise ReadError(tokens.here(), TOO_DEEP)

    def list_of(self, element: Type) -> ListType:
        tokens = self.tokens
        if _has_size(element):
            message = "only the outermost list of a type can have a fixed size"
            raise ReadError(tokens.here(), message, "leave the inner size out")
        tokens.take()
        size = None
        if is_number(tokens.word):
            number = read_number(tokens.word, tokens.here())
            if not isinstance(number, int) or number > MAX_LIST_SIZE:
                raise tokens.unexpected(f"a whole number up to the limit of {MAX_LIST_SIZE}")
            size = number
            tokens.take()
        tokens.expect("]", "a size or ']'")
        return ListType(element, size, self.alias() if tokens.word in ("(", "!") else None)

    def alias(self) -> Alias:
        tokens = self.tokens
        if tokens.take() == "!":
            return Alias((), is_write=True)
        sets = self.alias_sets()
        is_write = tokens.accept("!")
        after = self.alias_sets() if tokens.accept("->") else ()
        tokens.expect(")")
        return Alias(sets, is_write, after)

    def alias_sets(self) -> tuple[str, ...]:
        names: dict[str, None] = {}
        while not names or self.tokens.accept("|"):
            if self.tokens.accept("*"):
                return (*names, "*")
            names[self.tokens.name("an alias name, as in 'Tensor(a!)'")] = None
        return tuple(names)

    def refused_type(self) -> BaseType:
        """Report a type that cannot be used, and step over it so that the rest is still checked."""
        tokens = self.tokens
        first, word = tokens.index, tokens.word
        if word not in ("(", "...") and not word.isidentifier():
            raise tokens.unexpected("a type")
        if word != "(":
            tokens.take()
        while tokens.word in (".", ":"):
            tokens.take()
            tokens.accept(":")
            tokens.name("a type")
        if word == "(" or word in _UNSUPPORTED or word in _OTHER_LANGUAGES:
            self.skip_brackets()
        name, location = tokens.written(first), tokens.since(first)
        if word == "...":
            raise ReadError(location, "unsupported type '...': variable arguments cannot be bound")
        if word == "(":
            self.diagnostics.error(location, f"unsupported tuple type '{name}'")
        elif word in _UNSUPPORTED:
            self.diagnostics.error(location, f"unsupported type '{name}'")
        else:
            meant = _OTHER_LANGUAGES.get(word)
            hint = f"did you mean '{meant}'?" if meant else did_you_mean(word, _TYPES)
            self.diagnostics.error(location, f"unknown type '{name}'", hint)
        return BaseType(Kind.ANY, name)

    def skip_brackets(self) -> None:
        tokens = self.tokens
        depth = 0
        while depth or tokens.word == "(" or (tokens.word == "[" and tokens.peek().isidentifier()):
            if not tokens.word:
                raise tokens.unexpected("a closing bracket")
            depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(tokens.take(), 0)


def _too_many(location: Location, what: str) -> ReadError:
    return ReadError(location, f"there are more {what}s than the limit of {MAX_ARGUMENTS}")


def _has_size(type_: Type) -> bool:
    if isinstance(type_, OptionalType):
        return _has_size(type_.element)
    return isinstance(type_, ListType) and type_.size is not None
