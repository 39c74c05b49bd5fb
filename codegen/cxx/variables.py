"""Finds the variables that outlive a call, by their spelling alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from .outline import NESTING, Declaration, tokens_of

_STORAGE = ("static", "thread_local")
_NOT_VARIABLES = {"using", "typedef", "namespace", "static_assert", "concept"}
_TYPE_KEYS = {"struct", "class", "union", "enum"}
_COMPOUND = ("+", "-", "*", "/", "%", "&", "|", "^", "<", ">")


class Variable(NamedTuple):
    """`head` is what comes before its name, and `rest` what follows."""

    name: str
    head: tuple[str, ...]
    rest: tuple[str, ...]

    @property
    def is_constant(self) -> bool:
        """Only a `const` after the last `*` is the variable's own."""
        own = takewhile(lambda word: word != "*", reversed(self.head))
        return "constexpr" in self.head or ("const" in own and "&" not in self.head)


def variables_of(declaration: Declaration) -> list[Variable]:
    """Those that it declares at namespace scope."""
    words = tokens_of(declaration.text)
    if declaration.name_at is not None:
        (name,) = declaration.names
        rest = tokens_of(declaration.text[declaration.name_at :])[1:]
        # No parameter starts with a literal, so this one is constructed.
        is_constructed = words[-1] == ";" and (rest[1][0].isdigit() or rest[1][0] in '-."')
        head = words[: -len(rest) - 1]
        return [Variable(name, tuple(head), tuple(rest))] if is_constructed else []
    before = [*takewhile(lambda word: word not in ("=", "{"), words)]
    if _NOT_VARIABLES.intersection(before):
        return []
    if _TYPE_KEYS.intersection(before) and declaration.template_size is None and "}" in words:
        after_body = words[len(words) - words[::-1].index("}") :]
        return list(_declared(("type", *after_body)))
    is_type = _TYPE_KEYS.intersection(_outside_angles(before))
    return [] if is_type else list(_declared(words))


def statics_in(words: Sequence[str], in_function: bool) -> Iterator[Variable]:
    """The static variables of functions, and the static members of classes."""
    depth = int(in_function)
    for index, word in enumerate(words):
        depth += {"{": 1, "}": -1}.get(word, 0)
        if word in _STORAGE and depth > 0:
            first = index
            while first > 0 and words[first - 1].isidentifier():
                first -= 1
            # Directly inside a class, brackets after the name make it a function.
            yield from (v for v in _declared(words[first:]) if depth > 1 or v.rest[0] != "(")


def is_written(name: str, words: Sequence[str]) -> bool:
    """Whether any use of a variable assigns to it, or to a part of it."""
    padded = ["", "", *words, "", "", "", ""]
    for index in (index for index, word in enumerate(padded) if word == name):
        before, end, depth = padded[index - 2 : index], index + 1, 0
        while end < len(words) + 2 and (depth or padded[end] in "[." or padded[end - 1] == "."):
            depth += NESTING.get(padded[end], 0)
            end += 1
        after = padded[end : end + 2]
        is_declarator = before[1].isidentifier() and before[1] not in ("return", "else", "do")
        steps = [["+", "+"], ["-", "-"]]
        if before in steps or after in steps or (after[0] in _COMPOUND and after[1] == "="):
            return True
        if after[0] == "=" and not is_declarator:
            return True
    return False


def _outside_angles(words: Sequence[str]) -> Iterator[str]:
    angles = 0
    for word in words:
        angles += {"<": 1, ">": -1}.get(word, 0)
        if angles == 0:
            yield word


def _declared(words: Sequence[str]) -> Iterator[Variable]:
    """The first variable of the statement that starts here, and any after its commas."""
    head: tuple[str, ...] | None = None
    places: list[int] = []
    depth = angles = 0
    expects_name = True
    for end, word in enumerate(words):
        if depth == 0 and expects_name:
            angles += {"<": 1, ">": -1}.get(word, 0)
            name = words[end - 1] if end > 1 and angles == 0 else ""
            if word in ("=", "{", ";", "[", "(", ",") and _can_name_a_variable(name):
                head = tuple(_outside_angles(words[: end - 1])) if head is None else head
                places.append(end - 1)
                expects_name = False
        depth += NESTING.get(word, 0)
        expects_name |= depth == 0 and word == "," and "".join(words[end + 2 : end + 3]) in "=;[,{"
        if depth < 0 or (depth == 0 and word == ";"):
            words = words[: end + 1]
            break
    for place in places:
        yield Variable(words[place], head or (), tuple(words[place + 1 :]))


def _can_name_a_variable(word: str) -> bool:
    return word.isidentifier() and word not in ("alignas", "decltype", "__attribute__", "operator")
