"""causal_conv against PyTorch's convolution."""

import layers
import layers.torch
import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

pytestmark = pytest.mark.usefixtures("on_each_device")


def reference(x, weight, bias=None, silu=False):
    padded = functional.pad(x.double(), (weight.shape[1] - 1, 0))
    y = functional.conv1d(padded, weight.double()[:, None], groups=len(weight))
    y = y if bias is None else y + bias[:, None]
    return (functional.silu(y) if silu else y).to(x.dtype)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("width", [2, 3, 4])
@pytest.mark.parametrize("full", [False, True], ids=["plain", "bias and silu"])
def test_values(lay_out, dtype, width, full):
    x, weight = torch.randn(2, 5, 19, dtype=dtype), torch.randn(5, width, dtype=dtype)
    bias = lay_out(torch.randn(5, dtype=dtype)) if full else None
    result = layers.causal_conv(lay_out(x), lay_out(weight), bias, silu=full)
    assert_close(result, reference(x, weight, bias, full))
    assert result.stride() == torch.empty_like(lay_out(x)).stride()


def test_dropout_zeroes_its_share_and_scales_the_rest():
    x, weight = torch.randn(4, 50, 500), torch.randn(50, 3)
    result = layers.causal_conv(x, weight, dropout=0.25)
    kept = result != 0
    assert_close(result, reference(x, weight) * kept / 0.75)
    assert kept.float().mean().item() == pytest.approx(0.75, abs=0.01)
    assert not layers.causal_conv(x, weight, dropout=1).any()


def test_a_seed_gives_the_same_result_in_every_layout(lay_out):
    x, weight = torch.randn(2, 5, 19), torch.randn(5, 4)
    torch.manual_seed(1)
    first, second = (layers.causal_conv(x, weight, dropout=0.5) for _ in range(2))
    assert not torch.equal(first, second)
    generator = torch.Generator().manual_seed(1)
    assert torch.equal(
        layers.causal_conv(lay_out(x), weight, dropout=0.5, generator=generator), first
    )


def test_a_compiled_function_draws_as_the_plain_one_does():
    def twice(x, weight):
        return [layers.causal_conv(x, weight, dropout=0.5) for _ in range(2)]

    x, weight, results = torch.randn(2, 5, 19), torch.randn(5, 4), []
    for function in (twice, torch.compile(twice, fullgraph=True, backend="aot_eager")):
        torch.manual_seed(1)
        results.append(function(x, weight))
    assert_close(*results, atol=0, rtol=0)


def test_another_width_is_refused():
    with pytest.raises(ValueError, match="width"):
        layers.causal_conv(np.ones((1, 2, 9), np.float32), np.ones((2, 5), np.float32))
