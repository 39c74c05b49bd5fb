"""Finds where the author's C++ defines a function."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .outline import Declaration, Directive, macros_in, outline

HEADER_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".cuh")
SUFFIXES = (*HEADER_SUFFIXES, ".cpp", ".cc", ".cxx", ".cu")
_INCLUDE = re.compile(r'^[ \t]*#\s*include\s*["<](.+?)[">]', re.MULTILINE)
_OPENMP = re.compile(r'(?:#\s*pragma\s+|_Pragma\s*\(\s*")omp\b|<omp\.h>')
_USING_NAMESPACE = re.compile(r"\busing\s+namespace\s+[\w:]*?(\w+)\s*;")


@dataclass(frozen=True, slots=True)
class Definition:
    """The overloads of one function, and all else in the file that has them."""

    path: Path
    overloads: tuple[Declaration, ...]
    outline: tuple[Directive | Declaration, ...]


class Sources:
    """The files under csrc/ and those `listed` for the build, read only if something is sought."""

    def __init__(self, folder: Path, listed: Iterable[Path] = ()) -> None:
        self._folder = folder.resolve()
        self._listed = [path.resolve() for path in listed]
        self._outlines: dict[Path, tuple[Directive | Declaration, ...]] = {}
        self.texts_read: dict[Path, str] = {}

    def definitions(self, function: str) -> Iterator[Definition]:
        """One for each file and namespace that defines a function of this name."""
        for path, text in self._read().items():
            pieces = self.outline(path) if function in text or "##" in text else ()
            found: dict[tuple[str, ...], list[Declaration]] = {}
            for each in pieces:
                if isinstance(each, Declaration) and each.is_definition and function in each.names:
                    found.setdefault(each.namespace, []).append(each)
            for overloads in found.values():
                yield Definition(path, tuple(overloads), pieces)

    def global_names(self, wanted: Collection[str]) -> set[str]:
        """Those of `wanted` that are declared globally, or in a namespace that a file is `using`.

        This does not count as reading the files, or every edit of a kernel would generate again.
        """
        files = Sources(self._folder, self._listed)
        texts = files._read()
        used = {name for text in texts.values() for name in _USING_NAMESPACE.findall(text)}
        mention = re.compile(rf"\b(?:{'|'.join(wanted)})\b")
        found: set[str] = set()
        for path, text in texts.items():
            for each in files.outline(path) if mention.search(text) else ():
                if isinstance(each, Declaration):
                    levels = [*({name} for name in each.namespace), each.names]
                    for outer, names in zip((None, *each.namespace), levels, strict=True):
                        found.update(names if outer is None or outer in used else ())
        return found.intersection(wanted)

    def use_openmp(self) -> bool:
        return any(map(_OPENMP.search, self._read().values()))

    def outline(self, path: Path) -> tuple[Directive | Declaration, ...]:
        if path not in self._outlines:
            texts = self._read()
            macros = (macro for each in self.headers_of(path) for macro in macros_in(texts[each]))
            self._outlines[path] = tuple(outline(texts[path], macros))
        return self._outlines[path]

    def headers_of(self, path: Path) -> list[Path]:
        """The author's headers that a file includes, directly or through others."""
        texts, found = self._read(), [path]
        for each in found:
            for name in _INCLUDE.findall(texts[each]):
                places = (Path(os.path.normpath(f / name)) for f in (each.parent, self._folder))
                header = next((place for place in places if place in texts), None)
                if header and header not in found:
                    found.append(header)
        return found[1:]

    def include_path(self, path: Path) -> str:
        """What to `#include`. The detour through `..` keeps generated headers from hiding it."""
        path = Path(os.path.normpath(path))
        if path.is_relative_to(self._folder):
            return f"../{path.relative_to(self._folder.parent).as_posix()}"
        return path.as_posix()

    def _read(self) -> dict[Path, str]:
        if not self.texts_read:
            for path in (*self._listed, *_files_under(self._folder, set())):
                if path.suffix in SUFFIXES and path.is_file():
                    self.texts_read[path] = path.read_text(encoding="utf-8-sig", errors="replace")
        return self.texts_read


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """In order, through links too, and each once however many paths lead to it."""
    for path in sorted(folder.glob("*")):
        if (real := Path(os.path.realpath(path))) in seen:
            continue
        seen.add(real)
        if path.is_dir():
            yield from _files_under(path, seen)
        elif not path.name.startswith("."):
            yield path
