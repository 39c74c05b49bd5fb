"""Registers in Python what its C++ leaves out."""

import torch

from . import _C, bound

__all__ = ["_C", "bound"]


@torch.library.register_fake("shelf::scaled")
def _scaled_fake(x, by=2.0, *, dims=(0,)):
    return torch.empty_like(x)


def _keep_factor(ctx, inputs, keyword_only_inputs, output):
    ctx.by = inputs[1]


torch.library.register_autograd(
    "shelf::scaled", lambda ctx, grad: (grad.flip(0) * ctx.by, None), setup_context=_keep_factor
)
