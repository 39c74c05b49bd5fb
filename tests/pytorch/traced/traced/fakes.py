"""Fake kernels for the operators with no contract, and one that disagrees with the real one."""

import torch

torch.library.register_fake("traced::wrong_fake", lambda x: x.new_empty(x.shape[0] + 1))
torch.library.register_fake("traced::add_all", lambda xs: xs[0].new_empty(xs[0].shape))


@torch.library.register_fake("traced::multiples")
def _multiples(x, count, step):
    return [x.new_empty(x.shape) for _ in range(count)]


@torch.library.register_fake("traced::maybe_twice")
def _maybe_twice(x, twice):
    return x.new_empty(x.shape), x.new_empty(x.shape) if twice else None
