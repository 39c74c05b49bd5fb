"""Reads `dtypes`: the variables of a contract, and the dtypes that they may take together."""

from __future__ import annotations

import math

from ..model.constants import DTYPE_CODES, constant_named
from ..model.contract import DtypeGroup
from ..model.signature import Kind, Signature
from ..text.diagnostics import Diagnostics, ReadError, did_you_mean
from ..text.document import Node
from ..text.limits import MAX_DTYPE_COMBINATIONS
from ..text.source import Location
from ..text.values import as_list, as_pairs, as_text, as_words, is_name


def read_dtypes(node: Node, signature: Signature, diagnostics: Diagnostics) -> list[DtypeGroup]:
    groups: list[DtypeGroup] = []
    declared: set[str] = set()
    for key, value in as_pairs(node, "'dtypes'"):
        variables = as_words(key, "'dtypes'")
        for name, location in variables:
            with diagnostics:
                _check_variable(name, location, signature, declared)
            declared.add(name)
        combinations: list[tuple[str, ...]] = []
        with diagnostics:
            combinations = _combinations(value, len(variables), diagnostics)
        names = tuple(name for name, _ in variables)
        groups.append(DtypeGroup(names, tuple(combinations), key.location))
    if math.prod(len(group.combinations) for group in groups) > MAX_DTYPE_COMBINATIONS:
        message = f"these dtypes make more than the limit of {MAX_DTYPE_COMBINATIONS} combinations"
        diagnostics.error(node.location, message, "each one is compiled")
    return groups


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


def _combinations(node: Node, width: int, diagnostics: Diagnostics) -> list[tuple[str, ...]]:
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
    return list(combinations)


def _dtype(node: Node) -> str:
    word = as_text(node, "a dtype").value
    if name := constant_named(Kind.SCALAR_TYPE, word):
        return name
    raise ReadError(node.location, f"unknown dtype '{word}'", did_you_mean(word, DTYPE_CODES))
