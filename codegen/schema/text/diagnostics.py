"""Errors and warnings, collected so that one run reports them all."""

from __future__ import annotations

import sys
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ...errors import InputError
from .source import NOWHERE, Location

_EXCERPT_WIDTH = 400
_MESSAGE_WIDTH = 600
_MOST_COMPARED = 200


class Diagnostic(NamedTuple):
    severity: str
    location: Location
    message: str
    hint: str = ""

    def __str__(self) -> str:
        message, hint = _printable(_shorten(self.message)), _printable(_shorten(self.hint))
        if self.location is NOWHERE:
            return f"opwright: {self.severity}: {message}" + (f"; {hint}" if hint else "")
        heading = f"{self.location}: {self.severity}: {message}"
        return "\n".join([heading, *_excerpt(self.location, hint)])


class SchemaError(InputError):
    """A schema has errors. Its text is the full report."""


class ReadError(Exception):
    """A fault after which the rest of one value cannot be read."""

    def __init__(self, location: Location, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic("error", location, message, hint)


class Diagnostics:
    """What every stage of the generator reports to.

    As a context manager, it records a `ReadError` and carries on after the block.
    """

    def __init__(self) -> None:
        self.items: list[Diagnostic] = []
        self.error_count = 0

    def error(self, location: Location, message: str, hint: str = "") -> None:
        self.items.append(Diagnostic("error", location, message, hint))
        self.error_count += 1

    def warning(self, location: Location, message: str, hint: str = "") -> None:
        self.items.append(Diagnostic("warning", location, message, hint))

    def note(self, location: Location, message: str, hint: str = "") -> None:
        self.items.append(Diagnostic("note", location, message, hint))

    def record(self, error: ReadError) -> None:
        self.error(*error.diagnostic[1:])

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, ReadError):
            return False
        self.record(error)
        return True

    @property
    def failed(self) -> bool:
        return self.error_count > 0

    def render(self) -> str:
        """Every diagnostic in file order, each ending in a newline."""
        ordered = sorted(
            self.items, key=lambda d: (d.location.span.source.name, d.location.resolve())
        )
        # A fault in an anchored value is found again at each alias.
        return "".join(dict.fromkeys(f"{item}\n" for item in ordered))

    def raise_if_failed(self) -> None:
        if self.failed:
            raise SchemaError(self.render().rstrip("\n"))

    def conclude(self) -> None:
        """Raise if there are errors, and otherwise print the warnings and notes."""
        self.raise_if_failed()
        sys.stderr.write(self.render())


def did_you_mean(word: str, choices: Collection[str], likeness: float = 0.6) -> str:
    """A hint naming the nearest choice, or "" when none is near.

    Many choices, which should be a set or a mapping, are only looked up: comparing each with each
    misspelling would take the square of a schema's size.
    """
    from difflib import get_close_matches

    if len(choices) > _MOST_COMPARED:
        choices = [each for each in _slips(word[:100]) if each in choices]
    by_lower_case = {choice.lower(): choice for choice in choices}
    near = get_close_matches(word[:100].lower(), by_lower_case, 1, likeness)
    return f"did you mean '{by_lower_case[near[0]]}'?" if near else ""


def _slips(word: str) -> Iterator[str]:
    """Every name that one wrong keystroke turns into `word`."""
    for index in range(len(word) + 1):
        before, after = word[:index], word[index:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in "abcdefghijklmnopqrstuvwxyz0123456789_" + after[:1].swapcase():
            yield before + letter + after
            yield before + letter + after[1:]


def choose_from(word: str, choices: Collection[str]) -> str:
    """A hint naming the nearest choice, or else listing them."""
    listed = f"expected one of: {', '.join(choices)}" if choices else ""
    return did_you_mean(word, choices) or listed


def _excerpt(location: Location, hint: str) -> list[str]:
    """The source line, or the part of a long one near the fault, and a line of carets."""
    source, (start, end) = location.span.source, location.resolve()
    _, first, last = source.line_at(start)
    first, last = max(first, start - _EXCERPT_WIDTH), min(last, start + _EXCERPT_WIDTH)
    line = _printable(source.text[first:last].rstrip())
    indent = " " * _width(line[: start - first].ljust(start - first))
    carets = "^" * max(_width(line[start - first : end - first]), 1)
    return [f"  {line}".rstrip(), f"  {indent}{carets} {hint}".rstrip()]


def _width(text: str) -> int:
    """The columns that a terminal gives to text."""
    from unicodedata import combining, east_asian_width

    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else 0 if combining(c) else 1 for c in text)


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _shorten(text: str) -> str:
    half = _MESSAGE_WIDTH // 2
    return text if len(text) <= _MESSAGE_WIDTH else f"{text[:half]}...{text[-half:]}"
