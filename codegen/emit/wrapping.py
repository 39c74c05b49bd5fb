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
    ahead = _breaks(line)
    while ahead and len(line) - start > room:
        # The outermost comma that fits, and of those the last.
        chosen = 0
        for index, (depth, end) in enumerate(ahead):
            if end - 1 - start > room:
                break
            if depth <= ahead[chosen][0]:
                chosen = index
        end, ahead = ahead[chosen][1], ahead[chosen + 1 :]
        yield line[start : end - 1]
        start, room = end, _WIDTH - indent - 4
    yield line[start:]


def _breaks(line: str) -> list[tuple[int, int]]:
    """How deep in brackets each comma is, and where the text after it starts."""
    depth, breaks = 0, []
    for token in _TOKEN.finditer(line):
        if (text := token[0]) == ", ":
            breaks.append((depth, token.end()))
        else:
            depth += _DEPTH.get(text, 0)
    return breaks
