"""Follows the values that depend on a model's inputs from one operator call to the next."""

from __future__ import annotations

import copy
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

from .._C import Tensor, strided
from ._calls import Reported
from ._graph import Graph, Value


class Trace:
    """Builds a graph from what the runtime reports to `on_call`, `on_exit` and `on_size`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # By identity. Holding each tensor stops its identity from passing to a later one.
        self._traced: dict[int, tuple[Value, Tensor]] = {}
        self._refusal: RuntimeError | None = None
        # Making a node takes calls and reads sizes, none of which is the function's doing.
        self._own_work = threading.local()

    def add_input(self, example: Tensor) -> Tensor:
        """Return the tensor that stands for a new input.

        It is a copy, so that an example passed twice is two inputs, and the caller's is unchanged.
        """
        if example.layout != strided:
            raise TypeError(f"export(): inputs must be strided, not {example.layout}")
        stand_in = copy.deepcopy(example)
        self.bind(stand_in, self.graph.add_input(stand_in))
        return stand_in

    def add_output(self, result: Tensor) -> None:
        self.graph.add_output(self.value(result))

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
        self,
        name: str,
        op_type: str | None,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        details: tuple[str, int, Mapping[int, Any]] | None = None,
    ) -> None:
        """An extension of the first release gives no `details`."""
        if not any(map(self.is_traced, inputs)):
            return
        with self._working():
            if op_type in ("Cast", "Identity"):
                self._convert(inputs[0], outputs)
            elif op_type:
                self._add_plain_node(name, op_type, inputs, outputs)
            elif not (details and Reported(self, name, *details).add_node(outputs)):
                self.refuse(f"a traced value passes through {name}(), which has no ONNX mapping")

    def on_exit(self, route: str, tensor: Tensor) -> None:
        if self.is_traced(tensor):
            self.refuse(f"a traced value leaves through {route}, and would become a constant")

    def on_size(self, tensor: Tensor, axis: int) -> None:
        """An `axis` of -1 stands for them all."""
        if not self.is_traced(tensor) or getattr(self._own_work, "is_going_on", False):
            return
        for at, size in enumerate(self.graph.describe(self.value(tensor))[1]):
            if axis in (at, -1) and not isinstance(size, int):
                self.refuse(
                    f"the size of axis {at} of a traced value is read, and would become a constant "
                    "though it varies; size(axis) reads an axis that does not"
                )

    def is_traced(self, tensor: Tensor) -> bool:
        return tensor._identity() in self._traced

    def bind(self, tensor: Tensor, value: Value) -> None:
        self._traced[tensor._identity()] = value, tensor

    def value(self, tensor: Tensor) -> Value:
        if self.is_traced(tensor):
            return self._traced[tensor._identity()][0]
        return self.graph.add_constant(tensor)

    def refuse(self, reason: str) -> NoReturn:
        self._refusal = self._refusal or RuntimeError(f"export(): {reason}")
        raise self._refusal

    @contextmanager
    def _working(self) -> Iterator[None]:
        self._own_work.is_going_on = True
        try:
            yield
        finally:
            self._own_work.is_going_on = False

    def _add_plain_node(
        self, name: str, op_type: str, inputs: Sequence[Tensor], outputs: Sequence[Tensor]
    ) -> None:
        if not outputs or _identities(outputs) & _identities(inputs):
            self.refuse(f"{name}() writes to an argument, which an ONNX node cannot do")
        values = self.graph.add_node(op_type, [self.value(x) for x in inputs], len(outputs))
        for output, value in zip(outputs, values, strict=True):
            self.graph.complete(value, output)
            self.bind(output, value)

    def _convert(self, source: Tensor, outputs: Sequence[Tensor]) -> None:
        # Further tensor arguments lend only their dtype and device, as in `constant.to(x)`.
        if self.is_traced(source):
            for output in outputs:
                value = self.graph.add_cast(self.value(source), source.dtype, output.dtype)
                self.bind(output, value)


def _identities(tensors: Sequence[Tensor]) -> set[int]:
    return {tensor._identity() for tensor in tensors}
