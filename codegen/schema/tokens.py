"""The tokeniser that signatures, shapes and expressions share."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import islice
from typing import TypeVar

from .diagnostics import ReadError
from .limits import MAX_TOKENS
from .source import Location, Text

_T = TypeVar("_T")

_TOKEN = re.compile(
    r"""(?:\s|\\\n|\#[^\n]*)*+(
        [^\W\d]\w*
      | [(),*?\[\]]
      | 0[xX][\w.]*(?:(?<=[pP])[+-]\w*)? | \.?\d[\w.]*(?:(?<=[eE])[+-]\w*)?
      | \"\"\"(?:[^\\]|\\.)*?\"\"\" | '''(?:[^\\]|\\.)*?'''
      | "(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+' | ["'].*
      | -> | \.\.\. | // | \*\* | [=!<>]= | . | $
    )""",
    re.VERBOSE | re.DOTALL,
)


class Tokens:
    """A cursor over a text's tokens. `word` is the current one, and "" at the end."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.matches = list(islice(_TOKEN.finditer(text.value), MAX_TOKENS + 1))
        self.index = 0
        self.word: str = self.matches[0][1]

    def take(self) -> str:
        word = self.word
        if word:
            self.index += 1
            try:
                self.word = self.matches[self.index][1]
            except IndexError:
                message = f"this is longer than the limit of {MAX_TOKENS} tokens"
                raise ReadError(self.text.location, message) from None
        return word

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.take()
        return True

    def expect(self, word: str, description: str = "") -> None:
        if self.word != word:
            raise self.unexpected(description or f"'{word}'")
        self.take()

    def expect_end(self) -> None:
        self.expect("", "nothing more")

    def name(self, description: str) -> str:
        if not self.word.isidentifier():
            raise self.unexpected(description)
        if not self.word.isascii():
            message = f"'{self.word}' is not a valid name"
            raise ReadError(self.here(), message, "use ASCII letters, digits and '_'")
        return self.take()

    def separated(self, read: Callable[[], _T], closer: str) -> list[_T]:
        """Items with commas between them, and perhaps after them, up to and past `closer`."""
        items = []
        while self.word != closer:
            items.append(read())
            if self.word != ",":
                break
            self.take()
        self.expect(closer, f"',' or '{closer}'")
        return items

    def peek(self, ahead: int = 1) -> str:
        index = self.index + ahead
        return self.matches[index][1] if index < len(self.matches) else ""

    def here(self) -> Location:
        return Location(self.text, *self.matches[self.index].span(1))

    def since(self, first: int) -> Location:
        """From the token at index `first` to the last one taken."""
        return Location(self.text, self.matches[first].start(1), self.matches[self.index - 1].end())

    def written(self, first: int) -> str:
        """The text of `since(first)`, on one line."""
        _, start, end = self.since(first)
        return " ".join(self.text.value[start:end].split())

    def unexpected(self, description: str, hint: str = "") -> ReadError:
        found = f"'{self.word}'" if self.word else "the end"
        return ReadError(self.here(), f"expected {description}, found {found}", hint)
