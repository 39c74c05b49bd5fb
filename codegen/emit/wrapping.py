"""Breaks the long lines of generated C++, whose length only the schema decides."""

from __future__ import annotations

import re
from collections.abc import Iterator

_WIDTH = 100
_LONG_CODE = re.compile(rf"^(?=.{{{_WIDTH + 1}}})( *)[^ /#].*", re.MULTILINE)
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|, |[(){}<>]')
_DEPTH = {"(": 1, "{": 1, "<": 1, ")": -1, "}": -1, ">": -1}


def wrap_lines(text: str) -> str:
    """Lines break only after a comma outside any string. Comments and directives are left whole."""
    return _LONG_CODE.sub(
        lambda line: f"\n{line[1]}    ".join(_pieces(line[0], len(line[1]))), text
    )


def _pieces(line: str, indent: int) -> Iterator[str]:
    start, room = 0, _WIDTH
    breaks = list(_breaks(line))
    while len(line) - start > room and (ahead := [each for each in breaks if each[1] > start]):
        # The outermost comma that fits, and of those the last.
        fitting = [(depth, -end) for depth, end in ahead if end - 1 - start <= room]
        end = -min(fitting)[1] if fitting else ahead[0][1]
        yield line[start : end - 1]
        start, room = end, _WIDTH - indent - 4
    yield line[start:]


def _breaks(line: str) -> Iterator[tuple[int, int]]:
    """How deep in brackets each comma is, and where the text after it starts."""
    depth = 0
    for token in _TOKEN.finditer(line):
        depth += _DEPTH.get(token[0], 0)
        if token[0] == ", ":
            yield depth, token.end()
