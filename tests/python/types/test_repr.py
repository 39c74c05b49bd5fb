"""A tensor prints as PyTorch's does."""

import math

import pytest
import torch

import opwright as ow

RANDOM = torch.randn(2000, generator=torch.Generator().manual_seed(0), dtype=torch.float64)


@pytest.mark.parametrize(
    "theirs",
    [
        torch.tensor(2.5),
        torch.tensor([True, False]),
        torch.tensor([[1, -200], [3, 4]]),
        torch.tensor([0.0, 1, -20, math.inf, -math.inf, math.nan]),
        torch.tensor([0.0, 1e-5, 1]),
        torch.tensor([1.0, 2000]),
        torch.tensor([1e300, -1e-300], dtype=torch.float64),
        torch.tensor([1 + 2j, -30 - 0.5j]),
        torch.zeros(2, 2, 2, dtype=torch.bfloat16),
        torch.zeros(0),
        torch.zeros(0, 3, dtype=torch.int64),
        torch.arange(100, dtype=torch.uint8),
        torch.arange(8000).view(10, 2, 20, 20),
        RANDOM,
        RANDOM[:36].view(3, 12).float(),
        RANDOM.view(40, 50).half().T,
        torch.empty(2, 3, device="meta", dtype=torch.int8),
    ],
    ids=lambda tensor: f"{tensor.dtype}{list(tensor.shape)}",
)
def test_a_strided_tensor_prints_as_in_pytorch(theirs):
    meta = ow.empty(theirs.shape, dtype=theirs.dtype, device="meta")
    ours = meta if theirs.is_meta else ow.from_dlpack(theirs)
    assert repr(ours).replace("opwright", "torch") == repr(theirs)
    assert str(ours) == repr(ours)


def test_a_sparse_tensor_shows_its_parts():
    assert repr(ow.tensor([[0, 3], [4, 0]]).to_sparse()) == (
        "tensor(indices=tensor([[0, 1],\n"
        "                       [1, 0]]),\n"
        "       values=tensor([3, 4]), size=(2, 2), dtype=opwright.int64,\n"
        "       layout=opwright.sparse_coo)"
    )


def test_a_quantized_tensor_shows_its_values_and_quantizer():
    x = ow.quantize_per_tensor(ow.tensor([0.5, 1.0]), 0.5, 3, ow.quint8)
    assert repr(x) == "tensor([0.5000, 1.0000], dtype=opwright.quint8, scale=0.5, zero_point=3)"


def test_values_that_cannot_be_read_or_abridged_are_left_out():
    opaque = ow.empty(2, dtype=ow.float8_e8m0fnu)
    assert repr(opaque) == "tensor(..., size=(2,), dtype=opwright.float8_e8m0fnu)"
    assert repr(ow.ones(()).expand([2] * 50)).startswith("tensor(...,")
    assert len(repr(ow.ones(()).expand(2**30, 2**30))) < 400
