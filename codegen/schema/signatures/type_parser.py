"""Parses a type with its lists, `?` and alias annotations, or says why it cannot be used."""

from __future__ import annotations

from ..model.signature import Alias, BaseType, Kind, ListType, OptionalType, Type, base_of
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.limits import MAX_DEPTH, MAX_LIST_SIZE, TOO_DEEP
from ..text.literals import is_number, read_number
from ..text.tokens import Tokens

_KINDS = {kind.value: kind for kind in Kind} | {
    "SymInt": Kind.INT,
    "DeviceIndex": Kind.INT,
    "SymBool": Kind.BOOL,
    "number": Kind.SCALAR,
}
_TYPES = {name: BaseType(kind, name) for name, kind in _KINDS.items()}
NONE_TYPES = ("None", "NoneType")
# PyTorch reads or once read these, but there is nothing to pass for them without libtorch.
_UNSUPPORTED = (
    *("AnyClassType", "AnyEnumType", "Await", "Capsule", "ConstQuantizerPtr", "Dict", "Dimname"),
    *("Future", "PyObject", "Quantizer", "RRef", "SymFloat", "Union", "__torch__", *NONE_TYPES),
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


def is_known(type_: Type) -> bool:
    """False for what stands in for a refused type, so that the rest can still be checked."""
    return base_of(type_).name in _TYPES


def read_type(tokens: Tokens, diagnostics: Diagnostics) -> Type:
    if base := _TYPES.get(tokens.word):
        tokens.take()
    else:
        base = _refused_type(tokens, diagnostics)
    if tokens.word in ("(", "!"):
        base = BaseType(base.kind, base.name, _alias(tokens))
    type_: Type = base
    for _ in range(MAX_DEPTH + 1):
        if tokens.word == "?":
            tokens.take()
            type_ = type_ if isinstance(type_, OptionalType) else OptionalType(type_)
        elif tokens.word == "[":
            type_ = _list_of(tokens, type_)
        else:
            return type_
    raise ReadError(tokens.here(), TOO_DEEP)


def _list_of(tokens: Tokens, element: Type) -> ListType:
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
    return ListType(element, size, _alias(tokens) if tokens.word in ("(", "!") else None)


def _alias(tokens: Tokens) -> Alias:
    if tokens.take() == "!":
        return Alias((), is_write=True)
    sets = _alias_sets(tokens)
    is_write = tokens.accept("!")
    after = _alias_sets(tokens) if tokens.accept("->") else ()
    tokens.expect(")")
    return Alias(sets, is_write, after)


def _alias_sets(tokens: Tokens) -> tuple[str, ...]:
    names: dict[str, None] = {}
    while not names or tokens.accept("|"):
        if tokens.accept("*"):
            return (*names, "*")
        names[tokens.name("an alias name, as in 'Tensor(a!)'")] = None
    return tuple(names)


def _refused_type(tokens: Tokens, diagnostics: Diagnostics) -> BaseType:
    """Report a type that cannot be used, and step over it so that the rest is still checked."""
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
        _skip_brackets(tokens)
    name, location = tokens.written(first), tokens.since(first)
    if word == "...":
        raise ReadError(location, "unsupported type '...': variable arguments cannot be bound")
    if word == "(":
        diagnostics.error(location, f"unsupported tuple type '{name}'")
    elif word in _UNSUPPORTED:
        diagnostics.error(location, f"unsupported type '{name}'")
    else:
        meant = _OTHER_LANGUAGES.get(word)
        hint = f"did you mean '{meant}'?" if meant else did_you_mean(word, _TYPES)
        diagnostics.error(location, f"unknown type '{name}'", hint)
    return BaseType(Kind.ANY, name)


def _skip_brackets(tokens: Tokens) -> None:
    depth = 0
    while depth or tokens.word == "(" or (tokens.word == "[" and tokens.peek().isidentifier()):
        if not tokens.word:
            raise tokens.unexpected("a closing bracket")
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(tokens.take(), 0)


def _has_size(type_: Type) -> bool:
    if isinstance(type_, OptionalType):
        return _has_size(type_.element)
    return isinstance(type_, ListType) and type_.size is not None
