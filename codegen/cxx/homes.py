"""Finds the translation unit in which each kernel and scalar function is defined: its home.

A compiler can inline a function, and so compile it for another instruction set, only there. The
build therefore compiles a generated unit in place of that file, which includes it whole and then
adds the code that calls the function. What the author's code means is the compiler's to say.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

from ..errors import InputError, fault
from .outline import Declaration
from .sources import Sources
from .state import keeps_state

_DEVICE_MARKS = frozenset(["OPWRIGHT_HOST_DEVICE", "__device__", "constexpr"])
_ON_THE_GPU = r"__constant__|__global__|__device__[^(;#]*[=;]"
# Libraries' macros are spelt so, which the author may define in case they are missing.
_CONVENTIONAL_MACRO = re.compile(r"_\w*|[A-Z0-9]+_[A-Z0-9_]+")


@dataclass(frozen=True, slots=True)
class Home:
    """`macros` are the author's that could replace a name in the code that follows theirs.

    `cuda_headers` define something in a GPU's memory, of which the host must know too.
    """

    unit: str
    include: str
    is_header: bool
    macros: tuple[str, ...]
    cuda_headers: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ScalarFunction:
    """`scopes` are the namespaces around it, with "" for an anonymous one.

    One that `keeps_state` might give other values on other threads.
    """

    home: Home
    scopes: tuple[str, ...]
    template_size: int
    has_plain_overloads: bool
    runs_on_device: bool
    keeps_state: bool


def unit_of(path: Path, sources: Sources) -> str:
    """The generated file that includes this one. It keeps the name, by which editors find flags."""
    if path.is_relative_to(sources.folder):
        name = path.relative_to(sources.folder).as_posix()
    else:
        name = f"{crc32(os.fsencode(path.parent)):08x}/{path.name}"
    return f"units/sources/{name.removesuffix('.cpp')}.cpp"


def find_kernel(sources: Sources, package: str, namespace: str, name: str) -> Home | None:
    """A wrong answer costs only speed, since the unit then calls a kernel of another file."""
    expected = tuple(f"{package}::{namespace}".split("::"))
    for path, each in sources.declarations(name):
        if each.has_body and _is_within(each, expected) and "" not in each.scopes:
            for root in sources.compiled:
                if path in sources.roots[root]:
                    return _home(root, sources)
    return None


def find_scalar_function(
    sources: Sources, package: str, namespace: str, name: str
) -> ScalarFunction | None:
    """It may be in any namespace, but a helper elsewhere does not displace one in `namespace`."""
    expected = tuple(f"{package}::{namespace}".split("::"))
    found = [(path, each) for path, each in sources.declarations(name) if _is_callable(each, name)]
    definitions = [(path, each) for path, each in found if each.has_body or not each.is_function]
    if not definitions:
        return None
    seen = {path for files in sources.roots.values() for path in files}

    def rank(one: tuple[Path, Declaration]) -> tuple[int, bool, bool]:
        return _distance(one[1], expected), one[0] not in seen, _is_private(one[1])

    place, first = best = min(definitions, key=rank)
    if place not in seen:
        problem = f"the CPU's loops cannot call '{name}' in this kind of file; move it to a header"
        raise _fault_at(place, first, problem)

    overloads = [(path, each) for path, each in found if each.namespace == first.namespace]

    def seen_from(root: Path) -> list[Declaration]:
        return [each for path, each in overloads if path in sources.roots[root]]

    homes = (root for root, files in sources.roots.items() if place in files)
    root = max(homes, key=lambda each: len(seen_from(each)))
    visible = seen_from(root)
    shared = [one for one in overloads if one in definitions and _is_shared(*one, sources)]
    if len(shared) > len(visible):
        problem = f"this overload of '{name}' is not visible in {root.name}; declare it in a header"
        raise _fault_at(*next(one for one in shared if one[1] not in visible), problem)
    for path, each in (one for one in definitions if rank(one) == rank(best)):
        is_beside = each.namespace == first.namespace or _is_within(each, expected)
        is_reached = path in sources.roots[root] or (best in shared and (path, each) in shared)
        if each.is_function and not (is_beside and is_reached):
            problem = (
                f"'{name}' could mean this or the function at {os.path.relpath(place)}:"
                f"{first.line}; leave only the one that is meant in {'::'.join(expected)}"
            )
            raise _fault_at(path, each, problem)
    return ScalarFunction(
        home=_home(root, sources),
        scopes=expected if _is_within(first, expected) and "" not in first.scopes else first.scopes,
        template_size=max(each.template_size or 0 for each in visible),
        has_plain_overloads=any(each.template_size is None for each in visible),
        runs_on_device=_is_marked(visible, root, sources),
        keeps_state=keeps_state(visible, sources),
    )


def _is_callable(declaration: Declaration, name: str) -> bool:
    """A function that is no kernel; or an object or a `using`, and not a mention in one's value."""
    if declaration.is_function:
        return "Tensor" not in declaration.head_words
    return bool(re.match(rf"(?!struct|class|enum)[^={{]*\b{name}\s*[={{;]", declaration.text))


def _distance(declaration: Declaration, namespace: tuple[str, ...]) -> int:
    """How far out from `namespace` a call would find it. Any other namespace comes last."""
    if _is_within(declaration, namespace):
        return 0
    depth = len(declaration.namespace)
    return (
        len(namespace) - depth if declaration.namespace == namespace[:depth] else len(namespace) + 1
    )


def _is_within(declaration: Declaration, namespace: tuple[str, ...]) -> bool:
    """After `using namespace mylib`, a definition may leave that part out."""
    return declaration.namespace == namespace[-len(declaration.namespace) :]


def _is_shared(path: Path, declaration: Declaration, sources: Sources) -> bool:
    """Whether it is part of the program, and is not some file's private helper."""
    is_compiled = any(path in sources.roots[root] for root in sources.compiled)
    return is_compiled and not _is_private(declaration)


def _is_private(declaration: Declaration) -> bool:
    return "static" in declaration.head_words or "" in declaration.scopes


def _is_marked(overloads: list[Declaration], root: Path, sources: Sources) -> bool:
    marks, macros = set(_DEVICE_MARKS), sources.macros(sources.roots[root])
    while more := {each.name for each in macros if marks & {*each.body.split()}} - marks:
        marks |= more
    return any(marks & each.head_words for each in overloads if each.is_function)


def _home(root: Path, sources: Sources) -> Home:
    seen = sources.roots[root]
    names = {each.name for each in sources.macros(seen)}
    headers = [path for path in seen if path not in sources.compiled]
    return Home(
        unit=unit_of(root, sources),
        include=_include_name(root, sources),
        is_header=root in headers,
        macros=tuple(sorted(name for name in names if not _CONVENTIONAL_MACRO.fullmatch(name))),
        cuda_headers=tuple(
            _include_name(path, sources) for path in headers if sources.mention(_ON_THE_GPU, [path])
        ),
    )


def _include_name(path: Path, sources: Sources) -> str:
    if path.parent == sources.folder:
        return path.name
    if path.is_relative_to(sources.folder):
        # The detour keeps a generated folder of the same name from hiding the file.
        return f"../{path.relative_to(sources.folder.parent).as_posix()}"
    return path.as_posix()


def _fault_at(path: Path, declaration: Declaration, problem: str) -> InputError:
    return fault(problem, f"{os.path.relpath(path)}:{declaration.line}")
