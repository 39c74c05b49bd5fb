"""How the generated loops get at a scalar function: from its header, or else from a copy of it.

A source file cannot be included, since its kernels would then be defined twice, and the GPU cannot
call a function that is not marked for it. Copying the function answers both.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from ..schema.text.diagnostics import Diagnostics
from ..schema.text.source import Source, Span
from .duplication import Duplicate
from .outline import Declaration, Directive
from .reach import Unit, is_kernel
from .sources import HEADER_SUFFIXES, Definition, Sources
from .variables import variables_of

_MARK = "OPWRIGHT_HOST_DEVICE"
_MARKS = re.compile(rf"\b(?:{_MARK}|__host__|__device__|__forceinline__)\b *")
_INCLUDE_GUARD = re.compile(r"#\s*pragma once|#\s*ifndef (\w+).*\n#\s*define \1$", re.MULTILINE)
_LEFT_OUT = re.compile(r"#\s*(?:pragma once|include\s*<(?:cuda|cub/|thrust/))")


@dataclass(frozen=True, slots=True)
class Passage:
    """Declarations in one namespace, each with its line; or directives, which have neither."""

    namespace: tuple[str, ...] | None
    pieces: tuple[tuple[int | None, str], ...]


@dataclass(frozen=True, slots=True)
class Copy:
    """Part of the author's file `path`, to be repeated in a namespace of its own."""

    path: str
    namespace: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True, slots=True)
class ScalarSource:
    """The header that defines a scalar function: the author's, or one generated from `copy`."""

    header: str
    qualified_name: str
    template_size: int
    copy: Copy | None = None


def find_scalar_source(
    sources: Sources, package: str, namespace: str, name: str, entry: str
) -> ScalarSource | None:
    """`namespace` is where in the package the function belongs. `entry` tells copies apart.

    Raises `SchemaError` for a function that would behave differently in the loops.
    """
    expected = tuple(f"{package}::{namespace}".split("::"))
    found = [each for each in sources.definitions(name) if not all(map(is_kernel, each.overloads))]
    if not found:
        return None
    # A helper elsewhere may have the same name.
    definition = min(found, key=lambda each: each.overloads[0].namespace != expected)
    first = next(each for each in definition.overloads if not is_kernel(each))
    path = sources.include_path(definition.path)
    unit = Unit.of(definition.path, sources)
    reached = unit.reached_from([name])
    is_included = first.namespace == expected and _can_be_included(definition)
    _refuse_faults(
        Duplicate(name, reached, None if is_included else definition.path, unit, sources)
    )
    if is_included:
        return ScalarSource(path, f"{namespace}::{name}", first.template_size or 0)
    copy = Copy(
        path=path.removeprefix("../"),
        namespace=f"kernels::copy_for_{entry}",
        passages=tuple(_passages(definition, reached, package, sources)),
    )
    function = "::".join((copy.namespace, *_within(package, first.namespace), name))
    return ScalarSource(f"elementwise/{entry}.copy.h", function, first.template_size or 0, copy)


def _refuse_faults(duplicate: Duplicate) -> None:
    diagnostics = Diagnostics()
    for path, line, message, hint in duplicate.faults():
        text = duplicate.sources.texts_read[path]
        start = sum(len(each) + 1 for each in text.split("\n")[: line - 1])
        source = Source(os.path.relpath(path), text.encode())
        end = start + len(text[start:].partition("\n")[0].rstrip())
        diagnostics.error(Span(source, start, end).location, message, hint)
    diagnostics.raise_if_failed()


def _can_be_included(definition: Definition) -> bool:
    shareable = {"template", "inline", "constexpr", "static"}
    return (
        definition.path.suffix in HEADER_SUFFIXES
        and _guard_length(definition) > 0
        and all(_MARK in each.words and each.words & shareable for each in definition.overloads)
    )


def _guard_length(definition: Definition) -> int:
    """How many of a file's first directives keep it from being included twice."""
    guard = _INCLUDE_GUARD.match("\n".join(each.text for each in definition.outline[:2]))
    return len(guard[0].splitlines()) if guard else 0


def _within(package: str, namespace: tuple[str, ...]) -> tuple[str, ...]:
    for outer in (*package.split("::"), "kernels"):
        namespace = namespace[1:] if namespace[:1] == (outer,) else namespace
    return namespace


def _passages(
    definition: Definition, needed: set[Declaration], package: str, sources: Sources
) -> Iterator[Passage]:
    pieces = [each for each in definition.outline if isinstance(each, Directive) or each in needed]
    if _guard_length(definition) == 2:  # Each operator that uses the header has its own copy.
        pieces[:2] = [Directive("#if 1")]
    lines = [each.text for each in pieces if isinstance(each, Directive)]
    macros = [found[1] for line in lines if (found := re.match(r"#\s*define\s+(\w+)", line))]
    pieces += [Directive(f"#undef {macro}") for macro in dict.fromkeys(macros)]

    def place(piece: Directive | Declaration) -> tuple[str, ...] | None:
        return _within(package, piece.namespace) if isinstance(piece, Declaration) else None

    for namespace, group in groupby(pieces, place):
        texts = (_copied(each, definition.path, sources) for each in group)
        yield Passage(namespace, tuple(each for each in texts if each))


def _copied(
    piece: Directive | Declaration, path: Path, sources: Sources
) -> tuple[int | None, str] | None:
    """A declaration with its line, and marked if it is a function; a directive that works here."""
    if isinstance(piece, Declaration):
        before, after = piece.text[: piece.name_at or 0], piece.text[piece.name_at or 0 :]
        is_free_function = before and not before.rstrip().endswith("::") and not variables_of(piece)
        return (
            piece.line,
            f"{_MARKS.sub('', before)}{_MARK} {after}" if is_free_function else piece.text,
        )
    quoted = re.match(r'#\s*include\s*"(.+?)"', piece.text)
    if quoted and (beside := path.parent / quoted[1]).is_file():
        return None, f'#include "{sources.include_path(beside)}"'
    return None if _LEFT_OUT.match(piece.text) else (None, piece.text)
