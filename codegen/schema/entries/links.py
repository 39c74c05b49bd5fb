"""Checks what involves several entries: names, delegation and gradients."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from ..model.operator import Operator
from ..model.signature import Signature, plain_spelling
from ..signatures.parser import has_known_types
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.limits import MAX_OVERLOADS
from .entry import Entry


def link(entries: list[Entry], unread: Collection[str], diagnostics: Diagnostics) -> list[Operator]:
    """The valid operators. `unread` names those whose signature failed: using one is no fault."""
    by_name = _index(entries, diagnostics)
    overloads: dict[str, list[Entry]] = defaultdict(list)
    for entry in by_name.values():
        overloads[entry.operator.name].append(entry)
    crowded = {name for name, each in overloads.items() if _is_crowded(each, diagnostics)}
    by_name = {name: each for name, each in by_name.items() if each.operator.name not in crowded}
    unread = {*unread, *crowded}
    structured = {name for name, each in by_name.items() if each.operator.structured}
    declared = {name: entry.operator.signature for name, entry in by_name.items()}
    operators = []
    for entry in by_name.values():
        operator, is_valid = entry.operator, entry.is_valid
        variants = operator.autogen and _new_variants(operator, declared, diagnostics)
        if len(variants) < len(operator.autogen):
            operator = replace(operator, autogen=variants)
        if operator.structured_delegate:
            is_valid &= _check_delegate(entry, by_name, structured, unread, diagnostics)
        has_formulas = "backward" in entry.keys or "tangents" in entry.keys
        if has_formulas and has_known_types(operator.signature):
            from ..formulas.derivatives import DerivativeReader

            reader = DerivativeReader(entry, overloads, unread, diagnostics)
            operator = replace(operator, backward=reader.backward(), tangents=reader.tangents())
        if is_valid:
            operators.append(operator)
    return operators


def _index(entries: list[Entry], diagnostics: Diagnostics) -> dict[str, Entry]:
    """The entries by full name, without those that repeat one."""
    by_name: dict[str, Entry] = {}
    for written in entries:
        first = by_name.get(written.operator.full_name)
        entry = _set_apart(written, first.operator.signature, diagnostics) if first else written
        first = by_name.setdefault(entry.operator.full_name, entry)
        if first is not entry:
            _report_duplicate(entry.operator.signature, first.operator.signature, diagnostics)
    return by_name


def _is_crowded(overloads: list[Entry], diagnostics: Diagnostics) -> bool:
    """Every pair of one name's argument lists is compared, to fix the order of trying them."""
    count = 0
    for operator in (each.operator for each in overloads):
        count += 1 + len(operator.deprecated_signatures)
        if count > MAX_OVERLOADS:
            message = f"'{operator.name}' has more than the limit of {MAX_OVERLOADS} overloads"
            diagnostics.error(operator.location, message, "deprecated signatures count too")
            return True
    return False


def _set_apart(entry: Entry, first: Signature, diagnostics: Diagnostics) -> Entry:
    """A package has one namespace, so the same name from another becomes a further overload."""
    written = entry.operator.signature
    if written.namespace == first.namespace:
        return entry
    overload = f"{written.overload}_{written.namespace or 'local'}".lstrip("_")
    signature = replace(written, overload=overload)
    message = f"'{written.full_name}' is also declared in another namespace, at {first.location}"
    diagnostics.warning(written.location, message, f"this is taken as '{signature.full_name}'")
    return entry._replace(
        operator=replace(entry.operator, signature=signature, declared_as=written)
    )


def _new_variants(
    operator: Operator, declared: dict[str, Signature], diagnostics: Diagnostics
) -> tuple[Signature, ...]:
    """An operator and its in-place form may ask for the same `out` variant; the first has it."""
    variants = []
    for variant in operator.autogen:
        first = declared.setdefault(variant.full_name, variant)
        if first is variant:
            variants.append(variant)
        elif first != variant:
            _report_duplicate(variant, first, diagnostics)
    return tuple(variants)


def _report_duplicate(signature: Signature, first: Signature, diagnostics: Diagnostics) -> None:
    hint = f"also declared at {first.location}; give one a new overload name"
    diagnostics.error(signature.location, f"duplicate overload '{signature.full_name}'", hint)


def _check_delegate(
    entry: Entry,
    by_name: dict[str, Entry],
    structured: Collection[str],
    unread: Collection[str],
    diagnostics: Diagnostics,
) -> bool:
    operator, location = entry.operator, entry.keys["structured_delegate"][1].location
    name = operator.structured_delegate or ""
    target = by_name.get(name)
    if not target.is_valid if target else name.partition(".")[0] in unread:
        return False
    with diagnostics:
        if target is None:
            raise ReadError(location, f"unknown operator '{name}'", did_you_mean(name, structured))
        if not target.operator.structured:
            raise ReadError(location, f"'{name}' is not structured", "give it 'structured: True'")
        if entry.is_valid:
            _check_delegation(operator.signature, target.operator.signature)
        return True
    return False


def _check_delegation(signature: Signature, target: Signature) -> None:
    outputs = target.out_arguments
    names = {each.name for each in outputs}
    inputs = [plain_spelling(each.type) for each in target.arguments if each.name not in names]
    if [plain_spelling(each.type) for each in signature.arguments] != inputs:
        message = f"'{signature.full_name}' must take the inputs of '{target.full_name}'"
        raise ReadError(signature.location, message, f"expected ({', '.join(inputs)})")
    results = [plain_spelling(each.type) for each in outputs]
    if signature.return_types != results:
        message = f"'{signature.full_name}' must return the outputs of '{target.full_name}'"
        raise ReadError(signature.location, message, f"expected ({', '.join(results)})")
