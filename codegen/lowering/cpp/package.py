"""Lowers a whole schema, or the part of it that `--only` names."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from pathlib import Path

from ...cxx.sources import Sources
from ...errors import fault
from ...schema.model.formula import callees
from ...schema.model.operator import Operator, Schema
from ...schema.text.diagnostics import did_you_mean
from ..derived import out_variants
from .model import Overload, Package
from .names import namespace_name
from .overloads import OverloadLowering
from .signatures import is_expressible
from .toolkit import offered_names


def lower(
    schema: Schema,
    package: str,
    only: Collection[str] = (),
    missing_kernels: str = "error",
    sources: Sources | None = None,
) -> Package:
    """`sources` is where to look for the scalar functions of elementwise operators."""
    namespace = namespace_name(package)
    allows_missing = missing_kernels == "raise"
    operators = _select(schema.operators, only) if only else schema.operators
    sources = sources or Sources(Path("csrc"))
    lowering = OverloadLowering(operators, namespace, sources, allows_missing)
    overloads = {
        overload.signature.full_name: overload
        for operator in operators
        if is_expressible(operator)
        for overload in lowering.lower(operator)
    }
    declared = {name for operator in operators for name in _names_declared_by(operator)}
    instances = _instances(overloads.values())
    return Package(
        package,
        namespace,
        operators,
        overloads,
        instances,
        allows_missing,
        offered_names(declared, sources),
    )


def _names_declared_by(operator: Operator) -> Iterator[str]:
    """The names that an entry takes in the package's namespace and in its `kernels`."""
    yield operator.name
    for name in (operator.elementwise or "", *(kernel.name for kernel in operator.dispatch)):
        yield name.partition("::")[0]


def _instances(overloads: Iterable[Overload]) -> dict[Hashable, tuple[tuple[str, ...], ...]]:
    """A shared template is defined after including just one of its entries' headers."""
    needed: dict[Hashable, dict[tuple[str, ...], None]] = {}
    for overload in overloads:
        for route in overload.table.routes if overload.table.has_instances else ():
            if route.kernel:
                instances = dict.fromkeys(filter(None, route.instances))
                needed.setdefault(route.kernel.identity, {}).update(instances)
    return {identity: tuple(instances) for identity, instances in needed.items()}


def _select(operators: tuple[Operator, ...], only: Collection[str]) -> tuple[Operator, ...]:
    """The entries with one of these names or full names, and every entry that they rely on."""
    by_name: dict[str, list[Operator]] = {}
    for operator in operators:
        for signature in (operator.signature, *out_variants(operator)):
            for name in (signature.name, signature.full_name):
                by_name.setdefault(name, []).append(operator)
    pending = [operator for name in only for operator in _named(name, by_name)]
    by_full_name = {operator.full_name: operator for operator in operators}
    kept: set[str] = set()
    while pending:
        operator = pending.pop()
        if operator.full_name not in kept:
            kept.add(operator.full_name)
            pending += [by_full_name[name] for name in _needs(operator) if name in by_full_name]
    return tuple(operator for operator in operators if operator.full_name in kept)


def _named(given: str, by_name: dict[str, list[Operator]]) -> list[Operator]:
    name = given.rpartition("::")[2]
    if name not in by_name:
        hint = did_you_mean(name, by_name)
        raise fault(f"--only: there is no operator '{given}'" + (hint and f"; {hint}"))
    return by_name[name]


def _needs(operator: Operator) -> Iterator[str]:
    if operator.structured_delegate:
        yield operator.structured_delegate
    yield from callees((*operator.backward, *operator.tangents))
