"""Follows names from a function to all that it uses, through macros and the author's headers."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from .macros import Macro
from .outline import Declaration, macros_in, tokens_of
from .sources import Sources


def is_kernel(declaration: Declaration) -> bool:
    return declaration.name_at is not None and "Tensor" in declaration.words


@dataclass(frozen=True, slots=True)
class Unit:
    """What the compiler sees of the author's code in one file: that file, and its headers."""

    declarations: dict[Declaration, Path]
    macros: dict[str, list[Macro]]

    @classmethod
    def of(cls, path: Path, sources: Sources) -> Unit:
        unit = cls({}, {})
        for file in (*sources.headers_of(path), path):
            pieces = sources.outline(file)
            unit.declarations.update((p, file) for p in pieces if isinstance(p, Declaration))
            for macro in macros_in(sources.texts_read[file]):
                unit.macros.setdefault(macro.name, []).append(macro)
        return unit

    def macros_behind(self, words: Iterable[str]) -> list[Macro]:
        """Every definition of the macros among these words, and of those that they use."""
        names = [word for word in words if word in self.macros]
        for name in names:
            used = {word for macro in self.macros[name] for word in tokens_of(macro.body)}
            names += sorted(used & self.macros.keys() - {*names})
        return [macro for name in names for macro in self.macros[name]]

    def names_used(self, declaration: Declaration) -> set[str]:
        """Its words, its macros' words, and the declared names that `##` may make of them."""
        macros = self.macros_behind(declaration.words)
        words = {*declaration.words, *(word for each in macros for word in tokens_of(each.body))}
        if any("##" in each.body for each in macros):
            declared = {name for each in self.declarations for name in each.names}
            words |= {name for name in declared if _is_made_of(name, words)}
        return words

    def reached_from(self, names: Iterable[str]) -> set[Declaration]:
        """The declarations of these names, and those that they name, directly or through others."""
        reached: set[Declaration] = set()
        words = set(names)
        while new := {
            d for d in self.declarations.keys() - reached if _is_named(d, words, reached)
        }:
            reached |= new
            words.update(*map(self.names_used, new))
        return reached


def _is_named(declaration: Declaration, words: set[str], reached: set[Declaration]) -> bool:
    """Nothing names an operator, so it comes along with the types that it is for."""
    if declaration.names == {"operator"}:
        return any(each.names & declaration.words for each in reached if each.name_at is None)
    if declaration.text.startswith("using namespace"):
        return True
    return bool(declaration.names & words) and not is_kernel(declaration)


def _is_made_of(name: str, parts: Collection[str]) -> bool:
    ends = {0}
    for end in range(1, len(name) + 1):
        if any(name[start:end] in parts for start in ends):
            ends.add(end)
    return len(name) in ends
