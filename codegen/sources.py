"""Finds where the author's C++ defines a function, by its spelling alone."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

_HEADERS = (".h", ".hpp", ".cuh")
_SOURCES = (*_HEADERS, ".cpp", ".cc", ".cxx", ".cu")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


class Sources:
    """The files under a project's csrc/, which are read only if something is looked for."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @property
    def headers(self) -> list[Path]:
        return self._find(_HEADERS)

    def header_defining(self, function: str) -> str | None:
        """What to `#include`. The detour through `..` keeps generated headers from hiding it."""
        found = [path for path in self._defining(r"[\w>]\s+", function) if path.suffix in _HEADERS]
        # A member or helper may have the same name; the scalar function is among the kernels.
        found.sort(key=lambda path: "kernels" not in self._code[path])
        return f"../{found[0].relative_to(self._folder.parent).as_posix()}" if found else None

    def defining_template(self, function: str) -> list[Path]:
        return self._defining(r"\btemplate\s*<[^;{}]*\b", function)

    def _defining(self, before: str, function: str) -> list[Path]:
        definition = re.compile(rf"{before}{function}\s*\([^;{{}}]*\)[\w\s<>:,-]*{{")
        return [path for path, code in self._code.items() if definition.search(code)]

    @cached_property
    def _code(self) -> dict[Path, str]:
        return {
            path: _COMMENT_OR_STRING.sub(" ", path.read_text(encoding="utf-8", errors="replace"))
            for path in self._find(_SOURCES)
        }

    def _find(self, suffixes: tuple[str, ...]) -> list[Path]:
        paths = sorted(self._folder.rglob("*"))
        return [path for path in paths if path.suffix in suffixes and path.is_file()]
