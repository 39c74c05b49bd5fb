"""Runs a function on stand-ins for its arguments, and makes a model of what it did."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import Enum
from typing import Any, TypeGuard

import numpy as np
import onnx

from .. import _C
from ._graph import DynamicAxes, Graph
from ._trace import Trace


def trace_model(
    fn: Callable[..., object], args: object, opset: int, dynamic_axes: DynamicAxes
) -> onnx.ModelProto:
    trace = Trace(Graph(opset, dynamic_axes))
    arguments = args if isinstance(args, tuple | list) else (args,)
    stand_ins = _map_leaves(arguments, lambda leaf: _stand_in(trace, leaf))
    with trace.watching():
        results = fn(*stand_ins)
    _map_leaves(results, lambda leaf: _add_output(trace, leaf))
    return trace.graph.to_model()


def _stand_in(trace: Trace, argument: object) -> object:
    if _is_tensor(argument):
        return trace.add_input(argument)
    if hasattr(argument, "__dlpack__") and not isinstance(argument, type | np.generic):
        return trace.add_input(_C.as_tensor(argument))
    if _may_hide_tensors(argument):
        raise TypeError(
            f"export(): cannot look for tensors inside a {type(argument).__name__}; "
            "pass them in tuples, lists or dicts"
        )
    return argument


def _may_hide_tensors(argument: object) -> bool:
    """Tensors inside an object of unknown structure would be taken for constants."""
    if callable(argument) or isinstance(argument, str | bytes | range | Enum):
        return False
    has_attributes = hasattr(argument, "__dict__") or hasattr(argument, "__slots__")
    return has_attributes or isinstance(argument, Iterable)


def _add_output(trace: Trace, result: object) -> None:
    if not _is_tensor(result):
        raise TypeError(f"export(): fn must return tensors, not {type(result).__name__}")
    trace.add_output(result)


def _is_tensor(value: object) -> TypeGuard[_C.Tensor]:
    """Whether `value` is a Tensor of this package, or of another that was built with it."""
    return hasattr(type(value), "_add_tracer")


def _map_leaves(tree: Any, function: Callable[[object], object]) -> Any:
    if isinstance(tree, dict):
        return {key: _map_leaves(value, function) for key, value in tree.items()}
    if isinstance(tree, tuple | list):
        items = [_map_leaves(item, function) for item in tree]
        return getattr(tree, "_make", type(tree))(items)
    return function(tree)
