"""Reads a YAML node as the kind of value that a key takes, or says what is wrong with it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..model.signature import Argument, Signature
from .diagnostics import ReadError, choose_from, did_you_mean
from .document import Mapping, Node, Sequence
from .source import Location, Text

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def as_text(node: Node, what: str) -> Text:
    if not isinstance(node, Text):
        raise _wrong_kind(node, what, "text")
    return node


def as_list(node: Node, what: str) -> list[Node]:
    if not isinstance(node, Sequence):
        raise _wrong_kind(node, what, "a list")
    return node.items


def as_pairs(node: Node, what: str) -> Iterable[tuple[Text, Node]]:
    if not isinstance(node, Mapping):
        raise _wrong_kind(node, what, "a mapping")
    return node.pairs.values()


def as_bool(node: Node, what: str) -> bool:
    value = as_text(node, what).value
    if value.lower() not in _BOOLEANS:
        raise ReadError(node.location, f"{what} must be True or False, not '{value}'")
    return _BOOLEANS[value.lower()]


def as_choice(node: Node, what: str, choices: Collection[str]) -> str:
    value = as_text(node, what).value.strip()
    if value not in choices:
        raise ReadError(node.location, f"{what} cannot be '{value}'", choose_from(value, choices))
    return value


def as_name(node: Node, what: str, separator: str | None = None) -> str:
    """An identifier or, given a separator, several joined by it."""
    value = as_text(node, what).value.strip()
    if not (is_name(value) or (separator and all(map(is_name, value.split(separator))))):
        raise ReadError(node.location, f"{what} must be a name, not '{value}'")
    return value


def as_words(node: Node, what: str) -> list[tuple[str, Location]]:
    """The parts of `a, b, c`."""
    if not isinstance(node, Text):
        raise _wrong_kind(node, what, "names separated by commas")
    if node.value.isidentifier():
        return [(node.value, Location(node, 0, len(node.value)))]
    words, start = [], 0
    for part in node.value.split(","):
        location = Location(node, start, start + len(part))
        if not (word := part.strip()):
            raise ReadError(location, f"a name is missing in {what}")
        words.append((word, location))
        start += len(part) + 1
    return words


def is_name(word: str) -> bool:
    return word.isidentifier() and word.isascii()


def argument_named(signature: Signature, name: str, location: Location) -> Argument:
    if argument := signature.argument(name):
        return argument
    hint = did_you_mean(name, [each.name for each in signature.arguments])
    raise ReadError(location, f"'{signature.full_name}' has no argument '{name}'", hint)


def _wrong_kind(node: Node, what: str, expected: str) -> ReadError:
    if isinstance(node, Text):
        found = "text" if node.value else "empty"
    else:
        found = "a list" if isinstance(node, Sequence) else "a mapping"
    return ReadError(node.location, f"{what} must be {expected}, not {found}")
