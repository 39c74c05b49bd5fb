"""What `gufunc` asks of an entry, and what it says in the terms of the other keys."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from ..model.operator import AcceptedKind, Accepts, Operator
from ..model.shape import LEADING
from ..model.signature import Kind


def with_copies(operator: Operator) -> Operator:
    """A gufunc takes any strides, so an argument is copied where its line demands a layout."""
    listed = {each.argument for each in operator.accepts}
    read = (x for x in operator.signature.arguments if x.kind is Kind.TENSOR and not x.is_mutable)
    copies = (Accepts(each.name, AcceptedKind.COPY) for each in read if each.name not in listed)
    return replace(operator, accepts=(*operator.accepts, *copies))


def with_batching(operator: Operator) -> Operator:
    """A gufunc computes each position along `...` independently."""
    has_leading = bool(operator.contract and LEADING in operator.contract.runs)
    return replace(operator, batchable=operator.batchable or has_leading)


def gufunc_faults(operator: Operator) -> Iterator[tuple[str, str]]:
    """Each with a hint."""
    signature = operator.signature
    if not (operator.contract and operator.contract.arguments):
        yield "'gufunc' needs a contract", "describe the arguments under 'tensors'"
    if "function" not in operator.variants or signature.out_arguments:
        yield "'gufunc' needs a function, and not a method or an 'out' overload", ""
    for name in filter(signature.argument, ("axis", "axes")):
        yield f"'gufunc' adds the keyword '{name}'", "give the argument another name"
    for each in (each for each in operator.accepts if each.form is not AcceptedKind.COPY):
        yield f"'gufunc' decides what '{each.argument}' takes", "leave it out of 'accepts'"
