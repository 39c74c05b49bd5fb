"""Makes PyTorch's own values of a call's arrays and of the schema's constants."""

from functools import partial
from importlib import import_module
from typing import Any

import torch
from torch.utils.dlpack import from_dlpack

from ...common.calls import leaves, map_leaves
from ...common.description import Argument, Form, Values

PACKAGE = __name__.rpartition("._adapters.")[0]
extension: Any = import_module(f"{PACKAGE}._C")

_DLPACK_CPU = 1
_NAMED_CONSTANTS = ("ScalarType", "Layout", "MemoryFormat")


def own_name(stem: str) -> str:
    """For an operator that serves the whole package, which may share its namespace with others."""
    return f"_{stem}_{PACKAGE.replace('.', '_')}"


def is_inexact(tensor: torch.Tensor) -> bool:
    return tensor.is_floating_point() or tensor.is_complex()


def cast_to(derivative: torch.Tensor, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """That of a real tensor is the real part."""
    return (derivative if dtype.is_complex else derivative.real).to(device, dtype)


def default_of(argument: Argument) -> Any:
    return constant(argument.default, argument.type)


def constant(value: Any, type_: str) -> Any:
    kind = type_.rstrip("?[]")
    if kind == "Device":
        return map_leaves(torch.device, value)
    return (
        map_leaves(lambda name: getattr(torch, name), value) if kind in _NAMED_CONSTANTS else value
    )


def with_torch_tensors(function: str, form: Form, given: Values) -> Values:
    """`given`, in which another framework's arrays have been replaced."""
    for name, type_, _, written in form.parameters:
        if name in given and type_.startswith("Tensor") and _is_foreign(given[name]):
            # PyTorch may have to copy such an array, and knows no read-only memory.
            if written:
                raise TypeError(
                    f"{function}(): argument '{name}' is written, so it must be a "
                    "torch.Tensor in a call that has to go through PyTorch"
                )
            given[name] = map_leaves(partial(_as_tensor, _records_grad(given)), given[name])
    return given


def _records_grad(given: Values) -> bool:
    tensors = [each for each in leaves([*given.values()]) if isinstance(each, torch.Tensor)]
    return torch.is_grad_enabled() and any(each.requires_grad for each in tensors)


def _is_foreign(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return any(_is_foreign(each) for each in value)
    return not (value is None or isinstance(value, (torch.Tensor, torch.fx.Proxy)))


def _as_tensor(may_be_saved: bool, array: Any) -> Any:
    """By way of our own tensor, which exports nothing that PyTorch would abort on."""
    if not _is_foreign(array):
        return array
    # Autograd would not notice a later write to the array. On a device, PyTorch would let go of it
    # while a kernel still reads it.
    is_shared = not may_be_saved and array.__dlpack_device__()[0] == _DLPACK_CPU
    return from_dlpack(extension.from_dlpack(array, copy=None if is_shared else True))
