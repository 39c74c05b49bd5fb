"""The author's macros: what each says, and what a use of one becomes."""

from __future__ import annotations

import re
from dataclasses import dataclass

_DEFINITION = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)", re.DOTALL)
_LITERAL = r""""(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'"""
_COMMENT = re.compile(rf"({_LITERAL})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_BODY_PART = re.compile(rf"{_LITERAL}|\s*##\s*|(#\s*)?(\w+)")
_ARGUMENT_PART = re.compile(rf"{_LITERAL}|[(),]")


@dataclass(frozen=True, slots=True)
class Macro:
    """`parameters` is None for a macro that takes no brackets. `body` is one line."""

    name: str
    parameters: tuple[str, ...] | None
    body: str

    def expansion(self, source: str, start: int) -> tuple[str, int] | None:
        """The text of a use whose name ends at `start`, and where in `source` that use ends."""
        values: dict[str, str] = {}
        if self.parameters is not None:
            if not (call := _arguments(source, start)):
                return None
            arguments, start = call
            values = dict(zip(self.parameters, arguments, strict=False))
            values["__VA_ARGS__"] = ", ".join(arguments[len(self.parameters) - 1 :])

        def replaced(part: re.Match[str]) -> str:
            if part[2] not in values:
                return "" if part[0].strip() == "##" else part[0]
            value = values[part[2]]
            return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"' if part[1] else value

        return _BODY_PART.sub(replaced, self.body), start


def read_macro(directive: str) -> Macro | None:
    """The macro that a directive defines, if it is a `#define`."""
    if not (found := _DEFINITION.match(directive)):
        return None
    name, parameters, body = found.groups()
    names = None if parameters is None else tuple(re.findall(r"\w+|\.\.\.", parameters))
    return Macro(name, names, _on_one_line(body))


def _on_one_line(text: str) -> str:
    uncommented = _COMMENT.sub(lambda found: found[1] or " ", text.replace("\\\n", " "))
    return uncommented.replace("\n", " ").strip()


def _arguments(source: str, start: int) -> tuple[list[str], int] | None:
    if not (opening := re.compile(r"\s*\(").match(source, start)):
        return None
    arguments, start, depth = [], opening.end(), 1
    for part in _ARGUMENT_PART.finditer(source, start):
        depth += {"(": 1, ")": -1}.get(part[0], 0)
        if depth == 0 or (depth == 1 and part[0] == ","):
            arguments.append(_on_one_line(source[start : part.start()]))
            start = part.end()
        if depth == 0:
            return arguments, start
    return None
