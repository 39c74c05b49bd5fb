"""Finds the arguments in which an operator is linear, by what its formulas name."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ...schema.model.expression import SEEDS, Call, Expression, ListOf, Name, Role, children
from ...schema.model.formula import Gradient
from ...schema.model.operator import Operator
from ...schema.model.outputs import outputs_of, seed_name
from ...schema.model.signature import Kind
from .formulas import lower_formula

Pairs = set[tuple[str, str]]


def with_gradients(operator: Operator) -> list[str]:
    return [name for each in operator.backward if each.formula for name in each.arguments]


def linear_arguments(names: Iterable[str], products: Pairs) -> dict[str, tuple[str, ...]]:
    """Each that is not paired with itself, and the others that must then be held constant."""
    return {
        name: tuple(sorted(other for each, other in products if each == name))
        for name in names
        if (name, name) not in products
    }


def linear_by_formulas(operator: Operator) -> dict[str, tuple[str, ...]]:
    """One formula that does not name an argument proves that a derivative does not depend on it."""
    signature = operator.signature
    tensors = [each.name for each in signature.arguments if each.kind is Kind.TENSOR]
    proofs: dict[str, set[str]] = {}
    for name, formula in _by_target(operator.backward):
        if by_seed := _coefficients(formula, tensors):
            proofs[name] = set().union(*by_seed.values())
    tangents = {name: _coefficients(e, tensors) for name, e in _by_target(operator.tangents)}
    used = {seed for each in operator.backward for seed in lower_formula(each).seeds}
    are_all_given = all(e.name in tangents for e in outputs_of(signature) if e.gradient in used)
    for name in proofs if are_all_given else ():
        seed = seed_name(signature, f"{name}_t")
        if terms := [each[seed] for each in tangents.values() if seed in each]:
            proofs[name] &= set().union(*terms)
    return linear_arguments(proofs, {(name, other) for name in proofs for other in proofs[name]})


def _by_target(derivatives: Iterable[Gradient]) -> Iterable[tuple[str, Expression]]:
    for formula in map(lower_formula, derivatives):
        whole, targets = formula.expression, formula.targets
        if isinstance(whole, ListOf) and len(whole.items) == len(targets) > 1:
            yield from zip(targets, whole.items, strict=True)
        elif whole:
            yield from ((each, whole) for each in targets)


def _coefficients(formula: Expression, tensors: Collection[str]) -> dict[str, set[str]]:
    """For each gradient or tangent, the arguments on which the terms that have it depend."""
    return _terms(formula, tensors)[0]


def _terms(part: Expression, tensors: Collection[str]) -> tuple[dict[str, set[str]], set[str]]:
    """Its coefficients or, if it has no gradient or tangent, the arguments that it depends on."""
    match part:
        case Name(name, role) if role in SEEDS:
            return {name: set()}, set()
        case Name(name, Role.RESULT) if "." not in name:
            return {}, set(tensors)
        case Name(name):
            return {}, {name}.intersection(tensors)
        case Call("zeros_like" | "ones_like" | "full_like", of_xp=True):
            return {}, set()
    operands = [_terms(each, tensors) for each in children(part)]
    factors = set().union(*(names for _, names in operands))
    found: dict[str, set[str]] = {}
    for seed, names in (item for by_seed, _ in operands for item in by_seed.items()):
        found[seed] = found.get(seed, factors) | names
    return found, set() if found else factors
