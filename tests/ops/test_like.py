"""The factories that take their defaults from a tensor, against PyTorch."""

import numpy as np
import pytest
import torch

import opwright as ow
from tests.ops.reference import assert_same, assert_same_strides, counting, pair

FACTORIES = {
    "new_empty": lambda module, x, **options: x.new_empty(2, 3, **options).fill_(4),
    "new_empty_strided": lambda module, x, **options: x.new_empty_strided(
        (2, 3), (1, 4), **options
    ).fill_(4),
    "new_zeros": lambda module, x, **options: x.new_zeros((2, 3), **options),
    "new_ones": lambda module, x, **options: x.new_ones((), **options),
    "new_full": lambda module, x, **options: x.new_full([3], 2.5, **options),
    "new_tensor": lambda module, x, **options: x.new_tensor([[1.5, 2]], **options),
    "empty_like": lambda module, x, **options: module.empty_like(x, **options).fill_(4),
    "zeros_like": lambda module, x, **options: module.zeros_like(x, **options),
    "ones_like": lambda module, x, **options: module.ones_like(x, **options),
    "full_like": lambda module, x, **options: module.full_like(x, 2.5, **options),
}


@pytest.mark.parametrize("make", FACTORIES.values(), ids=FACTORIES)
def test_absent_options_are_those_of_self(make, device):
    ours, theirs = (x.permute(2, 0, 1) for x in pair(counting(2, 3, 4), device, "int16"))
    assert_same(make(ow, ours), make(torch, theirs), device)
    assert_same_strides(make(ow, ours), make(torch, theirs))
    assert_same(make(ow, ours, dtype=float), make(torch, theirs, dtype=float), device)
    assert_same(make(ow, ours, device="cpu"), make(torch, theirs), "cpu")


@pytest.mark.parametrize("memory_format", ["contiguous_format", "channels_last"])
def test_a_memory_format_overrides_the_strides_of_self(memory_format, device):
    ours, theirs = (x.transpose(0, 3) for x in pair(counting(2, 3, 4, 5), device))
    assert_same_strides(
        ow.ones_like(ours, memory_format=getattr(ow, memory_format)),
        torch.ones_like(theirs, memory_format=getattr(torch, memory_format)),
    )


def test_an_array_gives_an_array_of_its_kind():
    np.testing.assert_array_equal(
        ow.full_like(np.zeros(2, np.int8), 3), np.full(2, 3, np.int8), strict=True
    )
