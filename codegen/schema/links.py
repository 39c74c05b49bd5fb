"""Checks what involves several entries: names, delegation, gradients and rival overloads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace

from .diagnostics import Diagnostics, ReadError, did_you_mean
from .entry import Entry
from .model import Operator
from .signature import Argument, Kind, ListType, Signature, plain_spelling, without_optional
from .signature_parser import has_known_types


def link(entries: list[Entry], unread: Collection[str], diagnostics: Diagnostics) -> list[Operator]:
    """The valid operators. `unread` names those whose signature failed: using one is no fault."""
    by_name = _index(entries, diagnostics)
    overloads: dict[str, list[Entry]] = defaultdict(list)
    for entry in by_name.values():
        overloads[entry.operator.name].append(entry)
    operators = []
    for entry in by_name.values():
        operator, is_valid = entry.operator, entry.is_valid
        if operator.structured_delegate:
            is_valid &= _check_delegate(entry, by_name, unread, diagnostics)
        if "backward" in entry.keys and has_known_types(operator.signature):
            from .backward import read_backward

            operator = replace(operator, backward=read_backward(entry, overloads, unread, diagnostics))
        if is_valid:
            operators.append(operator)
    for rivals in overloads.values():
        if len(rivals) > 1:
            _warn_of_unreachable((each.operator for each in rivals if each.is_valid), diagnostics)
    return operators


def _index(entries: list[Entry], diagnostics: Diagnostics) -> dict[str, Entry]:
    """The entries by full name, without those that repeat one."""
    declared: dict[str, Signature] = {}
    by_name = {}
    for entry in entries:
        for signature in (entry.operator.signature, *entry.operator.autogen):
            name = signature.full_name
            if name in declared:
                hint = f"first declared at {declared[name].location}; give one a new overload name"
                diagnostics.error(signature.location, f"duplicate overload '{name}'", hint)
                break
            declared[name] = signature
        else:
            by_name[entry.operator.full_name] = entry
    return by_name


def _check_delegate(
    entry: Entry, by_name: dict[str, Entry], unread: Collection[str], diagnostics: Diagnostics
) -> bool:
    operator, location = entry.operator, entry.keys["structured_delegate"][1].location
    name = operator.structured_delegate or ""
    target = by_name.get(name)
    if not target.is_valid if target else name.partition(".")[0] in unread:
        return False
    with diagnostics:
        if target is None:
            structured = [key for key, each in by_name.items() if each.operator.structured]
            raise ReadError(location, f"unknown operator '{name}'", did_you_mean(name, structured))
        if not target.operator.structured:
            raise ReadError(location, f"'{name}' is not structured", "give it 'structured: True'")
        if entry.is_valid:
            _check_delegation(operator.signature, target.operator.signature)
        return True
    return False


def _check_delegation(signature: Signature, target: Signature) -> None:
    outputs = target.out_arguments
    inputs = [plain_spelling(each.type) for each in target.arguments if each not in outputs]
    if [plain_spelling(each.type) for each in signature.arguments] != inputs:
        message = f"'{signature.full_name}' must take the inputs of '{target.full_name}'"
        raise ReadError(signature.location, message, f"expected ({', '.join(inputs)})")
    results = [plain_spelling(each.type) for each in outputs]
    if [plain_spelling(each.type) for each in signature.returns] != results:
        message = f"'{signature.full_name}' must return the outputs of '{target.full_name}'"
        raise ReadError(signature.location, message, f"expected ({', '.join(results)})")


def _warn_of_unreachable(overloads: Iterable[Operator], diagnostics: Diagnostics) -> None:
    """The narrower of two overloads is tried first, so only one that has an equal is hidden."""
    first: dict[Hashable, Operator] = {}
    for operator in overloads:
        calls = _calls(operator)
        places = [each if each == "method" else operator.python_module for each in operator.variants]
        rivals = [first.setdefault((place, calls), operator) for place in places]
        if all(rival is not operator for rival in rivals):
            message = (
                f"overload '{operator.full_name}' is unreachable: "
                f"'{rivals[0].full_name}' takes every call that it would"
            )
            diagnostics.warning(operator.location, message, "change an argument's type or name")


def _calls(operator: Operator) -> Hashable:
    """Equal for overloads that accept the same Python calls."""
    arguments = operator.signature.arguments
    positional = tuple(_parameter(each) for each in arguments if not each.keyword_only)
    keywords = frozenset(_parameter(each) for each in arguments if each.keyword_only)
    return positional, keywords, frozenset(operator.accepts)


def _parameter(argument: Argument) -> Hashable:
    inner = without_optional(argument.type)
    lone_int = isinstance(inner, ListType) and bool(inner.size) and argument.kind is Kind.INT
    return argument.name, plain_spelling(argument.type), lone_int, argument.default is None
