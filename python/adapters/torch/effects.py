"""Has the compiler make each call of a random or result-less operator once, and in its turn."""

from typing import Any

import torch

from ..common.calls import leaves
from . import private
from .layouts import define_kept_copy
from .operator import Operator


def register_effect(operator: Operator) -> None:
    torch.fx.node.has_side_effect(operator.op)
    if operator.written:
        _fence_writes(operator)
    else:
        private.register_effect(operator.op)


def _fence_writes(operator: Operator) -> None:
    """PyTorch orders no operator that writes, so one goes between two copies that it does order."""
    fence = _define_fence(operator)

    def functionalize(mode: Any, op: Any, types: Any, args: Any, kwargs: Any) -> Any:
        def run(step: Any, *values: Any, **options: Any) -> Any:
            return mode.__torch_dispatch__(step, types, values, options)

        values = operator.by_name(args, kwargs or {})
        written = list(leaves([values[name] for name in operator.written]))
        for tensor in written:
            run(torch.ops.aten.copy_.default, tensor, run(fence, tensor))
        output = run(op, *args, **kwargs or {})
        for tensor in written:
            run(fence, tensor)
        return output

    torch.library.register_torch_dispatch(
        operator.op, private.FunctionalMode, functionalize, lib=operator.library.handle
    )


def _define_fence(operator: Operator) -> Any:
    fence = define_kept_copy(operator.library.handle, f"_fence_{operator.key.replace('.', '_')}")
    torch.fx.node.has_side_effect(fence)
    private.register_effect(fence)
    return fence
