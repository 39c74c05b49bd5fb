"""Decides which overloads JAX can trace, and says what to change in those that it cannot."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ...schema.model.operator import AcceptedKind, Operator
from ...schema.model.outputs import returned_argument
from ...schema.model.signature import Kind, aliases_of
from ...schema.text.diagnostics import Diagnostics
from ..hosting import is_cast, knows_shapes

if TYPE_CHECKING:
    from ...schema.model.contract import TensorSpec

_WIDE = {"int64", "uint64", "float64", "complex128"}


def obstacle(operator: Operator) -> str:
    """Why JAX cannot trace it, or ""."""
    signature, specs = operator.signature, operator.result_specs
    if is_cast(operator):
        return ""
    if any(each.form is AcceptedKind.SUBSCRIPT for each in operator.accepts):
        return "it takes a subscript"
    for name, result in zip(signature.result_names, signature.returns, strict=True):
        if returned_argument(signature, result):
            continue
        if result.kind is not Kind.TENSOR:
            return f"it returns a Python value, '{result.type}'; return a Tensor"
        if aliases_of(result.type):
            return f"'{name}' is a view, and JAX has none; return a new tensor"
        if name not in specs and not operator.structured_delegate:
            return f"nothing gives the shape of '{name}'; describe it under `tensors:`"
        if name in specs and _is_unbounded(specs[name]):
            return f"a size of '{name}' depends on the data; bound it, as in `? <= n`"
    if not knows_shapes(operator):
        return "it has no contract; describe its tensors under `tensors:`"
    return ""


def can_be_captured(operator: Operator) -> bool:
    """In a CUDA graph. Only generated kernels are known neither to allocate nor to wait."""
    return bool(operator.elementwise) and not operator.dispatch


def note_obstacles(operators: Iterable[Operator], diagnostics: Diagnostics) -> None:
    """Only a contract or a formula shows that an entry's author means it to be traced."""
    for operator in operators:
        has_formula = operator.backward or operator.tangents
        if "function" in operator.variants and (knows_shapes(operator) or has_formula):
            if reason := obstacle(operator):
                message = f"JAX cannot trace '{operator.full_name}': {reason}"
                diagnostics.note(operator.location, message)
            elif name := next(_always_wide(operator), None):
                message = f"in JAX, '{operator.full_name}' needs jax_enable_x64 for '{name}'"
                diagnostics.note(operator.location, message)


def _is_unbounded(spec: TensorSpec) -> bool:
    from ...schema.model.shape import Unknown

    return any(isinstance(each, Unknown) and not each.limit for each in spec.shapes[0].dimensions)


def _always_wide(operator: Operator) -> Iterator[str]:
    if contract := operator.contract:
        for spec in (*contract.arguments, *contract.results):
            dtypes = [contract.dtypes_of(shape) for shape in spec.shapes]
            if all(each and each <= _WIDE for each in dtypes):
                yield spec.name
