"""The node for a call. csrc/hosts/library/onnxruntime/attributes.h describes our own kind."""

import struct
from typing import Any

from ..common.calls import leaves, map_leaves
from ..common.description import Argument, Operator, Values
from ..common.names import Missing, Names
from ..common.symbols import Symbols
from .graphs import Node
from .support import CONSTANTS, DOMAIN, OWN, STANDARD

_PLAIN = (bool, int, float, complex, str)
_INT64 = range(-(2**63), 2**63)
_FLOAT32_MAX = 3.4028234663852886e38


def has_node(full_name: str) -> bool:
    return full_name in OWN or full_name in STANDARD


def node_for(operator: Operator, values: Values) -> Node:
    """`values` has every argument: a graph's values, numbers, and names for dtypes and such."""
    values = {each.name: _typed(each, values[each.name]) for each in operator.arguments}
    if operator.full_name in STANDARD:
        return _standard_node(operator, values)
    inputs: list[Any] = []
    attributes = {}
    for argument in operator.arguments:
        value = values[argument.name]
        inputs += [each for each in leaves(value) if not isinstance(each, _PLAIN)]
        if argument.type.removesuffix("?") != "Tensor" or value is None:
            attributes[argument.name] = value if _is_native(argument, value) else _spelt(value)
    return Node(operator.full_name, inputs, attributes, DOMAIN)


def _standard_node(operator: Operator, values: Values) -> Node:
    for each in (argument for argument in operator.arguments if not argument.holds_tensors):
        if not all(isinstance(leaf, _PLAIN) for leaf in leaves(values[each.name])):
            raise ValueError(
                f"{operator.name}(): its `onnx` key needs the value of '{each.name}', which "
                "depends on a dynamic axis"
            )
    v = Names(values, Symbols())
    node: Node | Missing = v.evaluate(lambda: STANDARD[operator.full_name](v))
    if isinstance(node, Missing):
        raise ValueError(f"{operator.name}(): its `onnx` key {node.value}")
    return node


def _typed(argument: Argument, value: Any) -> Any:
    kind = argument.type.rstrip("?[]")
    if kind == "Generator" and value is not None:
        raise ValueError(f"a model cannot hold a generator: leave out '{argument.name}'")
    if kind in ("Layout", "MemoryFormat"):
        return map_leaves(CONSTANTS.__getitem__, value)
    cast = {"float": float, "complex": complex, "int": int, "bool": bool}.get(kind)
    return map_leaves(lambda each: cast(each) if cast and isinstance(each, _PLAIN) else each, value)


def _is_native(argument: Argument, value: Any) -> bool:
    """Whether one of ONNX's own attribute types holds the value exactly."""
    if argument.type == "str":
        return True
    items = value if isinstance(value, list) else [value]
    if items and all(type(each) is float for each in items):
        return all(map(_is_float32, items))
    kind = bool if argument.type.startswith("bool") else int
    return bool(items) and all(type(each) is kind and int(each) in _INT64 for each in items)


def _is_float32(number: float) -> bool:
    return abs(number) <= _FLOAT32_MAX and struct.unpack("f", struct.pack("f", number)) == (number,)


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, complex):
        return repr((value.real, value.imag))
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return repr(value) if value is None or isinstance(value, _PLAIN) else "input"
