"""Narrows a schema to the operators that ``--only`` names."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from .errors import InputError, fault
from .schema import Operator, Schema
from .schema.diagnostics import did_you_mean
from .schema.expression import Call, walk


def subset(schema: Schema, names: Sequence[str]) -> Schema:
    """Keep each `name` or `name.overload`, and the operators that those are made from."""
    by_name: dict[str, list[Operator]] = {}
    for operator in schema.operators:
        for name in {operator.name, operator.full_name}:
            by_name.setdefault(name, []).append(operator)
    if unknown := [name for name in names if name not in by_name]:
        raise InputError("\n".join(_unknown(name, by_name) for name in unknown))

    by_full_name = {operator.full_name: operator for operator in schema.operators}
    kept: set[str] = set()
    pending = [operator.full_name for name in names for operator in by_name[name]]
    while pending:
        name = pending.pop()
        if name in by_full_name and name not in kept:
            kept.add(name)
            pending.extend(_needs(by_full_name[name]))
    return replace(schema, operators=tuple(op for op in schema.operators if op.full_name in kept))


def _needs(operator: Operator) -> Iterator[str]:
    if operator.structured_delegate:
        yield operator.structured_delegate
    for gradient in operator.backward:
        for node in walk(gradient.formula) if gradient.formula else ():
            if isinstance(node, Call):
                yield f"{node.name}.{node.overload}" if node.overload else node.name


def _unknown(name: str, known: dict[str, list[Operator]]) -> str:
    parts = (f"--only names '{name}', which is not declared", did_you_mean(name, known))
    return str(fault("; ".join(filter(None, parts))))
