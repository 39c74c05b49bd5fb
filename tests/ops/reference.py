"""Runs the same expression on our tensors and on PyTorch's, and compares the outcomes."""

import numpy as np
import torch

import opwright as ow

FLOATS = ["float16", "bfloat16", "float32", "float64"]
INTEGERS = ["int8", "int16", "int32", "int64", "uint8"]
DTYPES = ["bool", *INTEGERS, *FLOATS, "complex64", "complex128"]


def name_of(value):
    return str(value).rpartition(".")[2]


def pair(values, device, dtype=None):
    """The values as our tensor on `device` and as PyTorch's, with equal strides."""
    theirs = torch.as_tensor(values).to(dtype and getattr(torch, dtype), copy=True)
    return ow.from_dlpack(theirs.clone()).to(device), theirs


def counting(*shape):
    return np.arange(np.prod(shape, dtype=int), dtype=np.float32).reshape(shape)


def assert_same(ours, theirs, device):
    assert ours.device == ow.device(device)
    assert (tuple(ours.shape), name_of(ours.dtype)) == (theirs.shape, name_of(theirs.dtype))
    np.testing.assert_equal(ours.cpu().tolist(), theirs.tolist())


def assert_same_strides(ours, theirs):
    """A stride that is never stepped along may be anything."""
    if theirs.numel():
        stepped = [dim for dim, size in enumerate(theirs.shape) if size > 1]
        assert [ours.stride(dim) for dim in stepped] == [theirs.stride(dim) for dim in stepped]
