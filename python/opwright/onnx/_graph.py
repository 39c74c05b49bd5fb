"""Collects inputs, nodes and outputs into an ONNX model that is valid for one opset."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count

import onnx
from onnx import TensorProto, helper, numpy_helper

from .._C import Tensor, dtype, from_dlpack

_OLDEST_OPSET = 7  # ONNX Runtime loads nothing older.
_INITIALIZERS_IR_VERSION = 4  # Before it, each constant had to be an input too.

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


class Graph:
    """A model under construction. Values are known by their names."""

    def __init__(self, opset: int) -> None:
        if isinstance(opset, bool) or not isinstance(opset, int):
            raise TypeError(f"export(): opset must be an int, not {type(opset).__name__}")
        newest = onnx.defs.onnx_opset_version()
        if not _OLDEST_OPSET <= opset <= newest:
            raise ValueError(f"export(): opset must be {_OLDEST_OPSET} to {newest}, not {opset}")
        self._opset = opset
        self._graph = onnx.GraphProto(name="main")
        self._names = (f"value_{number}" for number in count())

    def add_input(self, example: Tensor) -> str:
        name = f"input_{len(self._graph.input)}"
        self._graph.input.append(self._describe(name, example))
        return name

    def add_output(self, value: str, example: Tensor) -> None:
        self._graph.output.append(self._describe(value, example))

    def add_constant(self, tensor: Tensor) -> str:
        self._element_type(tensor.dtype)
        name = next(self._names)
        values = from_dlpack(tensor).cpu().numpy()
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def add_node(self, op_type: str, inputs: Sequence[str], output_count: int) -> list[str]:
        outputs = [next(self._names) for _ in range(output_count)]
        self._graph.node.append(helper.make_node(op_type, inputs, outputs))
        return outputs

    def add_cast(self, value: str, source: dtype, target: dtype) -> str:
        if source == target:
            return value
        if "complex" in _name(source) + _name(target):
            raise TypeError(f"export(): ONNX has no Cast from {_name(source)} to {_name(target)}")
        attributes = {"to": self._element_type(target)}
        if _name(target) == "float8_e5m2":
            attributes["saturate"] = 0  # It overflows to infinity, where ONNX would clamp.
        [result] = self.add_node("Cast", [value], 1)
        self._graph.node[-1].attribute.extend(
            helper.make_attribute(key, setting) for key, setting in attributes.items()
        )
        return result

    def to_model(self) -> onnx.ModelProto:
        if not self._graph.output:
            raise ValueError("export(): fn returned no tensor")
        opsets = [helper.make_opsetid("", self._opset)]
        ir_version = max(helper.find_min_ir_version_for(opsets), _INITIALIZERS_IR_VERSION)
        model = helper.make_model(
            self._graph, opset_imports=opsets, ir_version=ir_version, producer_name="opwright"
        )
        try:
            onnx.checker.check_model(model, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise ValueError(f"export(): not valid in opset {self._opset}: {error}") from error
        return model

    def _describe(self, name: str, example: Tensor) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, self._element_type(example.dtype), example.shape)

    def _element_type(self, element: dtype) -> int:
        name = _name(element)
        if name not in _ELEMENT_TYPES:
            raise TypeError(f"export(): {name} cannot be exported")
        element_type, first_opset = _ELEMENT_TYPES[name]
        if self._opset < first_opset:
            raise ValueError(
                f"export(): {name} needs opset {first_opset} or later, not {self._opset}"
            )
        return element_type


def _name(element: dtype) -> str:
    return str(element).rpartition(".")[2]
