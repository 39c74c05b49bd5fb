"""Decides which overloads the library has, and which of them libtorch's shim can carry."""

from __future__ import annotations

from collections.abc import Iterable

from ...schema.model.operator import AcceptedKind, Operator
from ...schema.model.outputs import returned_argument
from ...schema.model.signature import Kind, aliases_of, plain_spelling
from ...schema.text.diagnostics import Diagnostics


def library_obstacle(operator: Operator) -> str:
    """Why no host can call it, or ""."""
    signature = operator.signature
    if any(each.form is AcceptedKind.SUBSCRIPT for each in operator.accepts):
        return "it takes a subscript"
    for result in signature.returns:
        spelling = plain_spelling(result.type)
        if returned_argument(signature, result):
            if spelling != "Tensor":
                return f"it returns its '{spelling}' argument; return ()"
        elif aliases_of(result.type):
            return "its result is a view, and a host would be given a copy"
        elif spelling.removeprefix(result.kind.value) not in ("", "?", "[]"):
            return f"its '{spelling}' result is nested"
    return ""


def shim_obstacle(operator: Operator) -> str:
    """Why the library cannot register it with libtorch, though the package's Python side may."""
    arguments = operator.signature.arguments
    for each in arguments:
        if each.kind in (Kind.SCALAR, Kind.COMPLEX):
            return f"the stable shim cannot pass the {each.kind.value} '{each.name}'; use a float"
    if sum(each.kind is Kind.GENERATOR for each in arguments) > 1:
        return "it takes several generators"
    return ""


def note_omissions(
    operators: Iterable[Operator], registers: bool, diagnostics: Diagnostics
) -> None:
    """Unless the project `registers` with PyTorch, nobody misses an operator there."""
    for each in operators:
        if reason := library_obstacle(each):
            diagnostics.note(each.location, f"'{each.full_name}' is not in the library: {reason}")
        elif registers and not each.torch_fallback and (reason := shim_obstacle(each)):
            message = f"the library does not register '{each.full_name}' with libtorch: {reason}"
            diagnostics.note(each.location, message)
