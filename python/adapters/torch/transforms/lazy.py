"""The kernels for tensors whose memory does not hold their values: conjugated, negated or zeros.

PyTorch's own fallbacks would give zeros one element of memory, and expect an operator that writes
to return what it wrote.
"""

from typing import Any

import torch
from torch import Tensor

from ...common.description import Argument, Layout
from .. import private
from ..definitions.layouts import conformed, is_flagged, run_on_copies
from ..definitions.operator import Operator


def run_resolved(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    return run_on_copies(operator, operator.by_name(args, kwargs), operator.tensors, _resolved)


def run_filled(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    with private.without_key("ZeroTensor"):
        values = operator.by_name(args, kwargs)
        return operator.dispatch(operator.map_tensors(_filled, values, operator.read))


KERNELS = {"Conjugate": run_resolved, "Negative": run_resolved, "ZeroTensor": run_filled}


def _resolved(tensor: Tensor, layout: Layout | None) -> Tensor:
    return conformed(tensor.resolve_conj().resolve_neg(), layout) if is_flagged(tensor) else tensor


def _filled(_: Argument, tensor: Tensor) -> Tensor:
    if not private.is_zero_tensor(tensor):
        return tensor
    return torch.empty_strided(
        tensor.shape, tensor.stride(), dtype=tensor.dtype, device=tensor.device
    ).zero_()
