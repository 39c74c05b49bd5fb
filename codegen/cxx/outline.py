"""Splits a C++ file into its declarations, by their spelling alone, to find where things are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from .macros import Macro, read_macro

_TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?\*/ )
    | ^[ \t]*\# (?: \\\n | /\*.*?\*/ | //[^\n]* | [^\n] )*
    | R"(?P<fence>\w*)\( .*? \)(?P=fence)"
    | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | \d[\w.']* | \w+ | :: | -> | [<>=!]= | \S
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
INCLUDE = "#include"
_NESTING = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}
_OPENS_SCOPE = re.compile(
    r'(?:inline )?namespace (?:\[ \[.*\] \] )?([\w: ]*?)(?:__attribute__ .*)?\{|extern "C[+]*" \{'
)
# Brackets after these do not make a function of them.
_SPECIFIERS = frozenset(["__attribute__", "alignas", "decltype", "noexcept", "requires"])
# A `::` after one of these starts a name from the global namespace.
_TYPE_WORDS = frozenset(["void", "auto", "bool", "int", "float", "double"])

# Ends the expansion of macros that lead back to each other.
_MOST_EXPANSIONS = 10_000
_NEVER = re.compile(r"#\s*if\s+(0|false)\s*($|/)")

_Token = re.Match[str]
# The namespaces that are open, the tokens of the declaration so far, and its open brackets.
_Place = tuple[list[list[str]], list[_Token], int]


@dataclass(frozen=True, slots=True)
class Declaration:
    """`names` are those that it may declare, and `head_words` all that come before its body.

    `scopes` are the namespaces that it belongs to, with "" for an anonymous one. A function's
    name starts at `name_at` in `text`. Only a template has a `template_size`.
    """

    text: str
    line: int
    scopes: tuple[str, ...]
    names: frozenset[str]
    head_words: frozenset[str]
    name_at: int | None
    has_body: bool
    template_size: int | None

    @property
    def is_function(self) -> bool:
        return self.name_at is not None

    @property
    def namespace(self) -> tuple[str, ...]:
        return tuple(filter(None, self.scopes))


def _tokens_of(text: str) -> list[str]:
    """Without comments and directives."""
    found = (token[0] for token in _TOKEN.finditer(text) if not token["comment"])
    return [each for each in found if not each.lstrip().startswith("#") or each == "#"]


def macros_in(text: str) -> Iterator[Macro]:
    """Those that are defined anywhere in the text, even inside a function."""
    if "define" in text:
        yield from filter(None, (read_macro(token[0].strip()) for token in _TOKEN.finditer(text)))


def outline(source: str, included: Iterable[Macro] = ()) -> Iterator[Declaration]:
    """Macros that make whole declarations, the file's own or `included` ones, are expanded."""
    macros: dict[str, set[Macro]] = {}
    for each in included:
        macros.setdefault(each.name, set()).add(each)
    scopes: list[list[str]] = []
    pending: list[_Token] = []
    branches: list[_Place] = []
    depth = position = expansions = 0
    while token := _TOKEN.search(source, position):
        text, position = token[0].strip(), token.end()
        if token["comment"]:
            continue
        if text.startswith("#") and text != "#":
            _record(text, macros)
            yield from _nested_include(token, scopes)
            scopes, pending, depth = _place_after(text, (scopes, pending, depth), branches)
            position = _end_of_branch(source, position) if _NEVER.match(text) else position
        elif text == "}" and depth == 0:
            scopes, pending = scopes[:-1], []
        elif not pending and expansions < _MOST_EXPANSIONS and (new := _expanded(token, macros)):
            source, position, expansions = new, token.start(), expansions + 1
        else:
            pending.append(token)
            if text == "{" and depth == 0 and (opened := _scope_of(pending, macros)) is not None:
                scopes, pending = [*scopes, opened], []
                continue
            depth += _NESTING.get(text, 0)
            if depth == 0 and (text == ";" or (text == "}" and _function_name(_head(pending)))):
                yield _declaration(pending, scopes)
                pending = []


def _nested_include(directive: _Token, scopes: list[list[str]]) -> Iterator[Declaration]:
    """An `#include` inside a namespace, as a declaration of the name INCLUDE."""
    if any(scopes) and re.match(r"\s*#\s*include", directive[0]):
        yield replace(_declaration([directive], scopes), names=frozenset([INCLUDE]))


