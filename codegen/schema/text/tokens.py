"""The tokeniser that signatures, shapes and expressions share."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from .diagnostics import ReadError
from .limits import MAX_TEXT
from .source import Location, Span, Text

_T = TypeVar("_T")

_TOKEN = re.compile(
    r"""\s*+(?:(?:\\\n|\#[^\n]*)\s*+)*+(
        [^\W\d]\w*
      | [(),?\[\]] | \*\*?
      | 0[xX][\w.]*(?:(?<=[pP])[+-]\w*)? | \.?\d[\w.]*(?:(?<=[eE])[+-]\w*)?
      | \"\"\"(?:[^\\]|\\.)*?\"\"\" | '''(?:[^\\]|\\.)*?'''
      | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | ["'].*
      | -> | \.\.\. | // | [=!<>]= | . | $
    )""",
    re.VERBOSE | re.DOTALL,
)


class Tokens(Span):
    """A cursor over a text's tokens. `word` is the current one, and "" at the end.

    Its locations count tokens, whose places in the text are found only for a diagnostic.
    """

    __slots__ = ("index", "spans", "text", "word", "words")

    def __init__(self, text: Text) -> None:
        self.source, self.start, self.end = text.source, text.start, text.end
        self.text = text
        self.spans: tuple[tuple[int, int], ...] = ()
        self.words: tuple[str, ...] = tuple(_TOKEN.findall(text.value, 0, MAX_TEXT))
        if len(text.value) > MAX_TEXT:
            # Without an end, so that whichever limit is reached first is the one reported.
            self.words = self.words[:-2]
        self.move_to(0)

    def move_to(self, index: int) -> None:
        self.index = index
        try:
            self.word: str = self.words[index]
        except IndexError:
            message = f"this is longer than the limit of {MAX_TEXT} characters"
            raise ReadError(self.text.location, message) from None

    def take(self) -> str:
        word = self.word
        if word:
            self.move_to(self.index + 1)
        return word

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.move_to(self.index + 1)
        return True

    def expect(self, word: str, description: str = "") -> None:
        if self.word != word:
            raise self.unexpected(description or f"'{word}'")
        self.move_to(self.index + 1)

    def expect_end(self) -> None:
        if self.word:
            raise self.unexpected("nothing more")

    def name(self, description: str) -> str:
        word = self.word
        if not word.isidentifier():
            raise self.unexpected(description)
        if not word.isascii():
            hint = "use ASCII letters, digits and '_'"
            raise ReadError(self.here(), f"'{word}' is not a valid name", hint)
        self.move_to(self.index + 1)
        return word

    def separated(self, read: Callable[[], _T], closer: str) -> list[_T]:
        """Items with commas between them, and perhaps after them, up to and past `closer`."""
        items = []
        while self.word != closer:
            items.append(read())
            if self.word != ",":
                break
            self.move_to(self.index + 1)
        self.expect(closer, f"',' or '{closer}'")
        return items

    def peek(self, ahead: int = 1) -> str:
        index = self.index + ahead
        return self.words[index] if index < len(self.words) else ""

    def here(self) -> Location:
        return Location(self, self.index, self.index + 1)

    def since(self, first: int) -> Location:
        """From the token at index `first` to the last one taken."""
        return Location(self, first, self.index)

    def written(self, first: int) -> str:
        """The text of `since(first)`, on one line."""
        start, end = self._characters(first, self.index)
        return " ".join(self.text.value[start:end].split())

    def part(self, start: int, end: int) -> tuple[int, int]:
        return self.text.part(*self._characters(start, end))

    def _characters(self, first: int, past: int) -> tuple[int, int]:
        if not self.spans:
            matches = _TOKEN.finditer(self.text.value, 0, MAX_TEXT)
            self.spans = tuple(match.span(1) for match in matches)
        return (self.spans[first][0], self.spans[past - 1][1]) if first < past else (0, 0)

    def unexpected(self, description: str, hint: str = "") -> ReadError:
        found = f"'{self.word}'" if self.word else "the end"
        return ReadError(self.here(), f"expected {description}, found {found}", hint)
