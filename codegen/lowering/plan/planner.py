"""Makes the plan of one overload from its entry."""

from __future__ import annotations

from collections.abc import Iterator

from ...schema.model.contract import Contract, DtypeGroup, TensorSpec
from ...schema.model.expression import Expression, Name, Role, names_in
from ...schema.model.operator import COMPOSITE_KEYS, DISPATCH_KEYS, Operator
from ...schema.model.shape import size_of
from ...schema.model.signature import Kind, Signature
from ..derived import runs_without_kernel
from . import model
from .matching import Matcher, broadcasts
from .model import Plan


def plan_call(operator: Operator, signature: Signature) -> Plan | None:
    """`signature` is the entry's own, or an `out` variant of it. A bare kernel has no plan."""
    if not (operator.contract or operator.structured):
        return None
    written = tuple(each.name for each in signature.arguments if each.is_mutable)
    distinguish = (model.Distinguish(written),) if written else ()
    if signature in operator.autogen:
        # It calls the overload that it was made from, and copies the results afterwards.
        return Plan(copying=distinguish)
    contract, declared = operator.contract or Contract(), operator.signature
    outputs = [each.name for each in signature.arguments[len(declared.arguments) :]]
    outs = dict(zip(declared.result_names, outputs, strict=False))
    lists = [a.name for a in declared.arguments if contract.argument(a.name) and not a.is_tensor]
    absent = [*lists, *(each.name for each in declared.arguments if each.is_optional)]
    copied = operator.copied
    conformed = [each for each in contract.arguments if each.has_layout and each.name in copied]
    return Plan(
        dtypes=tuple(_dtypes(group, operator) for group in contract.dtypes),
        names=_names(contract),
        lists=tuple(lists),
        matching=tuple(
            broadcasts(contract, declared)
            if operator.elementwise
            else Matcher(contract, absent, lists).steps()
        ),
        checking=tuple(_checks(contract, conformed)),
        results=tuple(
            model.Describe(each, *contract.order_of(each), outs.get(each.name))
            for each in contract.results
        ),
        copying=(
            *distinguish,
            *map(model.Conform, conformed),
            *(_separations(operator, contract, written, outs) if written else ()),
        ),
    )


def _dtypes(group: DtypeGroup, operator: Operator) -> model.Dtypes:
    """A key that no kernel serves, as in a trace for another machine, lacks nothing."""
    by_key = dict(group.by_key)
    fallback = next((by_key[key] for key in COMPOSITE_KEYS if key in by_key), group.combinations)
    if runs_without_kernel(operator):
        by_key.setdefault("Meta", group.combinations)
    lacking = tuple(
        tuple(key for key in DISPATCH_KEYS if row not in by_key.get(key, fallback))
        for row in group.combinations
    )
    return model.Dtypes(group, lacking)


def _checks(contract: Contract, conformed: list[TensorSpec]) -> Iterator[model.Checking]:
    for spec in contract.arguments:
        if spec.has_layout and spec not in conformed:
            yield model.Demand(spec)
        if spec.cpu:
            yield model.OnHost(spec.name)
    yield from map(model.Require, contract.requires)
    for each in contract.specializations:
        yield model.Specialize(each, f"{each.size.text} in {list(each.values)}")
    yield from map(model.Evaluate, contract.kernel_dimensions)


def _separations(
    operator: Operator, contract: Contract, written: tuple[str, ...], outs: dict[str, str]
) -> Iterator[model.Separate]:
    specs = (*contract.arguments, *contract.results)
    for argument in operator.signature.arguments:
        if argument.kind is Kind.TENSOR and not argument.is_mutable:
            allowing = (outs.get(s.name, s.name) for s in specs if argument.name in s.in_place)
            in_place = written if operator.elementwise else (n for n in allowing if n in written)
            spec = contract.argument(argument.name)
            yield model.Separate(argument.name, tuple(in_place), spec.aligned if spec else None)


def _names(contract: Contract) -> tuple[Name, ...]:
    dimensions = (Name(each.name, Role.DIMENSION) for each in contract.bindings)
    used = (name for expression in _expressions(contract) for name in names_in(expression))
    return tuple(dict.fromkeys((*dimensions, *used)))


def _expressions(contract: Contract) -> Iterator[Expression]:
    for spec in (*contract.arguments, *contract.results):
        for shape in spec.shapes:
            yield from shape.runs
            yield from (Name(axis, Role.ARGUMENT) for _, axis in shape.anchors)
            yield from (size.expression for size in map(size_of, shape.dimensions) if size)
        yield from (stride.expression for stride in spec.strides or () if stride)
        yield from [spec.condition.expression] if spec.condition else []
    yield from (each.expression for each in contract.requires)
    yield from (each.size.expression for each in contract.specializations)
    yield from (each.size.expression for each in contract.dimensions)
