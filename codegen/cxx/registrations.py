"""Finds the schemas that a C++ file gives PyTorch in its `TORCH_LIBRARY` blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..schema.text.source import Source, Text

_TOKEN = re.compile(
    r"""(?P<comment> //[^\n]* | /\*.*?\*/ )
    | R"(?P<fence>\w*)\( (?P<raw>.*?) \)(?P=fence)"
    | "(?P<text> (?:\\.|[^"\\\n])* )" | '(?:\\.|[^'\\\n])*'
    | \d[\w.']* | \w+ | \S
    """,
    re.VERBOSE | re.DOTALL,
)
# Projects wrap the macro in their own, as in TORCH_LIBRARY_EXPAND.
_OPENS_BLOCK = re.compile(r"\w*TORCH_LIBRARY(?!_IMPL)\w*")
_OTHER_BINDINGS = ("RegisterOperators", "PYBIND11_MODULE")
_CHARACTER = re.compile(r"\\?.", re.DOTALL)
_ESCAPED = {"\\n": "\n", "\\t": "\t", "\\\n": ""}


class _Literals(Text):
    """Adjacent string literals as one text, which knows where each character was written."""

    __slots__ = ("_places",)

    def __init__(self, source: Source, tokens: list[re.Match[str]]) -> None:
        pieces = [piece for token in tokens for piece in _characters(token)]
        super().__init__(source, tokens[0].start(), tokens[-1].end(), "".join(c for c, _ in pieces))
        self._places = [place for _, place in pieces] + [self.end - 1]

    def part(self, start: int, end: int) -> tuple[int, int]:
        first = self._places[min(start, len(self.value))]
        return first, max(first, self._places[min(end, len(self.value)) - 1] + 1 if end else first)


def definitions(source: Source) -> Iterator[tuple[Text, bool]]:
    """Each place that defines operators, and whether its text is the whole of a schema."""
    tokens = [token for token in _TOKEN.finditer(source.text) if not token["comment"]]
    is_opening, depth = False, 0
    for index, token in enumerate(tokens):
        word = Text(source, token.start(), token.end(), token[0])
        if token[0] in _OTHER_BINDINGS:
            yield word, False
        elif depth == 0 and _OPENS_BLOCK.fullmatch(token[0]):
            is_opening = True
        elif token[0] == ";":
            is_opening = False
        elif token[0] in ("{", "}") and (is_opening or depth):
            is_opening, depth = False, depth + (1 if token[0] == "{" else -1)
        elif depth and token[0] == "def":
            literals = _first_argument(tokens, index + 1)
            schema = _Literals(source, literals) if literals else word
            yield schema, "(" in schema.value
        elif depth == 1 and tokens[index - 1][0] in ";{" and _is_call(tokens, index):
            yield word, False


def _is_call(tokens: list[re.Match[str]], index: int) -> bool:
    """Whether a statement starts with a macro or a function, which may define anything."""
    following = tokens[index + 1][0] if index + 1 < len(tokens) else ""
    return tokens[index][0].isidentifier() and following == "("


def _first_argument(tokens: list[re.Match[str]], index: int) -> list[re.Match[str]]:
    """The literals may be wrapped, as in `TORCH_SELECTIVE_SCHEMA("...")`."""
    literals = []
    for token in (tokens[at] for at in range(index, len(tokens))):
        if token["raw"] is not None or token["text"] is not None:
            literals.append(token)
        elif literals or token[0] in (",", ")", ";"):
            break
    return literals


def _characters(token: re.Match[str]) -> Iterator[tuple[str, int]]:
    if token["raw"] is not None:
        yield from zip(token["raw"], range(*token.span("raw")), strict=True)
        return
    for each in _CHARACTER.finditer(token.string, *token.span("text")):
        if character := _ESCAPED.get(each[0], each[0][-1]):
            yield character, each.start()
