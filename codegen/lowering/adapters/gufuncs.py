"""The fields of `Gufunc` in adapters/common/description.py."""

from __future__ import annotations

from collections.abc import Iterable

from ...schema.model.contract import Contract, TensorSpec
from ...schema.model.expression import Role, names_in
from ...schema.model.operator import Operator
from ...schema.model.shape import LEADING, Dimension, Size, Wildcard
from ...schema.model.signature import Kind


def allowed_dtypes(operator: Operator) -> dict[str, tuple[str, tuple[str, ...]]]:
    """A tensor that has no line shares its dtype with no other, and may have any."""
    contract = operator.contract or Contract()
    found: dict[str, tuple[str, tuple[str, ...]]] = {}
    for name in (each.name for each in operator.signature.arguments if each.kind is Kind.TENSOR):
        shapes = spec.shapes if (spec := contract.argument(name)) else ()
        allowed = sorted({dtype for shape in shapes for dtype in contract.dtypes_of(shape)})
        found[name] = shapes[0].dtype.name if shapes else name, tuple(allowed)
    return found


def takes_axis(operator: Operator) -> bool:
    """Whether no tensor has several axes beside `...`, and the arguments' are one dimension."""
    contract = operator.contract or Contract()
    arguments, results = _own_axes(contract.arguments), _own_axes(contract.results)
    sizes = (size.expression for each in arguments for size in each if isinstance(size, Size))
    names = {name for each in sizes for name in names_in(each) if name.role is Role.DIMENSION}
    return max(map(len, arguments + results), default=0) == 1 and len(names) <= 1


def _own_axes(specs: Iterable[TensorSpec]) -> list[list[Dimension]]:
    shapes = (each.shapes[0] for each in specs if LEADING in each.shapes[0].runs)
    return [[each for each in shape.dimensions if each is not Wildcard.LEADING] for shape in shapes]
