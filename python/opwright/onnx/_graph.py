"""Collects inputs, nodes and outputs into an ONNX model that is valid for one opset."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, cast

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.shape_inference import InferenceError, infer_node_outputs

from .._adapters.onnx.graphs import build, cast_node
from .._C import Tensor, dtype, from_dlpack

_OLDEST_OPSET = 7  # ONNX Runtime loads nothing older.
_INITIALIZERS_IR_VERSION = 4  # Before it, each constant had to be an input too.
_LONGEST_SHAPE = 64  # Only a constant that could be a shape bears on shape inference.
_INVALID = (onnx.checker.ValidationError, InferenceError)

# Each dtype's ONNX type, and the first opset that has it.
_ELEMENT_TYPES = {
    "bool": (TensorProto.BOOL, 1),
    "int8": (TensorProto.INT8, 1),
    "int16": (TensorProto.INT16, 1),
    "int32": (TensorProto.INT32, 1),
    "int64": (TensorProto.INT64, 1),
    "uint8": (TensorProto.UINT8, 1),
    "uint16": (TensorProto.UINT16, 1),
    "uint32": (TensorProto.UINT32, 1),
    "uint64": (TensorProto.UINT64, 1),
    "float16": (TensorProto.FLOAT16, 1),
    "float32": (TensorProto.FLOAT, 1),
    "float64": (TensorProto.DOUBLE, 1),
    "complex64": (TensorProto.COMPLEX64, 1),
    "complex128": (TensorProto.COMPLEX128, 1),
    "bfloat16": (TensorProto.BFLOAT16, 13),
    "float8_e4m3fn": (TensorProto.FLOAT8E4M3FN, 19),
    "float8_e5m2": (TensorProto.FLOAT8E5M2, 19),
}


_DTYPES: dict[int, str] = {number: name for name, (number, _) in _ELEMENT_TYPES.items()}

DynamicAxes = Mapping[str, Mapping[int, str] | Sequence[int]]
Sizes = Sequence[int | str | None]


@dataclass(frozen=True)
class Value:
    name: str


class Graph:
    """A model under construction. A size that varies has a name."""

    def __init__(self, opset: int, dynamic_axes: DynamicAxes) -> None:
        if isinstance(opset, bool) or not isinstance(opset, int):
            raise TypeError(f"export(): opset must be an int, not {type(opset).__name__}")
        newest = onnx.defs.onnx_opset_version()
        if not _OLDEST_OPSET <= opset <= newest:
            raise ValueError(f"export(): opset must be {_OLDEST_OPSET} to {newest}, not {opset}")
        self._opset = opset
        self._dynamic_axes = dict(dynamic_axes)
        self._graph = onnx.GraphProto(name="main")
        self._values = (Value(f"value_{number}") for number in count())
        self._types: dict[str, onnx.TypeProto] = {}
        self._small_constants: dict[str, TensorProto] = {}

    def add_input(self, example: Tensor) -> Value:
        value = Value(f"input_{len(self._graph.input)}")
        sizes = with_dynamic_axes(value.name, example.shape, self._dynamic_axes.pop(value.name, ()))
        self.declare(value, dtype_name(example.dtype), sizes)
        self._graph.input.append(self._info(value.name))
        return value

    def add_output(self, value: Value) -> None:
        self._graph.output.append(self._info(value.name))

    def add_constant(self, tensor: Tensor) -> Value:
        self.element_type(dtype_name(tensor.dtype))
        return self.add_numbers(from_dlpack(tensor).cpu().numpy())

    def add_numbers(self, numbers: Any) -> Value:
        value, array = next(self._values), np.asarray(numbers)
        self._graph.initializer.append(numpy_helper.from_array(array, value.name))
        self.declare(value, array.dtype.name, array.shape)
        if array.size <= _LONGEST_SHAPE:
            self._small_constants[value.name] = self._graph.initializer[-1]
        return value

    def add_node(
        self,
        op_type: str,
        inputs: Sequence[Value | None],
        output_count: int,
        attributes: Mapping[str, Any] | None = None,
        domain: str = "",
    ) -> list[Value]:
        outputs = [next(self._values) for _ in range(output_count)]
        given, made = ([each.name if each else "" for each in side] for side in (inputs, outputs))
        node = helper.make_node(op_type, given, made, domain=domain or None)
        node.attribute.extend(helper.make_attribute(*each) for each in (attributes or {}).items())
        self._graph.node.append(node)
        if not domain:
            self._infer(node)
        return outputs

    def add_cast(self, value: Value, source: dtype, target: dtype) -> Value:
        if source == target:
            return value
        before, after = dtype_name(source), dtype_name(target)
        if "complex" in before + after:
            raise TypeError(f"export(): ONNX has no Cast from {before} to {after}")
        [result] = build(cast_node(value, after), 1, self)
        self.declare(result, after, self.describe(value)[1])
        return cast(Value, result)

    def declare(self, value: Value, element: str, sizes: Sizes) -> None:
        named = [f"{value.name}_size{at}" if s is None else s for at, s in enumerate(sizes)]
        self._types[value.name] = helper.make_tensor_type_proto(self.element_type(element), named)

    def describe(self, value: Value) -> tuple[str, Sizes]:
        known = self._types.get(value.name, onnx.TypeProto()).tensor_type
        sizes = [
            d.dim_value if d.HasField("dim_value") else d.dim_param or None for d in known.shape.dim
        ]
        return _DTYPES.get(known.elem_type, ""), sizes

    def complete(self, value: Value, example: Tensor) -> None:
        """Fill in what inference has left open, from the tensor that the operator gave."""
        sizes = self.describe(value)[1]
        if len(sizes) != example.ndim:
            sizes = [None] * example.ndim
        fixed = [
            n if isinstance(size, int) else size
            for size, n in zip(sizes, example.shape, strict=True)
        ]
        self.declare(value, dtype_name(example.dtype), fixed)

    def to_model(self) -> onnx.ModelProto:
        graph = self._graph
        if not graph.output:
            raise ValueError("export(): fn returned no tensor")
        for name in self._dynamic_axes:
            inputs = ", ".join(each.name for each in graph.input)
            raise ValueError(f"export(): dynamic_axes names {name!r}, but the inputs are {inputs}")
        # ONNX Runtime learns from these what a custom operator gives.
        inner = {name for node in graph.node if node.domain for name in node.output}
        inner -= {each.name for each in graph.output}
        graph.value_info.extend(map(self._info, sorted(inner)))
        opsets = [helper.make_opsetid("", self._opset)]
        ir_version = max(helper.find_min_ir_version_for(opsets), _INITIALIZERS_IR_VERSION)
        domains = sorted({node.domain for node in graph.node} - {""})
        opsets += [helper.make_opsetid(each, 1) for each in domains]
        model = helper.make_model(
            graph, opset_imports=opsets, ir_version=ir_version, producer_name="opwright"
        )
        try:
            onnx.checker.check_model(model, full_check=True)
        except _INVALID as error:
            raise ValueError(f"export(): not valid in opset {self._opset}: {error}") from error
        return model

    def element_type(self, name: str) -> int:
        if name not in _ELEMENT_TYPES:
            raise TypeError(f"export(): {name} cannot be exported")
        element_type, first_opset = _ELEMENT_TYPES[name]
        if self._opset < first_opset:
            raise ValueError(
                f"export(): {name} needs opset {first_opset} or later, not {self._opset}"
            )
        return element_type

    def _infer(self, node: onnx.NodeProto) -> None:
        """What is wrong with a node is left for the checker to say."""
        types = {name: self._types.get(name, onnx.TypeProto()) for name in node.input if name}
        with suppress(onnx.defs.SchemaError, *_INVALID):
            schema = onnx.defs.get_schema(node.op_type, self._opset)
            self._types |= infer_node_outputs(schema, node, types, self._small_constants)

    def _info(self, name: str) -> onnx.ValueInfoProto:
        return helper.make_value_info(name, self._types[name])


def with_dynamic_axes(name: str, shape: Sizes, axes: Mapping[int, str] | Sequence[int]) -> Sizes:
    sizes = list(shape)
    for axis in axes:
        if not (isinstance(axis, int) and -len(sizes) <= axis < len(sizes)):
            raise ValueError(f"export(): {name} has shape {shape}, and so no axis {axis!r}")
        label = axes[axis] if isinstance(axes, Mapping) else f"{name}_size{axis % len(sizes)}"
        if not (isinstance(label, str) and label):
            raise TypeError(f"export(): axis {axis} of {name} needs a name, not {label!r}")
        sizes[axis] = label
    return sizes


def dtype_name(element: dtype) -> str:
    return str(element).rpartition(".")[2]
