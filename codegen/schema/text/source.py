"""Places in a schema file. Lines and columns are worked out only when a diagnostic needs them."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice

from yaml.reader import Reader, ReaderError

# What YAML allows before a scalar's first character: an anchor, a tag, and its opening mark.
_OPENING = r"""(?:[&!]\S*\s+(?:#.*\s+)*)*(?:["']|[|>][^\r\n]*)?"""
# How a character is written in each style of scalar. A match with a group stands for white space.
_CHARACTER = {
    "'": r"''|\S",
    '"': r"(\\(?:[\sntrvfNLP_]|(?:x|u00|U000000)(?:0[9a-dA-D]|20|85|[aA]0)))"
    r"|\\(?:x..|u.{4}|U.{8}|.)|\S",
}


class Source:
    """A file's name and bytes."""

    def __init__(self, name: str, data: bytes = b"") -> None:
        self.name = name
        self.data = data

    @cached_property
    def text(self) -> str:
        """The characters that YAML's positions count."""
        try:
            return str(Reader(self.data).buffer)[:-1].removeprefix("\ufeff")
        except ReaderError:
            # The file is being refused for a bad character, and its line is still to be shown.
            return self.data.decode("utf-8-sig", "replace")

    @cached_property
    def _line_starts(self) -> list[int]:
        lines = self.text.replace("\r\n", " \n").replace("\r", "\n").split("\n")
        return [0, *accumulate(len(line) + 1 for line in lines[:-1])]

    def line_at(self, index: int) -> tuple[int, int, int]:
        """The number of the line that holds a character, and where that line starts and ends."""
        starts = self._line_starts
        number = bisect_right(starts, index)
        return (
            number,
            starts[number - 1],
            starts[number] if number < len(starts) else len(self.text),
        )


class Span:
    """The characters `start:end` of a file."""

    __slots__ = ("end", "source", "start")

    def __init__(self, source: Source, start: int, end: int) -> None:
        self.source = source
        self.start = start
        self.end = end

    @property
    def location(self) -> Location:
        return Location(self)

    def part(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of this is in the file."""
        return self.start + start, self.start + end


class Text(Span):
    """A span and the string that it spells, in one of YAML's styles or, with "", as it stands."""

    __slots__ = ("style", "value")

    def __init__(self, source: Source, start: int, end: int, value: str, style: str = "") -> None:
        self.source = source
        self.start = start
        self.end = end
        self.value = value
        self.style = style

    def part(self, start: int, end: int) -> tuple[int, int]:
        """Where `value[start:end]` is in the file.

        Quoting and folding change only white space and escapes, so the nth visible character of
        the value is the nth that is written.
        """
        before, inside = _visible(self.value[:start]), _visible(self.value[start:end])
        if inside:
            written = list(islice(self._written(), before, before + inside))
            return (written[0][0], written[-1][1]) if written else (self.start, self.end)
        _, after = next(islice(self._written(), max(before - 1, 0), None), (0, self.start))
        return after, after

    def _written(self) -> Iterator[tuple[int, int]]:
        text = self.source.text
        opening = re.compile(_OPENING).match(text, self.start)
        verbatim = text[self.start : self.start + len(self.value)] == self.value and not self.style
        first = self.start if verbatim or not opening else opening.end()
        matches = re.compile(_CHARACTER.get(self.style, r"\S")).finditer(text, first, self.end)
        return (match.span() for match in matches if not match.lastindex)


def _visible(text: str) -> int:
    return sum(map(len, text.split()))


class Location:
    """A whole span, or its part `start:end`. It is never changed."""

    __slots__ = ("end", "span", "start")

    def __init__(self, span: Span, start: int = 0, end: int = -1) -> None:
        self.span = span
        self.start = start
        self.end = end

    def resolve(self) -> tuple[int, int]:
        """The first and past-the-last character in the file."""
        if self.end >= 0:
            return self.span.part(self.start, self.end)
        return self.span.start, self.span.end

    def __str__(self) -> str:
        source, (start, _) = self.span.source, self.resolve()
        line, line_start, _ = source.line_at(start)
        return f"{source.name}:{line}:{start - line_start + 1}"


NOWHERE = Location(Span(Source("opwright"), 0, 0))
