"""Exports a function over tensors as an ONNX model. Needs the `onnx` package."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import IO

__all__ = ["export"]


def export(
    fn: Callable[..., object],
    args: object,
    path: str | PathLike[str] | IO[bytes],
    opset: int = 19,
    *,
    dynamic_axes: Mapping[str, Mapping[int, str] | Sequence[int]] | None = None,
) -> None:
    """Call `fn(*args)` once, and write the same computation to `path` as an ONNX model.

    `args` is a tuple or list, or one tensor. Each tensor in it becomes an input of the model, and
    each tensor that `fn` returns an output. `dynamic_axes` says which sizes may vary, as in
    `{"input_0": {0: "batch"}}`. Nothing is written if the export fails.
    """
    # Imported here, so that tools can look through this module where `onnx` is missing.
    from onnx import save_model

    from ._function import trace_model

    save_model(trace_model(fn, args, opset, dynamic_axes or {}), path, format="protobuf")
