"""Adds the node that a package's own adapter makes of one of its calls."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from .._adapters.common.calls import leaves, map_leaves
from .._C import Tensor
from ._graph import dtype_name
from ._values import TracedValues


def is_random(name: str, package: str, position: int) -> bool:
    """Whether the overload at that position of a package's function draws random numbers."""
    described = _adapter(package, "operators")
    form = next(each for each in described.FUNCTIONS if each.name == name).forms[position]
    overloads = filter(None, (form.overload, form.out_overload))
    return any(described.OPERATORS[each].is_random for each in overloads)


class ReportedCall:
    """A call that has been made. `position` is its overload's, and `given` goes by parameter."""

    def __init__(
        self, trace: TracedValues, name: str, package: str, position: int, given: Mapping[int, Any]
    ) -> None:
        self.trace, self.name, self.package = trace, name, package
        self.operator, self.values = self._adapter("onnx.calls").resolve(name, position, given)

    def add_node(self, outputs: Sequence[Tensor]) -> bool:
        """`outputs` are the tensors that it returned. The result is whether it has a node."""
        if self.operator is None:
            return False
        trace, graph = self.trace, self.trace.graph
        written = [*leaves([self.values[each] for each in self.operator.written])]
        if not all(map(trace.is_traced, written)):
            trace.refuse(f"{self.name}() writes to a constant; make that tensor an input")
        identities = {each._identity() for each in written}
        tensors = [*written, *(each for each in outputs if each._identity() not in identities)]
        try:
            node = self._adapter("onnx.nodes").node_for(self.operator, self._mapped(trace.value))
        except ValueError as error:
            trace.refuse(str(error))
        if written and not node.domain:
            trace.refuse(f"{self.name}() writes to an argument, which an ONNX node cannot do")
        if not tensors:
            return True
        made = self._adapter("onnx.graphs").build(node, len(tensors), graph)
        if node.domain:
            before = [graph.describe(trace.value(each)) for each in written]
            for value, (dtype, sizes) in zip(made, before + self._results(), strict=True):
                graph.declare(value, dtype, sizes)
        for tensor, value in zip(tensors, made, strict=True):
            graph.complete(value, tensor)
            trace.bind(tensor, value)
        return True

    def _results(self) -> list[Any]:
        sizes = self._adapter("onnx.sizes")

        def operand(tensor: Tensor) -> Any:
            described = sizes.Described(dtype_name(tensor.dtype), tensor.shape)
            if self.trace.is_traced(tensor):
                described = sizes.Described(*self.trace.graph.describe(self.trace.value(tensor)))
            return sizes.operand(described, tensor.shape)

        return [*filter(None, sizes.describe_results(self.operator, self._mapped(operand)))]

    def _mapped(self, function: Callable[[Tensor], Any]) -> dict[str, Any]:
        tensors = [each.name for each in self.operator.arguments if each.holds_tensors]
        return {
            **self.values,
            **{name: map_leaves(function, self.values[name]) for name in tensors},
        }

    def _adapter(self, module: str) -> Any:
        return _adapter(self.package, module)


def _adapter(package: str, module: str) -> Any:
    return import_module(f"{package}._adapters.{module}")
