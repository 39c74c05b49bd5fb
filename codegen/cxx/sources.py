"""The author's C++ files: what each includes, and where a function is defined."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from .macros import Macro
from .outline import INCLUDE, Declaration, macros_in, outline

_COMPILED = (".cpp", ".cc", ".cxx")
SUFFIXES = (*_COMPILED, ".cu", ".h", ".hh", ".hpp", ".hxx", ".cuh")
_INCLUDE = re.compile(r'^[ \t]*#\s*include\s*["<](.+?)[">]', re.MULTILINE)
_USING_NAMESPACE = re.compile(r"\busing\s+namespace\s+[\w:]*?(\w+)\s*;")


class Sources:
    """The files under csrc/, those `listed` for the build, and those that they include."""

    def __init__(self, folder: Path, listed: Iterable[Path] = ()) -> None:
        self.folder = folder.resolve()
        self._listed = [Path(os.path.abspath(path)) for path in listed]  # noqa: PTH100
        self._includes: dict[Path, list[Path]] = {}
        self._outlines: dict[Path, tuple[Declaration, ...]] = {}

    @cached_property
    def texts(self) -> dict[Path, str]:
        texts: dict[Path, str] = {}
        first_paths: dict[Path, Path] = {}

        def once(path: Path) -> Path:
            """Links may lead to a file by several paths."""
            return first_paths.setdefault(path.resolve(), path)

        found = (*self._listed, *_files_under(self.folder, set()))
        pending = [once(path) for path in found if path.suffix in SUFFIXES and path.is_file()]
        for path in pending:
            if path not in texts:
                texts[path] = path.read_text(encoding="utf-8-sig", errors="replace")
                self._includes[path] = [*map(once, self._find_includes(path, texts[path]))]
                pending += self._includes[path]
        return texts

    @cached_property
    def compiled(self) -> list[Path]:
        """The sources that the build compiles once, with the C++ compiler."""
        built = {*self._listed} or {*_files_under(self.folder, set())}
        return [
            path
            for path in self.texts
            if path in built and path.suffix in _COMPILED and not _is_compiled_specially(path)
        ]

    @cached_property
    def roots(self) -> dict[Path, list[Path]]:
        """The `compiled` sources and then the C++ files that none includes, with what each sees."""
        files = [path for path in self.texts if not _is_compiled_specially(path)]
        included = {header for path in files for header in self._includes[path]}
        unused = [path for path in files if path not in included]
        return {path: self.seen_by(path) for path in (*self.compiled, *unused)}

    def seen_by(self, path: Path) -> list[Path]:
        """The file, and the author's files that it includes, directly or through others."""
        found = [path] if path in self.texts else []
        for each in found:
            found += [header for header in self._includes[each] if header not in found]
        return found

    def outside_includes(self, paths: Iterable[Path]) -> set[str]:
        """The names that these files include, and that are not the author's files."""
        named = ((name, path) for path in paths for name in _INCLUDE.findall(self.texts[path]))
        return {name for name, path in named if not self._find(name, path)}

    def mention(self, pattern: str, paths: Iterable[Path] | None = None) -> bool:
        """Whether any of these files, or any file at all, has a match."""
        return any(re.search(pattern, self.texts[path]) for path in paths or self.texts)

    def declarations(self, name: str) -> Iterator[tuple[Path, Declaration]]:
        """Whatever declares this name outside a function or class, with its file."""
        for path, text in self.texts.items():
            if name in text or self.mention("##", self.seen_by(path)):
                for each in self._outline(path):
                    if name in each.names:
                        yield path, replace(each, scopes=self._scopes_around(path) + each.scopes)

    def every_declaration(self) -> Iterator[Declaration]:
        return (each for path in self.texts for each in self._outline(path))

    def macros(self, paths: Iterable[Path]) -> list[Macro]:
        return [macro for path in paths for macro in macros_in(self.texts[path])]

    def global_names(self, wanted: Collection[str]) -> set[str]:
        """Those of `wanted` that are declared globally, or in a namespace that is used."""
        used = {name for text in self.texts.values() for name in _USING_NAMESPACE.findall(text)}
        mention = re.compile(rf"\b(?:{'|'.join(wanted)})\b")
        found: set[str] = set()
        for path, text in self.texts.items():
            for each in self._outline(path) if mention.search(text) else ():
                levels = [*({name} for name in each.namespace), each.names]
                for outer, names in zip((None, *each.namespace), levels, strict=True):
                    found.update(names if outer is None or outer in used else ())
        return found.intersection(wanted)

    def _scopes_around(self, header: Path) -> tuple[str, ...]:
        """The namespaces inside which some file includes this one."""
        for path, includes in self._includes.items():
            for each in self._outline(path) if header in includes else ():
                if INCLUDE in each.names and header in self._find_includes(path, each.text):
                    return each.scopes
        return ()

    def _outline(self, path: Path) -> tuple[Declaration, ...]:
        if path not in self._outlines:
            included = self.macros(self.seen_by(path)[1:])
            self._outlines[path] = tuple(outline(self.texts[path], included))
        return self._outlines[path]

    def _find_includes(self, path: Path, text: str) -> Iterator[Path]:
        return filter(None, (self._find(name, path) for name in _INCLUDE.findall(text)))

    def _find(self, name: str, includer: Path) -> Path | None:
        places = (Path(os.path.normpath(at / name)) for at in (includer.parent, self.folder))
        return next(filter(os.path.isfile, places), None)


def _is_compiled_specially(path: Path) -> bool:
    return path.name.endswith((".cu", ".isa.cpp"))


def _files_under(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """All but hidden ones, in order, through links too, and each once by however many paths."""
    for path in sorted(folder.glob("[!.]*")):
        if (real := Path(os.path.realpath(path))) in seen:
            continue
        seen.add(real)
        if path.is_dir():
            yield from _files_under(path, seen)
        else:
            yield path
