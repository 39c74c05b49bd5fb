"""Reads `dtypes`: the variables of a contract, and the dtypes that they may take together."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations as subsets

from ..model.constants import DTYPE_CODES, constant_named
from ..model.contract import DtypeGroup
from ..model.operator import Operator
from ..model.signature import Kind, Signature
from ..text.diagnostics import Diagnostics, ReadError, choose_from, did_you_mean
from ..text.document import Mapping, Node
from ..text.source import Location
from ..text.values import as_list, as_pairs, as_text, as_words, is_name


def read_dtypes(node: Node, operator: Operator, diagnostics: Diagnostics) -> list[DtypeGroup]:
    groups: list[DtypeGroup] = []
    declared: set[str] = set()
    for key, value in as_pairs(node, "'dtypes'"):
        variables = as_words(key, "'dtypes'")
        for name, location in variables:
            with diagnostics:
                _check_variable(name, location, operator.signature, declared)
            declared.add(name)
        names = tuple(name for name, _ in variables)
        group = DtypeGroup(names, (), (), key.location)
        with diagnostics:
            group = _with_combinations(group, value, operator, diagnostics)
        groups.append(group)
    return groups


def differing_defaults(group: DtypeGroup, name: str, certain: Collection[str]) -> dict[str, str]:
    """What each key makes of `name` in some call that does not bind it, if they disagree.

    Every call binds the `certain` variables.
    """
    column = group.variables.index(name)
    for bound in _bound_columns(group, name, certain):
        defaults: dict[tuple[str, ...], dict[str, str]] = {}
        for row in group.combinations:
            by_key = defaults.setdefault(tuple(row[each] for each in bound), {})
            for key in (key for key, served in group.by_key if row in served):
                by_key.setdefault(key, row[column])
        for by_key in defaults.values():
            if len(set(by_key.values())) > 1:
                return by_key
    return {}


def _bound_columns(group: DtypeGroup, name: str, certain: Collection[str]) -> Iterator[list[int]]:
    """Binding one more variable leaves fewer rows, so it may bring out a difference."""
    always = [at for at, each in enumerate(group.variables) if each in certain]
    others = [at for at, each in enumerate(group.variables) if each not in (*certain, name)]
    for count in range(len(others) + 1) if group.by_key and name not in certain else ():
        yield from ([*always, *some] for some in subsets(others, count))


def _with_combinations(
    group: DtypeGroup, node: Node, operator: Operator, diagnostics: Diagnostics
) -> DtypeGroup:
    width = len(group.variables)
    if not isinstance(node, Mapping):
        return replace(group, combinations=_combinations(node, width, diagnostics))
    keys = [each.key for each in operator.dispatch] + ["CPU", "CUDA"] * bool(operator.elementwise)
    by_key = {}
    for words, value in node.pairs.values():
        for key, location in as_words(words, "'dtypes'"):
            if key not in keys:
                hint = choose_from(key, keys) or "name the kernels under 'dispatch:'"
                raise ReadError(location, f"'{key}' is not a dispatch key of this operator", hint)
            if key in by_key:
                raise ReadError(location, f"duplicate dispatch key '{key}'")
            by_key[key] = _combinations(value, width, diagnostics)
    if missing := [key for key in keys or ["CPU"] if key not in by_key]:
        message = f"'{group.variables[0]}' has no dtypes for {missing[0]}"
        raise ReadError(node.location, message, f"add '{missing[0]}: [...]'")
    union = dict.fromkeys(each for combinations in by_key.values() for each in combinations)
    return replace(group, combinations=tuple(union), by_key=tuple(by_key.items()))


def _check_variable(
    name: str, location: Location, signature: Signature, declared: set[str]
) -> None:
    if not is_name(name):
        raise ReadError(location, f"a dtype variable must be a name, not '{name}'")
    if name in declared:
        raise ReadError(location, f"duplicate dtype variable '{name}'")
    if constant_named(Kind.SCALAR_TYPE, name):
        raise ReadError(location, f"'{name}' is a dtype, so it cannot name a variable")
    if signature.argument(name) or name in signature.result_names:
        raise ReadError(location, f"'{name}' already names an argument or a result")


def _combinations(node: Node, width: int, diagnostics: Diagnostics) -> tuple[tuple[str, ...], ...]:
    if not (items := as_list(node, "a variable's dtypes")):
        raise ReadError(node.location, "a variable needs at least one dtype")
    combinations: dict[tuple[str, ...], None] = {}
    for item in items:
        with diagnostics:
            members = [item] if width == 1 else as_list(item, "each combination of dtypes")
            if len(members) != width:
                message = f"expected {width} dtypes, one for each variable, not {len(members)}"
                raise ReadError(item.location, message)
            combination = tuple(map(_dtype, members))
            if combination in combinations:
                raise ReadError(item.location, f"duplicate dtype '{', '.join(combination)}'")
            combinations[combination] = None
    return tuple(combinations)


def _dtype(node: Node) -> str:
    word = as_text(node, "a dtype").value
    if name := constant_named(Kind.SCALAR_TYPE, word):
        return name
    raise ReadError(node.location, f"unknown dtype '{word}'", did_you_mean(word, DTYPE_CODES))
