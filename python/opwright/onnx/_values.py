"""Knows which tensors depend on a model's inputs, and the graph's value for each."""

from typing import NoReturn

from .._C import Tensor
from ._graph import Graph, Value


class TracedValues:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.refusal: RuntimeError | None = None
        # By identity. Holding each tensor stops its identity from passing to a later one.
        self._traced: dict[int, tuple[Value, Tensor]] = {}

    def is_traced(self, tensor: Tensor) -> bool:
        return tensor._identity() in self._traced

    def bind(self, tensor: Tensor, value: Value) -> None:
        self._traced[tensor._identity()] = value, tensor

    def value(self, tensor: Tensor) -> Value:
        """A tensor that is not traced becomes a constant."""
        if self.is_traced(tensor):
            return self._traced[tensor._identity()][0]
        return self.graph.add_constant(tensor)

    def refuse(self, reason: str) -> NoReturn:
        """The first refusal is kept, in case the traced function catches it."""
        self.refusal = self.refusal or RuntimeError(f"export(): {reason}")
        raise self.refusal
