"""Reads `autocast`, and checks that a contract says enough for `batchable`."""

from __future__ import annotations

from collections.abc import Iterator

from ..model.contract import TensorSpec
from ..model.operator import Autocast, Operator
from ..model.outputs import outputs_of
from ..model.shape import Wildcard
from ..model.signature import Kind, Signature
from ..text.diagnostics import ReadError, choose_from
from ..text.document import Mapping, Node
from ..text.values import argument_named, as_choice, as_name

_POLICIES = ("float32", "lower", "promote")
_FIELDS = ("to", "result_like")


def read_autocast(node: Node, signature: Signature) -> Autocast:
    if not any(each.kind is Kind.TENSOR and not each.is_mutable for each in signature.arguments):
        raise ReadError(node.location, "'autocast' needs a tensor argument that is not written")
    if not isinstance(node, Mapping):
        return Autocast(as_choice(node, "'autocast'", _POLICIES))
    for name, (key, _) in node.pairs.items():
        if name not in _FIELDS:
            raise ReadError(key.location, f"unknown key '{name}'", choose_from(name, _FIELDS))
    if "to" not in node.pairs:
        raise ReadError(node.location, "'autocast' needs 'to'", "write '{to: float32, ...}'")
    policy = as_choice(node.pairs["to"][1], "'to'", _POLICIES)
    if "result_like" not in node.pairs:
        return Autocast(policy)
    value = node.pairs["result_like"][1]
    model = argument_named(signature, as_name(value, "'result_like'"), value.location)
    if not model.is_tensor:
        raise ReadError(value.location, f"'{model.name}' is '{model.type}', not a tensor")
    return Autocast(policy, model.name)


def batching_faults(operator: Operator, key: str = "batchable") -> Iterator[tuple[str, str]]:
    """Why the axes along which `key` makes it batchable are not known, each with a hint."""
    contract = operator.contract
    if operator.elementwise:
        return
    arguments = [each for each in contract.arguments if _has_leading(each)] if contract else []
    if not (contract and arguments):
        message = f"'{key}' needs an argument with '...' under 'tensors'"
        yield message, "its positions are the ones that are computed independently"
        return
    for spec in arguments:
        if len(spec.shapes) > 1 or len(spec.shapes[0].runs) > 1 or spec.shapes[0].anchors:
            message = f"'{key}' cannot tell which axes of '{spec.name}' are its '...'"
            yield message, "give it one shape, with no other run of sizes and no '@'"
    specs = {each.name: each for each in (*contract.results, *contract.arguments)}
    for name in (each.writes or each.name for each in outputs_of(operator.signature)):
        if name not in specs or not _has_leading(specs[name]):
            message = f"'{key}' needs '...' in the shape of '{name}'"
            yield message, "without it, positions are not computed independently"
        elif specs[name].is_data_dependent:
            yield f"'{key}' cannot have a '?' in the shape of '{name}'", ""


def _has_leading(spec: TensorSpec) -> bool:
    return any(Wildcard.LEADING in shape.dimensions for shape in spec.shapes)
