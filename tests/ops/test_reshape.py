"""view and reshape, against PyTorch."""

import math
import random

import numpy as np
import pytest
import torch

import opwright as ow
from tests.ops.reference import assert_same, assert_same_strides, counting, pair


def random_shape(rng, count):
    shape = [1] * rng.randint(1, 4)
    for prime in (2, 3):
        while count % prime == 0:
            shape[rng.randrange(len(shape))] *= prime
            count //= prime
    if rng.random() < 0.3:
        shape[rng.randrange(len(shape))] = -1
    return shape


def test_a_view_is_made_exactly_when_pytorch_makes_one(device):
    rng = random.Random(0)
    for _ in range(400):
        order = rng.sample(range(3), 3) if rng.random() < 0.4 else [0, 1, 2]
        part = tuple(rng.choice(np.s_[:, :, ::2, :1, 1:]) for _ in range(3))
        ours, theirs = (x.permute(order)[part] for x in pair(counting(2, 4, 3), device))
        if rng.random() < 0.2:
            ours, theirs = (x.expand(2, 3, *x.shape) for x in (ours, theirs))
        shape = random_shape(rng, math.prod(theirs.shape))
        result, expected = ours.reshape(shape), theirs.reshape(shape)
        assert_same(result, expected, device)
        assert_same_strides(result, expected)
        if expected.data_ptr() == theirs.data_ptr():
            assert result.data_ptr() == ours.view(*shape).data_ptr() == ours.data_ptr()
        else:
            with pytest.raises(ValueError, match="reshape"):
                ours.view(shape)


@pytest.mark.parametrize(
    ("before", "after"), [((), (1, 1)), ((1, 1), ()), ((), (-1,)), ((0, 3), (2, -1, 3))]
)
def test_scalars_and_empty_tensors(before, after, device):
    ours, theirs = pair(counting(*before), device)
    assert_same(ours.view(after), theirs.view(after), device)


@pytest.mark.parametrize(
    ("count", "shape"),
    [(6, (4,)), (6, (4, -1)), (6, (-1, -1)), (6, (-2, -3)), (0, (0, -1)), (0, (2**32, 2**32))],
)
def test_a_shape_that_does_not_fit_is_refused(count, shape):
    for method in (ow.Tensor.view, ow.Tensor.reshape):
        with pytest.raises(ValueError, match=str(shape[0])):
            method(ow.zeros(count), shape)


@pytest.mark.parametrize("dtype", ["int32", "uint8", "int16", "int64", "complex128"])
def test_viewing_as_a_dtype_shares_the_bytes(dtype, device):
    ours, theirs = (x[1:, 4:] for x in pair(counting(3, 8), device))
    result, expected = ours.view(getattr(ow, dtype)), theirs.view(getattr(torch, dtype))
    assert_same(result, expected, device)
    assert (result.stride(), result.data_ptr()) == (expected.stride(), ours.data_ptr())


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (np.s_[0, 0], "0 dimensions"),
        (np.s_[:, ::2], "stride of 1"),
        (np.s_[0, :3], "last dimension"),
        (np.s_[:, :2], "strides of whole"),
        (np.s_[0, 1:3], "aligned"),
    ],
)
def test_a_wider_dtype_needs_whole_aligned_elements(part, message):
    with pytest.raises(ValueError, match=message):
        ow.zeros(2, 5)[part].view(ow.float64)


def test_any_nonzero_byte_viewed_as_bool_is_true(device):
    flags = ow.tensor([0, 2, 128], dtype=ow.uint8, device=device).view(ow.bool)
    assert flags.int().cpu().tolist() == [0, 1, 1]
    assert ow.tensor([4, 5, 6], device=device)[flags].cpu().tolist() == [5, 6]


@pytest.mark.parametrize("shape", [(3, 2, 1), (1, 3, 1, 2, 1, 1), (3, 2)])
def test_dimensions_of_size_one_get_pytorchs_strides(shape, device):
    ours, theirs = (x.permute(2, 0, 1) for x in pair(counting(2, 1, 3), device))
    assert ours.view(shape).stride() == theirs.view(shape).stride()
