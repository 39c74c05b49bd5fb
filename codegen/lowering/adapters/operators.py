"""What every framework's adapter needs to know of an operator, beyond its signature."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...schema.model.operator import Operator
from ...schema.model.signature import ListType, Type, without_optional
from ..python.converters import takes_lone_value
from ..python.model import METHOD, PACKAGE, Function, Overload

if TYPE_CHECKING:
    from ...schema.model.contract import TensorSpec


class Entry(NamedTuple):
    """A declared overload, and the parser's that calls it: itself, or its twin with no `out`."""

    operator: Operator
    overload: Overload

    @property
    def out(self) -> tuple[str, ...]:
        """The arguments that the parser takes together, as `out`."""
        takes_out = self.overload.is_out or self.operator is not self.overload.operator
        return out_parts(self.overload) if takes_out else ()


class TensorFacts(NamedTuple):
    """As the fields of `Argument` in adapters/common/description.py."""

    layout: tuple[int, int] | None = None
    dtype: str = ""
    on_host: bool = False
    leading: tuple[int, int] | None = None


def callable_entries(
    operators: Sequence[Operator], functions: Sequence[Function]
) -> dict[str, Entry]:
    """By full name. A generated `out` overload has no entry of its own."""
    declared = {each.full_name: each for each in operators}
    return {
        signature.full_name: Entry(declared[signature.full_name], overload)
        for function in functions
        for overload in function.overloads
        for signature in (overload.signature, overload.out_twin)
        if signature and signature.full_name in declared and not overload.deprecation
    }


def out_parts(overload: Overload) -> tuple[str, ...]:
    if not (overload.is_out or overload.out_twin):
        return ()
    return tuple(each.name for each in overload.parameters[-1].arguments)


def tensor_facts(operator: Operator, name: str, is_argument: bool = True) -> TensorFacts:
    contract = operator.contract
    specs = (contract.arguments if is_argument else contract.results) if contract else ()
    spec = next((each for each in specs if each.name == name), None)
    if operator.elementwise:
        return TensorFacts(dtype=_fixed_dtype(spec) if spec else "", leading=(0, 0))
    if spec is None:
        # A kernel that declares nothing is most likely to be right for contiguous tensors.
        is_converted = not is_argument or name == operator.signature.arguments[0].name
        return TensorFacts((-1, 1), leading=(0, 0) if operator.is_cast and is_converted else None)
    return TensorFacts(
        None if name in operator.copied else _layout(spec),
        _fixed_dtype(spec),
        spec.cpu,
        _leading(spec) if operator.batchable else None,
    )


def lone_value_count(type_: Type) -> int:
    """The N of an `int[N]`, for which one number may stand."""
    inner = without_optional(type_)
    return (inner.size or 0) if isinstance(inner, ListType) and takes_lone_value(inner) else 0


def paths_in_kind(function: Function) -> list[str]:
    """The function's places in the extension at which results take the kind of an argument."""
    return [
        name if place == PACKAGE else f"{place}.{name}"
        for place in function.places
        if place != METHOD and all(each.result_model for each in function.overloads_at(place))
        for name in dict.fromkeys((function.name, function.python_name))
    ]


def _layout(spec: TensorSpec) -> tuple[int, int] | None:
    if not spec.has_layout:
        return None
    if spec.channels_last:
        return 1, spec.aligned or 1
    strides = [each.text if each else "" for each in spec.strides or ()]
    is_last = "1" not in strides or strides[-1] == "1"
    return -1 if is_last else strides.index("1") - len(strides), spec.aligned or 1


def _fixed_dtype(spec: TensorSpec) -> str:
    dtypes = {shape.dtype for shape in spec.shapes}
    only = dtypes.pop()
    return only.name if only.source.value == "concrete" and not dtypes else ""


def _leading(spec: TensorSpec) -> tuple[int, int] | None:
    from ...schema.model.shape import Wildcard

    dimensions = spec.shapes[0].dimensions
    if Wildcard.LEADING not in dimensions:
        return None
    before = dimensions.index(Wildcard.LEADING)
    return before, len(dimensions) - before - 1
