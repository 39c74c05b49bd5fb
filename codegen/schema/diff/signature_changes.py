"""Compares two signatures: does every call of the old one still mean the same?"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..model.signature import (
    Argument,
    ListType,
    Signature,
    Type,
    plain_spelling,
    python_name,
    without_optional,
)


class Change(NamedTuple):
    breaks: bool
    description: str


def added_and_removed(what: str, old: Collection[str], new: Collection[str]) -> Iterator[Change]:
    yield from (Change(True, f"{what} '{each}' removed") for each in old if each not in new)
    yield from (Change(False, f"{what} '{each}' added") for each in new if each not in old)


def signature_changes(old: Signature, new: Signature, renames: dict[str, str]) -> Iterator[Change]:
    """`renames` gives the argument that each of the new deprecated keywords stands for."""
    successors = _successors(old, new, renames)
    for position, before in enumerate(old.arguments):
        if not (after := successors.get(before.name)):
            yield Change(True, f"argument '{before.name}' removed")
            continue
        if before.name != after.name:
            kept = after.name == renames.get(before.name) or python_name(after.name) == before.name
            note = "" if kept else ", with no 'deprecated_kwargs' for the old name"
            yield Change(not kept, f"argument '{before.name}' renamed to '{after.name}'{note}")
        changes = (
            *_position_changes(before, after, position, new.arguments.index(after)),
            *_type_changes(before, after),
            *_default_changes(before, after),
        )
        yield from (Change(breaks, f"argument '{before.name}' {what}") for breaks, what in changes)
    for argument in new.arguments:
        if argument not in successors.values():
            required = argument.default is None
            kind = "required" if required else "optional"
            yield Change(required, f"{kind} argument '{argument.name}' added")
    if (sizes := _varargs(old)) and sizes.name in successors and not _varargs(new):
        yield Change(True, f"argument '{sizes.name}' can no longer be passed as separate integers")
    yield from _return_changes(old, new, successors)


def _successors(old: Signature, new: Signature, renames: dict[str, str]) -> dict[str, Argument]:
    """What each old argument became: the one of its name, or else a new one in its place."""
    by_name = {python_name(argument.name): argument for argument in new.arguments}
    successors = {}
    for argument in old.arguments:
        if found := by_name.pop(python_name(renames.get(argument.name, argument.name)), None):
            successors[argument.name] = found
    for before, after in zip(old.arguments, new.arguments, strict=False):
        same_type = plain_spelling(before.type) == plain_spelling(after.type)
        if before.name not in successors and python_name(after.name) in by_name and same_type:
            successors[before.name] = after
    return successors


def _position_changes(before: Argument, after: Argument, was: int, now: int) -> Iterator[Change]:
    if before.keyword_only != after.keyword_only:
        what = "is now keyword-only" if after.keyword_only else "can now be passed by position"
        yield Change(after.keyword_only, what)
    elif not before.keyword_only and was != now:
        yield Change(True, f"moved from position {was + 1} to {now + 1}")


def _type_changes(before: Argument, after: Argument) -> Iterator[Change]:
    old, new = plain_spelling(before.type), plain_spelling(after.type)
    old_size, new_size = _size(before.type), _size(after.type)
    if (old, old_size) != (new, new_size):
        widened = new in (old, f"{old}?", old.replace("[]", "?[]", 1))
        breaks = not widened or old_size not in (None, new_size)
        yield Change(breaks, f"changed type from '{before.type}' to '{after.type}'")
    if before.is_mutable != after.is_mutable:
        yield Change(True, "is now mutable" if after.is_mutable else "is no longer mutable")


def _default_changes(before: Argument, after: Argument) -> Iterator[Change]:
    old, new = before.default, after.default
    if old and not new:
        yield Change(True, f"lost its default {old.text}")
    elif new and not old:
        yield Change(False, f"gained the default {new.text}")
    elif old and new and repr(old.value) != repr(new.value):
        # By repr, since a Scalar tells 1 from 1.0 and True.
        yield Change(True, f"changed its default from {old.text} to {new.text}")


def _return_changes(
    old: Signature, new: Signature, successors: dict[str, Argument]
) -> Iterator[Change]:
    def spelt(signature: Signature) -> str:
        return f"({', '.join(str(each.type) for each in signature.returns)})"

    if old.return_types != new.return_types:
        yield Change(True, f"return changed from {spelt(old)} to {spelt(new)}")
        return
    for number, (before, after) in enumerate(zip(old.returns, new.returns, strict=True), 1):
        aliased = [a.name for a in old.arguments if a.alias_sets & before.alias_sets]
        now_aliased = {a for a in new.arguments if a.alias_sets & after.alias_sets}
        if {successors[name] for name in aliased if name in successors} != now_aliased:
            yield Change(True, f"return {number} changed which argument it aliases")
        # Only a tuple has fields that a caller can name.
        if before.name != after.name and len(old.returns) > 1:
            name = f"named '{after.name}'" if after.name else "unnamed"
            yield Change(bool(before.name), f"return '{before.name or number}' is now {name}")


def _size(type_: Type) -> int | None:
    inner = without_optional(type_)
    return inner.size if isinstance(inner, ListType) else None


def _varargs(signature: Signature) -> Argument | None:
    """The `int[]` that a call may spread out, as in `zeros(2, 3)`."""
    positional = [a for a in signature.arguments if not a.keyword_only and a.name != "self"]
    is_spread = len(positional) == 1 and plain_spelling(positional[0].type).rstrip("?") == "int[]"
    return positional[0] if is_spread else None
