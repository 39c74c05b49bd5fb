"""Finds where the author's C++ defines a function, by its spelling alone."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

_HEADERS = (".h", ".hpp", ".cuh")
_COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


class Sources:
    """The files under a project's csrc/, which are read only if something is looked for."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    @cached_property
    def _headers(self) -> dict[Path, str]:
        paths = sorted(self._folder.rglob("*")) if self._folder else []
        return {path: _code(path) for path in paths if path.suffix in _HEADERS and path.is_file()}

    def header_defining(self, function: str) -> str | None:
        """What to `#include`. The detour through `..` keeps generated headers from hiding it."""
        definition = re.compile(rf"[\w>]\s+{function}\s*\([^;{{}}]*\)[\w\s<>:,-]*{{")
        found = [path for path, code in self._headers.items() if definition.search(code)]
        # A member or helper may have the same name; the scalar function is among the kernels.
        found.sort(key=lambda path: "kernels" not in self._headers[path])
        if not (found and self._folder):
            return None
        return f"../{found[0].relative_to(self._folder.parent).as_posix()}"


def _code(path: Path) -> str:
    return _COMMENT_OR_STRING.sub(" ", path.read_text(encoding="utf-8", errors="replace"))
