"""The kernel for `torch.autocast`, of an operator that has the `autocast` key."""

from functools import partial, reduce
from typing import Any

import torch
from torch import Tensor

from ...common.calls import leaves, map_leaves, packed, unpacked
from ...common.description import Argument, Values
from .. import private
from ..definitions.operator import Operator

KEYS = {"cpu": "AutocastCPU", "cuda": "AutocastCUDA"}
_CASTABLE = (torch.float32, torch.float16, torch.bfloat16)


def pending_device(operator: Operator, values: Values) -> str:
    """The type of device for which `run_autocast` has yet to get this call, or ""."""
    if operator.described.autocast is None or operator.is_overridden:
        return ""
    present = {each.device.type for each in operator.tensors_in(values)}
    return next((each for each in KEYS if each in present and torch.is_autocast_enabled(each)), "")


def run_autocast(operator: Operator, device: str, /, *args: Any, **kwargs: Any) -> Any:
    rule = operator.described.autocast
    assert rule is not None
    values = operator.by_name(args, kwargs)

    def is_castable(tensor: Tensor) -> bool:
        return tensor.dtype in _CASTABLE and tensor.device.type == device

    def cast(tensor: Tensor, dtype: torch.dtype) -> Tensor:
        return tensor.to(dtype) if is_castable(tensor) and dtype in _CASTABLE else tensor

    # A cast of a written argument would take the write, and one that the contract fixes follows it.
    dtype = torch.float32 if rule.to == "float32" else torch.get_autocast_dtype(device)
    if rule.to == "promote":
        free = leaves([values[each.name] for each in operator.read if not each.dtype])
        dtypes = [each.dtype for each in free if is_castable(each)]
        dtype = reduce(torch.promote_types, dtypes or [dtype])

    def for_kernel(argument: Argument, tensor: Tensor) -> Tensor:
        return cast(tensor, getattr(torch, argument.dtype) if argument.dtype else dtype)

    with private.without_key(KEYS[device]):
        output = operator.dispatch(operator.map_tensors(for_kernel, values, operator.read))
        model = values[rule.result_like] if rule.result_like else None
        if model is None:
            return output
        results = unpacked(output, len(operator.results))
        return packed([map_leaves(partial(cast, dtype=model.dtype), each) for each in results])
