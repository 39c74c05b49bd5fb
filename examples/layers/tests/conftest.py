"""The devices and layouts that the kernels are tested on."""

import pytest
import torch


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def on_each_device(request):
    torch.manual_seed(0)
    with torch.device(request.param):
        yield


@pytest.fixture(params=["contiguous", "channels last", "gaps"])
def lay_out(request):
    """A function that gives a tensor's values in another layout, and passes gradients back."""

    def rearranged(x):
        if request.param == "gaps":
            return torch.stack([x, x], dim=-1)[..., 0]
        if request.param == "channels last" and x.dim() > 1:
            return x.movedim(1, -1).contiguous().movedim(-1, 1)
        return x

    return rearranged
