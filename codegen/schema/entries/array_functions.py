"""The functions of the Array API standard that a formula can call, as `xp.<name>`."""

from __future__ import annotations

from functools import cache

from ..contracts.operations import Term
from ..model.expression import NUMBERS, Call
from ..text.diagnostics import ReadError, did_you_mean
from ..text.source import Location

_UNARY = """
    abs acos acosh asin asinh atan atanh ceil conj cos cosh exp expm1 floor imag isfinite isinf
    isnan log log10 log1p log2 logical_not matrix_transpose ones_like real reciprocal round sign sin
    sinh sqrt square tan tanh trunc zeros_like
"""
_KINDS = {
    "tensor": {"Tensor"},
    "tensors": {"Tensor[]"},
    "value": {"Tensor", *NUMBERS},
    "int": {"int"},
    "ints": {"int[]", "[]"},
    "axes": {"int", "int[]", "[]"},
    "bool": {"bool"},
    "dtype": {"ScalarType"},
}
# Each parameter is a kind. One that can be given by keyword has `name:` before it, and one that can
# be left out `?` after it.
_PARAMETERS = {
    **dict.fromkeys(_UNARY.split(), "tensor"),
    **dict.fromkeys(("atan2", "logical_and", "logical_or", "matmul"), "tensor tensor"),
    **dict.fromkeys(("maximum", "minimum", "pow"), "value value"),
    **dict.fromkeys(("max", "mean", "min", "sum"), "tensor axis:axes? keepdims:bool?"),
    **dict.fromkeys(("broadcast_to", "reshape"), "tensor shape:ints"),
    **dict.fromkeys(("concat", "stack"), "tensors axis:int?"),
    **dict.fromkeys(("take", "take_along_axis"), "tensor tensor axis:int?"),
    "astype": "tensor dtype",
    "expand_dims": "tensor axis:int?",
    "flip": "tensor axis:axes?",
    "moveaxis": "tensor int int",
    "permute_dims": "tensor axes:ints",
    "squeeze": "tensor axis:axes",
    "where": "tensor value value",
}


def array_call(name: str, given: list[tuple[str | None, Term]], location: Location) -> Term:
    """The call, with its optional arguments by keyword and the others by position."""
    if name not in _PARAMETERS:
        hint = did_you_mean(name, _PARAMETERS) or "declare an operator for it, and call that"
        raise ReadError(location, f"a formula cannot call 'xp.{name}'", hint)
    parameters = _parameters(name)
    keywords = [keyword for keyword, _, _ in parameters]
    values: dict[int, Term] = {}
    for index, (keyword, term) in enumerate(given):
        if keyword and keyword not in keywords:
            hint = did_you_mean(keyword, list(filter(None, keywords)))
            raise ReadError(term.location, f"xp.{name}() has no keyword '{keyword}'", hint)
        position = keywords.index(keyword) if keyword else index
        if position >= len(parameters) or position in values:
            raise ReadError(term.location, f"xp.{name}() has no place for this argument")
        values[position] = term

    arguments = []
    for position, (keyword, kinds, is_optional) in enumerate(parameters):
        wanted = " or ".join(f"'{each}'" for each in sorted(kinds - {"[]"}))
        if position in values:
            term = values[position]
            if term.present not in kinds and not (is_optional and term.type == "None"):
                raise ReadError(term.location, f"xp.{name}() needs {wanted}, not '{term.type}'")
            arguments.append((keyword if is_optional else "", term.expression))
        elif not is_optional:
            raise ReadError(location, f"xp.{name}() lacks its argument {position + 1}, {wanted}")
    if not any(each.present.startswith("Tensor") for each in values.values()):
        raise ReadError(location, f"xp.{name}() needs a tensor among its arguments")
    return Term(Call(name, "", tuple(arguments), of_xp=True), "Tensor", location)


@cache
def _parameters(name: str) -> list[tuple[str, set[str], bool]]:
    parts = (word.rpartition(":") for word in _PARAMETERS[name].split())
    return [(keyword, _KINDS[kind.rstrip("?")], kind[-1] == "?") for keyword, _, kind in parts]