def _place_after(directive: str, place: _Place, branches: list[_Place]) -> _Place:
    """Each branch of an `#if` starts from the same place, which `branches` remembers."""
    if re.match(r"#\s*if", directive):
        branches.append(place)
    elif re.match(r"#\s*el", directive) and branches:
        place = branches[-1]
    elif re.match(r"#\s*endif", directive):
        del branches[-1:]
    scopes, pending, depth = place
    return scopes, [*pending], depth


def _end_of_branch(source: str, start: int) -> int:
    depth = 0
    for found in re.compile(r"^[ \t]*#\s*(if|el|endif)", re.MULTILINE).finditer(source, start):
        if depth == 0 and found[1] != "if":
            return found.start()
        depth += {"if": 1, "endif": -1}.get(found[1], 0)
    return len(source)


def _record(directive: str, macros: dict[str, set[Macro]]) -> None:
    if macro := read_macro(directive):
        macros.setdefault(macro.name, set()).add(macro)
    elif removed := re.match(r"#\s*undef\s+(\w+)", directive):
        macros.pop(removed[1], None)


def _expanded(token: _Token, macros: dict[str, set[Macro]]) -> str | None:
    """The source with this use of a macro written out, on the same lines, if it declares something.

    Which of several definitions holds is for the compiler to say.
    """
    source, definitions = token.string, macros.get(token[0], set())
    if len(definitions) != 1 or not (use := next(iter(definitions)).expansion(source, token.end())):
        return None
    text, end = use
    words = _tokens_of(text)
    leads_on = bool(words) and words[0] in macros and words[-1] == ")"
    if not (leads_on or {"{", "}", ";"} & {*words} or source[end:].lstrip().startswith(";")):
        return None
    lines = "\n" * source.count("\n", token.start(), end)
    return source[: token.start()] + text + lines + source[end:]


def _scope_of(tokens: list[_Token], macros: dict[str, set[Macro]]) -> list[str] | None:
    """The namespaces that these tokens open, if that is what they do."""

    def meaning(word: str) -> str:
        return next(iter(macros[word])).body if word in macros else word

    found = _OPENS_SCOPE.fullmatch(" ".join(meaning(token[0]) for token in tokens))
    if found and found[1] == "":
        return [""]
    return re.findall(r"\b(?!inline\b)\w+", found[1] or "") if found else None


def _declaration(tokens: list[_Token], scopes: list[list[str]]) -> Declaration:
    source, start = tokens[0].string, tokens[0].start()
    words = [token[0] for token in tokens]
    head = _head(tokens)
    function = _function_name(head)
    names = {name[0] for name, after in pairwise(head) if after[0] in "={;[:,("}
    qualifiers: list[str] = []
    if function:
        names, at = {function[0]}, head.index(function)
        while at >= 2 and head[at - 1][0] == "::" and head[at - 2][0] not in _TYPE_WORDS:
            at -= 2
            qualifiers.insert(0, head[at][0])
    elif any(token[0] == "enum" for token in head):
        names = set(filter(str.isidentifier, words))
    return Declaration(
        text=source[start : tokens[-1].end()],
        line=source.count("\n", 0, start) + 1,
        scopes=(*(name for scope in scopes for name in scope), *qualifiers),
        names=frozenset(names),
        head_words=frozenset(takewhile(lambda word: word != "{", words)),
        name_at=function.start() - start if function else None,
        has_body="{" in words,
        template_size=_template_size(tokens),
    )


def _head(tokens: list[_Token]) -> list[_Token]:
    """The tokens outside all brackets, with the opening one of each `(`, `[` and `{`."""
    head: list[_Token] = []
    depth = angles = 0
    for token in tokens:
        if depth == 0 and token[0] in "<>" and not (head and head[-1][0] == "operator"):
            angles = max(angles + (1 if token[0] == "<" else -1), 0)
        elif depth == 0 and angles == 0:
            head.append(token)
        depth += _NESTING.get(token[0], 0)
    return head


def _function_name(head: list[_Token]) -> _Token | None:
    """The last name before a `(`, since macros may come first. A variable has none."""
    name = None
    for token, after in pairwise(head):
        if token[0] == "operator":
            return token
        if token[0] == "=":
            return None
        if after[0] == "(" and token[0].isidentifier() and token[0] not in _SPECIFIERS:
            name = token
    return name


def _template_size(tokens: list[_Token]) -> int | None:
    if tokens[0][0] != "template":
        return None
    size = depth = 0
    for token in tokens[1:]:
        depth += {"<": 1, ">": -1, **_NESTING}.get(token[0], 0)
        if depth == 0:
            break
        size += depth == 1 and token[0] in "<,"
    return size
