"""Matches a call in a formula to the signature of a declared overload."""

from __future__ import annotations

from ..contracts.expressions import Typed
from ..contracts.operations import Term
from ..model.expression import Call, Expression
from ..model.signature import Signature, plain_spelling
from ..text.diagnostics import ReadError
from ..text.source import Location
from ..text.values import argument_named


def operator_call(
    callee: Signature, given: list[tuple[str | None, Term]], location: Location
) -> Typed:
    """The call, by Python's rules for positions and keywords."""
    positional = [each for each in callee.arguments if not each.keyword_only]
    values: dict[str, Expression] = {}
    for index, (keyword, term) in enumerate(given):
        if keyword is None and index >= len(positional):
            message = f"'{callee.full_name}' takes {len(positional)} positional arguments"
            raise ReadError(term.location, message, f"it is {callee}")
        parameter = argument_named(callee, keyword, term.location) if keyword else positional[index]
        if parameter.name in values:
            raise ReadError(term.location, f"argument '{parameter.name}' is given twice")
        if not _fits(term.type, plain_spelling(parameter.type)):
            message = f"'{callee.full_name}' needs '{parameter}', not '{term.type}'"
            raise ReadError(term.location, message, f"it is {callee}")
        values[parameter.name] = term.expression
    for parameter in callee.arguments:
        if parameter.default is None and parameter.name not in values:
            message = f"the call of '{callee.full_name}' lacks the argument '{parameter.name}'"
            closer = Location(location.span, location.end - 1, location.end)
            raise ReadError(closer, message, f"it is {callee}")
    ordered = tuple((a.name, values[a.name]) for a in callee.arguments if a.name in values)
    results = ", ".join(callee.return_types)
    type_ = results if len(callee.returns) == 1 else f"({results})"
    return Call(callee.name, callee.overload, ordered), type_


def _fits(given: str, wanted: str) -> bool:
    """Whether a value of one type can be passed for another. An optional one may be present."""
    if given == "None":
        return wanted.endswith("?")
    given, wanted = given.removesuffix("?"), wanted.removesuffix("?")
    if given.endswith("[]") and wanted.endswith("[]"):
        return given == "[]" or _fits(given[:-2], wanted[:-2])
    wider = {"int": ("float", "Scalar"), "float": ("Scalar",), "bool": ("Scalar",)}
    return given == wanted or wanted in wider.get(given, ())
