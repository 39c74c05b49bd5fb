"""What square brackets take from a tensor, a list or a call's several results."""

from __future__ import annotations

from ..contracts import operations
from ..contracts.expressions import Typed
from ..contracts.operations import Term
from ..model.expression import Builtin, Constant, Slice
from ..text.diagnostics import ReadError
from ..text.source import Location
from .arithmetic import array_function


def slice_of(bounds: list[Term | None], location: Location) -> Term:
    parts = (operations.integer(each, "a slice's bound") if each else None for each in bounds)
    return Term(Slice(*(each or Constant(None) for each in parts)), "slice", location)


def subscript(owner: Term, indices: list[Term]) -> Typed:
    if owner.present == "Tensor":
        return _of_tensor(owner, indices)
    if len(indices) > 1:
        raise ReadError(indices[1].location, f"'{owner.type}' takes one index")
    [index] = indices
    item = Builtin("item", owner.expression, index.expression)
    if owner.type.startswith("(") and isinstance(index.expression, Constant):
        parts, position = owner.type.strip("()").split(", "), index.expression.value
        if type(position) is not int or position not in range(len(parts)):
            raise ReadError(index.location, f"there is no result {position!r} in {owner.type}")
        return item, parts[position]
    if owner.present.endswith("[]") and index.type == "slice":
        return item, owner.present
    if owner.present in ("Tensor[]", "Tensor?[]") and index.present == "int":
        return item, owner.present.removesuffix("[]")
    return operations.item(owner, index)


def _of_tensor(tensor: Term, indices: list[Term]) -> Typed:
    for each in indices:
        if each.present not in ("int", "slice", "None", "..."):
            hint = "use xp.take(), xp.take_along_axis() or xp.where()"
            raise ReadError(each.location, f"a tensor cannot be indexed by '{each.type}'", hint)
    if again := [each for each in indices if each.type == "..."][1:]:
        raise ReadError(again[0].location, "a subscript can have only one '...'")
    return array_function("subscript", *(each.expression for each in (tensor, *indices))), "Tensor"
