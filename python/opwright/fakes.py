"""Keeps `opwright.to` exact when PyTorch has to see it. `opwright.torch` imports this.

PyTorch's own `to` rounds some casts twice and keeps some strides that it was asked to change, so
it is left only the moves between devices, and the making of tensors that we cannot borrow.
"""

from importlib import import_module
from typing import Any

import torch

_terms: Any = import_module("opwright._adapters.common.description")
_private: Any = import_module("opwright._adapters.torch.private")
_library: Any = import_module("opwright._adapters.torch.registration.library").library()
_extension: Any = import_module("opwright._C")
_to = _extension._find_overload("to.dtype", True)

_EXACT_DTYPES = tuple(
    getattr(torch, name)
    for name, value in vars(_extension).items()
    if isinstance(value, _extension.dtype) and hasattr(torch, name)
)
# Every library casts to these in the same way.
_WIDE = (torch.bool, torch.float32, torch.float64, torch.complex64, torch.complex128)
_TRACING_TENSORS = tuple(filter(None, _private.TRACING_TENSORS))
_CAST = _terms.Operator(
    "_cast",
    (_terms.Argument("x", "Tensor", leading=(0, 0)), _terms.Argument("dtype", "ScalarType")),
    outputs=(_terms.Output("result", leading=(0, 0)),),
    returns=(0,),
    gradients=(_terms.Formula(("x",), lambda v, xp, ops: v["grad"], seeds=("grad",)),),
    tangents=(_terms.Formula(("result",), lambda v, xp, ops: v["x_t"], seeds=("x_t",)),),
    is_cast=True,
    batchable=True,
)
_cast = _library.define(
    _CAST,
    "_cast(Tensor x, ScalarType dtype) -> Tensor",
    direct=lambda x, dtype: _to(x, dtype, False, True),
    fake=lambda x, dtype: torch.empty_like(x, dtype=dtype),
).op


def _convert(given: dict[str, Any]) -> Any:
    source, model = given["self"], given.get("tensor")
    dtype = given.get("dtype") if model is None else model.dtype
    device = given.get("device") if model is None else model.device
    if isinstance(source, torch.fx.Proxy):
        options = {name: value for name, value in given.items() if name not in ("self", "tensor")}
        return torch.ops.aten.to.dtype_layout(
            source, **{**options, "dtype": dtype, "device": device}
        )
    if given.get("layout") not in (None, source.layout):
        raise ValueError(
            f"to(): cannot change the layout from {source.layout} to {given['layout']}"
        )

    result = source
    if dtype is not None and dtype != source.dtype:
        is_ours = _is_plain(source) and _has_kernel(source, dtype)
        result = (_cast if is_ours else _theirs)(source, dtype)
    if device is not None:
        result = result.to(device, non_blocking=given.get("non_blocking", False))
    memory_format = given.get("memory_format")
    if memory_format not in (None, torch.preserve_format):
        result = result.contiguous(memory_format=memory_format)
    if given.get("pin_memory"):
        result = result.pin_memory()
    return result.clone() if given.get("copy") and result is source else result


def _theirs(source: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """PyTorch makes a result of the right kind. Its values are replaced where ours may differ."""
    result = source.to(dtype)
    is_rounded_once = source.dtype == torch.float32 and dtype in (torch.float16, torch.bfloat16)
    if _has_kernel(source, dtype) and not (is_rounded_once or dtype in _WIDE):
        _values(result).copy_(_cast(_values(source), dtype))
    return result


def _values(tensor: torch.Tensor) -> torch.Tensor:
    tensor = tensor.detach()
    if tensor.is_sparse:
        return tensor._values()
    return tensor.values() if tensor.is_nested or tensor.layout != torch.strided else tensor


def _is_plain(source: torch.Tensor) -> bool:
    is_dense = source.layout == torch.strided and not source.is_nested
    return is_dense and type(source) in (torch.Tensor, torch.nn.Parameter, *_TRACING_TENSORS)


def _has_kernel(source: torch.Tensor, dtype: torch.dtype) -> bool:
    return source.device.type in ("cpu", "cuda") and {source.dtype, dtype} <= {*_EXACT_DTYPES}


for _name in ("to.device", "to.dtype", "to.other", "to.dtype_layout"):
    _library.replacements[_name] = _convert
