"""Whether a function may change something that outlives its call, and so must not be threaded."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .outline import Declaration
from .sources import Sources

_LASTING_VARIABLE = re.compile(r"\b(?:static|thread_local)\b[^;=({]*")
# The C library's generators, and the ways in which a constant can lead to something that changes.
_HIDDEN_STATE = re.compile(
    r"\b(rand|random|[dlm]rand48|[mc]alloc)\s*\(|\b(mutable|new|const_cast)\b"
    r"|\b(make_)?(shared|unique)(_ptr)?\s*<"
)
# A declaration that has one of these before its value makes no variable that can change.
_UNCHANGING = frozenset(
    ["const", "constexpr", "using", "typedef", "concept", "enum", "static_assert"]
)
_TYPE_ALONE = re.compile(r"(?s)(template\s*<.*?>\s*)?(struct|class|union)\s+\w+(.*\})?\s*;")


def keeps_state(functions: Iterable[Declaration], sources: Sources) -> bool:
    """Follows each name that they use, in any namespace. A needless yes costs only speed."""
    meanings: dict[str, list[str | Declaration]] = {}
    declarations = list(sources.every_declaration())
    defined = {name for each in declarations if each.has_body for name in each.names}
    for declaration in declarations:
        for name in declaration.names:
            meanings.setdefault(name, []).append(declaration)
    for macro in sources.macros(sources.texts):
        meanings.setdefault(macro.name, []).append(f"{{{macro.body}")
    # An overloaded operator is used without being named.
    pending: list[str | Declaration] = [*functions, *meanings.pop("operator", ())]
    while pending:
        each = pending.pop()
        text = each if isinstance(each, str) else each.text
        is_variable = isinstance(each, Declaration) and _can_change(each, defined)
        inner = _LASTING_VARIABLE.findall(text.partition("{")[2])
        if is_variable or _HIDDEN_STATE.search(text) or not all(map(_is_constant, inner)):
            return True
        for word in re.findall(r"\b[A-Za-z_]\w*", text):
            pending += meanings.pop(word, ())
    return False


def _can_change(declaration: Declaration, defined: set[str]) -> bool:
    # `Engine engine(seed);` reads as a function that is never defined.
    if declaration.is_function:
        return declaration.names.isdisjoint(defined)
    head = re.split("[={]", declaration.text, maxsplit=1)[0]
    return not (_is_constant(head) or _TYPE_ALONE.fullmatch(declaration.text))


def _is_constant(head: str) -> bool:
    """What a constant pointer or reference leads to may still change."""
    return not (_UNCHANGING.isdisjoint(re.findall(r"\w+", head)) or re.search(r"[*&]", head))
