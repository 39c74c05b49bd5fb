"""Refuses a scalar function whose loops would not see what the rest of the program sees.

The loops are a translation unit of their own. Whatever is copied into it, and whatever a header
declares `static`, then exists twice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from .outline import Declaration, tokens_of
from .reach import Unit, is_kernel
from .sources import Sources
from .variables import Variable, is_written, statics_in, variables_of

_SHARE_IT = "make it const, pass it as an argument, or declare it `inline` in a header"
_SHARE_STATIC = "pass it as an argument, or keep it in an `inline` function in a header"
# What can give another value each time that a constant is initialised.
_UNREPEATABLE = """
    rand random drand48 lrand48 random_device getentropy getrandom time clock clock_gettime
    gettimeofday now getenv new malloc calloc make_shared make_unique
"""


class Fault(NamedTuple):
    path: Path
    line: int
    message: str
    hint: str


@dataclass(frozen=True, slots=True)
class Duplicate:
    """`reached` is what `function` uses, of which those in the file `copied` are copied."""

    function: str
    reached: set[Declaration]
    copied: Path | None
    unit: Unit
    sources: Sources

    def faults(self) -> Iterator[Fault]:
        for declaration, path in self.unit.declarations.items():
            if declaration not in self.reached:
                continue
            if path == self.copied or _is_local(declaration):
                for message, hint in self._faults_of(declaration, path):
                    yield Fault(path, declaration.line, f"'{self.function}' {message}", hint)

    def _faults_of(self, declaration: Declaration, path: Path) -> Iterator[tuple[str, str]]:
        variables = variables_of(declaration)
        if declaration.name_at is not None and not variables and path == self.copied:
            yield from self._function_faults(declaration)
        for variable in variables:
            if "extern" in variable.head and "=" not in variable.rest:
                yield (
                    f"uses '{variable.name}', which is defined elsewhere",
                    "declare it in a header",
                )
            else:
                yield from self._variable_faults(variable, declaration, _SHARE_IT)
        is_function = declaration.name_at is not None
        texts = [declaration.text[declaration.name_at or 0 :]]
        texts += [f"{{{each.body};}}" for each in self.unit.macros_behind(declaration.words)]
        for words in map(tokens_of, texts):
            for variable in statics_in(words, is_function):
                yield from self._variable_faults(variable, declaration, _SHARE_STATIC)

    def _function_faults(self, function: Declaration) -> Iterator[tuple[str, str]]:
        (name,) = function.names
        namesakes = {
            each: path
            for each, path in self.unit.declarations.items()
            if each.names == function.names and each.is_definition and not is_kernel(each)
        }
        if not namesakes and not {"const", "constexpr", "delete"} & function.words:
            yield f"calls '{name}', which is defined in another file", "declare it in a header"
        for each, path in namesakes.items():
            if path != self.copied and each.namespace == function.namespace and name != "operator":
                message = f"uses '{name}', whose copy would hide its overload in {path.name}"
                yield message, "keep the overloads in one file"

    def _variable_faults(
        self, variable: Variable, owner: Declaration, hint: str
    ) -> Iterator[tuple[str, str]]:
        name = variable.name
        macros = self.unit.macros_behind(variable.head)
        head = (*variable.head, *(word for each in macros for word in tokens_of(each.body)))
        if "constexpr" in head:
            return
        callees = self.unit.reached_from(variable.rest)
        used = {*variable.rest}.union(*(each.words for each in callees if each is not owner))
        calls = "\n".join([" ".join(variable.rest), *(d.text for d in callees if d is not owner)])
        varying = [w for w in _UNREPEATABLE.split() if w in used and _is_called(w, calls)]
        if varying:
            message = f"uses '{name}', whose copy would get its own value from `{varying[0]}`"
            yield message, hint.removeprefix("make it const, ")
        elif not variable._replace(head=head).is_constant and self._can_change(name, owner):
            yield f"uses '{name}', which can change, and its loops would read their own copy", hint

    def _can_change(self, name: str, owner: Declaration) -> bool:
        """It cannot if what the function uses only reads it, and nothing else can get at it."""
        uses = {each: self.unit.names_used(each) for each in self.unit.declarations}
        ways = set(owner.names)
        while more := {n for d in self.reached if uses[d] & ways for n in d.names} - ways:
            ways |= more
        ways = (ways - {self.function, "operator"}) | {name} if owner.name_at is None else ways
        texts = [each.text for each in self.reached]
        texts += [
            macro.body for each in self.reached for macro in self.unit.macros_behind(uses[each])
        ]
        if any(is_written(name, tokens_of(text)) for text in texts):
            return True
        ways.discard(self.function)
        if any(words & ways for each, words in uses.items() if each not in self.reached):
            return True
        own = {*self.unit.declarations.values()}
        is_private = _is_local(owner) and self.unit.declarations[owner] == self.copied
        others = (text for path, text in self.sources.texts_read.items() if path not in own)
        return not is_private and any(ways.intersection(tokens_of(text)) for text in others)


def _is_local(declaration: Declaration) -> bool:
    """Whether each translation unit that sees it has its own."""
    before = set(tokens_of(re.split(r"[{=]", declaration.text, maxsplit=1)[0]))
    if declaration.in_anonymous_namespace or "static" in before:
        return True
    is_constant = any(each.is_constant for each in variables_of(declaration))
    return is_constant and not {"inline", "extern"} & before


def _is_called(word: str, text: str) -> bool:
    return word in ("new", "random_device") or bool(re.search(rf"\b{word}\s*[(<]", text))
