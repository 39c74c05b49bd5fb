"""Finds where the author's C++ defines a function."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .outline import Declaration, Directive, outline

HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh")
_SUFFIXES = (*HEADER_SUFFIXES, ".cpp", ".cc", ".cxx", ".cu")


@dataclass(frozen=True, slots=True)
class Definition:
    """The overloads of one function, and all else in the file that has them."""

    path: Path
    overloads: tuple[Declaration, ...]
    outline: tuple[Directive | Declaration, ...]


class Sources:
    """The files under a project's csrc/, which are read only if something is looked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.texts_read: dict[Path, str] = {}

    def definitions(self, function: str) -> Iterator[Definition]:
        """One for each file and namespace that defines a function of this name."""
        for path, text in self._read().items():
            pieces = tuple(outline(text)) if function in text else ()
            found: dict[tuple[str, ...], list[Declaration]] = {}
            for each in pieces:
                if isinstance(each, Declaration) and each.is_definition and function in each.names:
                    found.setdefault(each.namespace, []).append(each)
            for overloads in found.values():
                yield Definition(path, tuple(overloads), pieces)

    def _read(self) -> dict[Path, str]:
        if not self.texts_read:
            for path in sorted(self.folder.rglob("[!.]*")):
                if path.suffix in _SUFFIXES and path.is_file():
                    self.texts_read[path] = path.read_text(encoding="utf-8-sig", errors="replace")
        return self.texts_read
