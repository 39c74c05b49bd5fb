"""Decides, for each overload, where a tracer can learn its results."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...schema.model.signature import Signature
from ..cpp.model import Overload, Package
from ..cpp.table_model import Action
from ..plan import Plan


@dataclass(frozen=True, slots=True)
class Rule:
    """As the `Rule` of python/adapters/common/shapes.py, whose steps are printed from `plan`."""

    signature: Signature
    plan: Plan | None
    placed_by: tuple[str, ...]
    has_results: bool
    is_checked: bool


def lower_rules(package: Package) -> Iterator[Rule]:
    """There is none where a new result has neither a line nor a shape function."""
    for overload in package.overloads.values():
        signature, plan = overload.signature, _own_plan(overload)
        fallback = overload.table.fallback
        delegates = bool(fallback and fallback.action is Action.DELEGATE)
        fresh = sum(not each.is_mutable for each in signature.returns)
        if delegates or fresh == (len(plan.fresh_results) if plan else 0):
            placed_by = tuple(each.argument.name for each in overload.placement.sources)
            has_steps = plan and overload.owns_table and overload.operator.contract
            is_checked = delegates or plan is not None
            yield Rule(signature, plan if has_steps else None, placed_by, fresh > 0, is_checked)


def _own_plan(overload: Overload) -> Plan | None:
    """That of an `autogen` variant leaves the checks to the overload that it calls."""
    return overload.locals.plan if overload.locals and not overload.table.forward else None
