"""A call as ONNX nodes, before either exporter has put them in its graph."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol


class Node(NamedTuple):
    """An input is a graph's value, a node with one output, numbers, or None if it is left out."""

    op_type: str
    inputs: Sequence[Any]
    attributes: dict[str, Any]
    domain: str = ""


class Builder(Protocol):
    def add_numbers(self, numbers: Any) -> Any: ...

    def add_node(
        self,
        op_type: str,
        inputs: Sequence[Any],
        output_count: int,
        attributes: dict[str, Any],
        domain: str,
    ) -> Sequence[Any]: ...

    def element_type(self, dtype: str) -> int: ...


def cast_node(source: Any, dtype: str) -> Node:
    """Our casts to float8_e5m2 overflow to infinity, where ONNX would clamp."""
    return Node("Cast", [source], {"to": dtype, "saturate": 0 if dtype == "float8_e5m2" else None})


def build(node: Node, output_count: int, builder: Builder) -> Sequence[Any]:
    """Add the node after those that it reads, and return its outputs."""

    def value(given: Any) -> Any:
        if isinstance(given, Node):
            return build(given, 1, builder)[0]
        return builder.add_numbers(given) if isinstance(given, int | float | list) else given

    inputs = [value(each) for each in node.inputs]
    while inputs and inputs[-1] is None:
        inputs.pop()
    attributes = {name: each for name, each in node.attributes.items() if each is not None}
    for name in ("to", "dtype") if not node.domain else ():
        if isinstance(attributes.get(name), str):
            attributes[name] = builder.element_type(attributes[name])
    return builder.add_node(node.op_type, inputs, output_count, attributes, node.domain)
