"""What the tests of the PyTorch adapter share."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

needs_torchscript = pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="it was removed")


def doubles(*shape, seed=0):
    return torch.randn(shape, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))


def compiled(function, backend="aot_eager", **options):
    torch.compiler.reset()
    # The compiler takes a Python function, and not one of the extension's.
    return torch.compile(
        lambda *args: function(*args),  # noqa: PLW0108
        fullgraph=True,
        backend=backend,
        **options,
    )


class Calls(TorchDispatchMode):
    """Lists the test library's operators as they reach their kernels."""

    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func.namespace == "traced":
            self.names.append(func.name().removeprefix("traced::"))
        return func(*args, **kwargs or {})
