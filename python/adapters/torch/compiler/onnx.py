"""Translates the package's operators for `torch.onnx.export`."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import Any

import numpy as np
import torch
from onnxscript import evaluator, ir

from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Argument, Values
from ...onnx.graphs import build, cast_node
from ...onnx.nodes import has_node, node_for
from ...onnx.sizes import Described, Size, describe_results, operand
from ..definitions.operator import Operator, define_helper, helper_schema
from ..definitions.registry import Registry
from .rewrites import Trace, add_rewrite


def translation_table(registry: Registry) -> dict[Any, Callable[..., Any]]:
    table = {}
    draws = count()
    for full_name, operator in registry.operators.items():
        is_ordered_write = operator.written and operator.described.has_effect
        if has_node(full_name) and not is_ordered_write:
            needs_twin = operator.written or operator.described.has_effect
            table[_plain_twin(operator) if needs_twin else operator.op] = _translator(
                operator, draws
            )
    return table


class _Builder:
    """Adds to the nodes that the exporter is recording for one call."""

    def add_numbers(self, numbers: Any) -> Any:
        return self.add_node("Constant", [], 1, {"value": ir.tensor(np.array(numbers))}, "")[0]

    def add_node(
        self,
        op_type: str,
        inputs: Sequence[Any],
        output_count: int,
        attributes: dict[str, Any],
        domain: str,
    ) -> Sequence[Any]:
        version = 1 if domain else None
        node = ir.node(
            op_type, inputs, attributes, domain=domain, num_outputs=output_count, version=version
        )
        recorder: Any = evaluator.default()
        recorder.nodes.append(node)
        return node.outputs

    def element_type(self, dtype: str) -> int:
        return int(ir.tensor(torch.empty(0, dtype=getattr(torch, dtype))).dtype)


def _translator(operator: Operator, draws: Iterator[int]) -> Callable[..., Any]:
    described = operator.described

    def translate(*args: Any, **kwargs: Any) -> Any:
        given = operator.by_name(args, kwargs)
        values = {each.name: _plain(each, given[each.name]) for each in described.arguments}
        if described.is_cast:
            (result,) = filter(None, _results(operator, values))
            node = cast_node(values[operator.names[0]], result.dtype)
        else:
            node = node_for(described, values)
        if described.is_random and node.domain:
            node.attributes["_draw"] = next(draws)  # The exporter merges nodes that look alike.
        present = [True] * len(operator.results)
        if any(each.type != "Tensor" for each in operator.results):
            present = [each is not None for each in _results(operator, values)]
        present += [True for name in operator.written for _ in leaves(values[name])]
        made = iter(build(node, sum(present), _Builder()) if any(present) else ())
        outputs = [next(made) if each else ir.Value() for each in present]
        return outputs if operator.written or len(outputs) > 1 else outputs[0]

    return translate


def _plain(argument: Argument, given: Any) -> Any:
    """The exporter gives a dtype as ONNX's, or as -1 for none, and its kin as text."""

    def convert(value: Any) -> Any:
        if isinstance(value, ir.DataType):
            return value.numpy().name
        return None if value == -1 else str(value).removeprefix("torch.")

    is_named = argument.type.startswith(("ScalarType", "Device", "Layout", "MemoryFormat"))
    if argument.name == "dtype" and argument.type.endswith("?") and isinstance(given, int):
        is_named = is_named or given == -1
    return map_leaves(convert if is_named else lambda each: each, given)


def _results(operator: Operator, values: Values) -> list[Described | None]:
    def tensor(value: Any) -> Any:
        sizes = [each if isinstance(each, int) else each.value for each in value.shape]
        return operand(Described(value.dtype.numpy().name, sizes), [None] * len(sizes))

    def number(value: Any) -> Any:
        return Size(value.name or "", None) if isinstance(value, ir.Value) else value

    described = operator.described
    stand_ins = {
        each.name: map_leaves(tensor if each.holds_tensors else number, values[each.name])
        for each in described.arguments
    }
    return describe_results(described, stand_ins)


@cache
def _plain_twin(operator: Operator) -> Any:
    """The exporter translates no operator that writes or draws, so it is shown one in its place.

    The twin of one that writes returns a list: the new values, and then the results.
    """
    unwritten = (each._replace(written=False) for each in operator.described.arguments)
    returns = ["Tensor[]"] if operator.written else [each.type for each in operator.results]
    schema = helper_schema(f"_for_onnx_{operator.key.replace('.', '_')}", unwritten, returns)

    def on_copies(*args: Any) -> Any:
        values = operator.by_name(args, {})
        copies = {each: map_leaves(torch.clone, values[each]) for each in operator.written}
        output = operator.dispatch(values | copies)
        results = unpacked(output, len(operator.results))
        return [*leaves(list(copies.values())), *results] if copies else output

    twin = define_helper(operator.handle, schema, on_copies, on_copies)

    def as_twin(trace: Trace, values: Values) -> Any:
        if not torch.onnx.is_in_onnx_export():
            return NotImplemented
        output = trace.add(twin, *values.values())
        if not operator.written:
            return output
        rest = iter(output)
        for tensor in leaves([values[each] for each in operator.written]):
            trace.add(torch.ops.aten.copy_.default, tensor, next(rest))
        return packed(list(rest))

    add_rewrite(operator, as_twin)
    return twin
