"""Follows the values that depend on a model's inputs from one operator call to the next."""

import copy
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from .._C import Tensor, strided
from ._calls import ReportedCall, is_random
from ._graph import Graph
from ._values import TracedValues


class Trace(TracedValues):
    """Builds a graph from what the runtime reports to `on_call`, `on_exit` and `on_size`."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        # Making a node takes calls and reads sizes, none of which is the function's doing.
        self._thread = threading.local()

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
        """Receive the reports of every loaded extension, since any may have a random operator."""
        with ExitStack() as stack:
            for tensor_type in _tensor_types():
                tensor_type._add_tracer(self)
                stack.callback(tensor_type._remove_tracer, self)
            try:
                yield
            finally:
                # The function, or NumPy on its behalf, may have caught the refusal and gone on.
                if self.refusal is not None:
                    raise self.refusal

    def on_call(
        self,
        name: str,
        op_type: str | None,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        details: tuple[str, int, Mapping[int, Any]],
    ) -> None:
        """`details` has the package, the overload's position and the arguments by parameter."""
        is_traced = any(map(self.is_traced, inputs))
        if self._is_making_node or not (is_traced or is_random(name, *details[:2])):
            return
        with self._making_node():
            if op_type in ("Cast", "Identity") and is_traced:
                self._convert(inputs[0], outputs)
            elif not ReportedCall(self, name, *details).add_node(outputs):
                subject = "a traced value passes through" if is_traced else "numbers are drawn by"
                self.refuse(f"{subject} {name}(), which has no ONNX mapping")

    def on_exit(self, route: str, tensor: Tensor) -> None:
        if self.is_traced(tensor):
            self.refuse(f"a traced value leaves through {route}, and would become a constant")

    def on_size(self, tensor: Tensor, axis: int) -> None:
        """An `axis` of -1 stands for them all."""
        if not self.is_traced(tensor) or self._is_making_node:
            return
        for at, size in enumerate(self.graph.describe(self.value(tensor))[1]):
            if axis in (at, -1) and not isinstance(size, int):
                self.refuse(
                    f"the size of axis {at} of a traced value is read, and would become a constant "
                    "though it varies; size(axis) reads an axis that does not"
                )

    @property
    def _is_making_node(self) -> bool:
        return getattr(self._thread, "is_making_node", False)

    @contextmanager
    def _making_node(self) -> Iterator[None]:
        self._thread.is_making_node = True
        try:
            yield
        finally:
            self._thread.is_making_node = False

    def _convert(self, source: Tensor, outputs: Sequence[Tensor]) -> None:
        # Further tensor arguments lend only their dtype and device, as in `constant.to(x)`.
        if self.is_traced(source):
            for output in outputs:
                value = self.graph.add_cast(self.value(source), source.dtype, output.dtype)
                self.bind(output, value)


def _tensor_types() -> set[type[Tensor]]:
    extensions = (each for name, each in sys.modules.copy().items() if name.endswith("._C"))
    types: Iterator[Any] = (getattr(each, "Tensor", None) for each in extensions)
    return {each for each in types if hasattr(each, "_add_tracer")}
