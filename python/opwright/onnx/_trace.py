"""Follows the values that depend on a model's inputs from one operator call to the next."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from .._C import Tensor, strided
from ._graph import Graph


class Trace:
    """Builds a graph from what the runtime reports to `on_call` and `on_exit`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # By identity. Holding each tensor stops its identity from passing to a later one.
        self._traced: dict[int, tuple[str, Tensor]] = {}
        self._refusal: RuntimeError | None = None

    def add_input(self, example: Tensor) -> Tensor:
        """Return the tensor that stands for a new input.

        It is a copy, so that an example passed twice is two inputs, and the caller's is unchanged.
        """
        if example.layout != strided:
            raise TypeError(f"export(): inputs must be strided, not {example.layout}")
        stand_in = copy.deepcopy(example)
        self._bind(stand_in, self.graph.add_input(stand_in))
        return stand_in

    def add_output(self, result: Tensor) -> None:
        self.graph.add_output(self._value(result), result)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Receive the reports of every extension that an input belongs to."""
        with ExitStack() as stack:
            for tensor_type in {type(tensor) for _, tensor in self._traced.values()}:
                tensor_type._add_tracer(self)
                stack.callback(tensor_type._remove_tracer, self)
            try:
                yield
            finally:
                # The function, or NumPy on its behalf, may have caught the refusal and gone on.
                if self._refusal is not None:
                    raise self._refusal

    def on_call(
        self, name: str, op_type: str | None, inputs: Sequence[Tensor], outputs: Sequence[Tensor]
    ) -> None:
        if not any(map(self._is_traced, inputs)):
            return
        if op_type is None:
            self._refuse(f"a traced value passes through {name}(), which has no ONNX mapping")
        if op_type in ("Cast", "Identity"):
            self._convert(inputs[0], outputs)
            return
        if not outputs or _identities(outputs) & _identities(inputs):
            self._refuse(f"{name}() writes to an argument, which an ONNX node cannot do")
        values = self.graph.add_node(op_type, [self._value(x) for x in inputs], len(outputs))
        for output, value in zip(outputs, values, strict=True):
            self._bind(output, value)

    def on_exit(self, route: str, tensor: Tensor) -> None:
        if self._is_traced(tensor):
            self._refuse(f"a traced value leaves through {route}, and would become a constant")

    def _convert(self, source: Tensor, outputs: Sequence[Tensor]) -> None:
        # Further tensor arguments lend only their dtype and device, as in `constant.to(x)`.
        if self._is_traced(source):
            for output in outputs:
                value = self.graph.add_cast(self._value(source), source.dtype, output.dtype)
                self._bind(output, value)

    def _is_traced(self, tensor: Tensor) -> bool:
        return tensor._identity() in self._traced

    def _bind(self, tensor: Tensor, value: str) -> None:
        self._traced[tensor._identity()] = value, tensor

    def _value(self, tensor: Tensor) -> str:
        if self._is_traced(tensor):
            return self._traced[tensor._identity()][0]
        return self.graph.add_constant(tensor)

    def _refuse(self, reason: str) -> NoReturn:
        self._refusal = self._refusal or RuntimeError(f"export(): {reason}")
        raise self._refusal


def _identities(tensors: Sequence[Tensor]) -> set[int]:
    return {tensor._identity() for tensor in tensors}
