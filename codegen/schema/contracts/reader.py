"""Reads a contract's keys into its model."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from ..model.contract import Contract, DtypeGroup, Requirement, TensorSpec
from ..model.operator import Operator
from ..text.diagnostics import Diagnostics
from ..text.document import Node
from ..text.limits import MAX_INSTANCES
from ..text.source import Text
from ..text.tokens import Tokens
from ..text.values import as_list, as_text
from .dtype_groups import read_dtypes
from .faults import contract_faults, unbound_names, unbound_variables
from .kernel_parameters import read_dimensions, read_specializations
from .lines import Line, Lines
from .names import Names
from .solver import bind_dimensions

_Keys = dict[str, tuple[Text, Node]]


def read_contract(keys: _Keys, operator: Operator, diagnostics: Diagnostics) -> Contract:
    signature = operator.signature
    lines, is_complete = _read_lines(keys, operator, diagnostics)
    in_order = (lines.arguments.get(each.name) for each in signature.arguments)
    arguments = tuple(line.spec for line in in_order if line)
    optional = {each.name for each in signature.arguments if each.is_optional}
    lists = {each.name for each in signature.arguments if not each.is_tensor} & {*lines.arguments}
    bindings, certain = bind_dimensions(arguments, optional | lists)
    if lists:
        # A result may rely on a list. It is the call with an empty one that is then refused.
        _, certain = bind_dimensions(arguments, optional)
    contract = Contract(tuple(lines.groups), arguments, (), tuple(bindings))
    runs = {run.name for run in contract.runs}
    names = Names(signature, {each.name for each in bindings}, runs, certain, is_complete)
    if is_complete:
        for fault in unbound_names(lines, names):
            diagnostics.error(*fault)
            names = replace(names, is_complete=False)
    in_order = (lines.results.get(name) for name in signature.result_names)
    results = tuple(_with_condition(line, names, diagnostics) for line in in_order if line)
    contract = _with_other_keys(replace(contract, results=results), keys, names, diagnostics)
    for fault in contract_faults(contract, operator, lines, names) if names.is_complete else ():
        diagnostics.error(*fault)
    return contract


def _read_lines(keys: _Keys, operator: Operator, diagnostics: Diagnostics) -> tuple[Lines, bool]:
    """The lines, and whether all of them could be read."""
    at_start = diagnostics.error_count
    groups: list[DtypeGroup] = []
    if "dtypes" in keys:
        with diagnostics:
            groups = read_dtypes(keys["dtypes"][1], operator, diagnostics)
    lines = Lines(operator.signature, groups, diagnostics)
    before_tensors = diagnostics.error_count
    if "tensors" in keys:
        with diagnostics:
            lines.read(keys["tensors"][1])
    is_complete = diagnostics.error_count == before_tensors
    if "elementwise" in keys and diagnostics.error_count == at_start:
        lines.add_unlisted(keys["elementwise"][1])
    elif "tensors" in keys and "elementwise" not in keys and is_complete:
        lines.check_results_listed(keys["tensors"][0])
    for fault in unbound_variables(lines) if diagnostics.error_count == at_start else ():
        diagnostics.error(*fault)
    return lines, is_complete


def _with_condition(line: Line, names: Names, diagnostics: Diagnostics) -> TensorSpec:
    if line.tokens.accept("if"):
        with diagnostics:
            condition = names.condition(line.tokens)
            return replace(line.spec, condition=condition, text=line.tokens.written(0))
    return line.spec


def _with_other_keys(
    contract: Contract, keys: _Keys, names: Names, diagnostics: Diagnostics
) -> Contract:
    with diagnostics:
        if "requires" in keys:
            requires = _requirements(keys["requires"][1], names, diagnostics)
            contract = replace(contract, requires=tuple(requires))
    with diagnostics:
        if "dimensions" in keys:
            measures = read_dimensions(keys["dimensions"][1], names, diagnostics)
            contract = replace(contract, dimensions=measures)
    with diagnostics:
        if "specialize" in keys:
            node = keys["specialize"][1]
            found = read_specializations(node, names, contract.dimensions, diagnostics)
            contract = replace(contract, specializations=found)
    count = math.prod(len(group.combinations) for group in contract.dtypes)
    count *= math.prod(len(each.values) for each in contract.specializations)
    if count > MAX_INSTANCES:
        message = f"these make {count} instances, more than the limit of {MAX_INSTANCES}"
        culprit = keys.get("specialize") or keys["dtypes"]
        diagnostics.error(culprit[1].location, message, "each one is compiled, so list fewer")
    return contract


def _requirements(node: Node, names: Names, diagnostics: Diagnostics) -> Iterator[Requirement]:
    for item in as_list(node, "'requires'"):
        with diagnostics:
            yield names.condition(Tokens(as_text(item, "a requirement")), sees_strides=True)
