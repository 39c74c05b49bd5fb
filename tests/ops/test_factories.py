"""New tensors from sizes, and the sizes and values that they refuse."""

import math

import numpy as np
import pytest
import torch

import opwright as ow


@pytest.mark.parametrize("name", ["zeros", "ones"])
@pytest.mark.parametrize("shape", [(), (5,), (2, 0, 3), (2, 3, 1, 4), (1,) * 64])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "bfloat16", "float32", "complex128"])
def test_filled_tensors_match_pytorch(name, shape, dtype):
    ours = getattr(ow, name)(shape, dtype=getattr(ow, dtype))
    theirs = getattr(torch, name)(shape, dtype=getattr(torch, dtype))
    assert (ours.shape, ours.stride()) == (theirs.shape, theirs.stride())
    assert ours.tolist() == theirs.tolist()


def test_empty_takes_a_memory_format_or_strides():
    expected = torch.empty(2, 3, 4, 5, memory_format=torch.channels_last).stride()
    assert ow.empty(2, 3, 4, 5, memory_format=ow.channels_last).stride() == expected
    assert ow.empty_strided((2, 3), (1, 7)).fill_(4).tolist() == [[4] * 3] * 2


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(True, "bool"), (np.True_, "bool"), (3, "int64"), (0.5, "float32"), (2j, "complex64")],
)
def test_full_takes_its_dtype_from_the_kind_of_value(value, dtype):
    x = ow.full((1,), value)
    assert (x.dtype, x.item()) == (getattr(ow, dtype), value)


@pytest.mark.parametrize(
    ("value", "dtype", "expected"),
    [
        (2**70, "float64", 2.0**70),
        (2**64 - 1, "uint64", 2**64 - 1),
        (-(2**63), "int64", -(2**63)),
        (2**53 + 1, "int64", 2**53 + 1),
        (2049 + 2**-30, "float16", 2050),
        (1e10, "float16", math.inf),
        (-7.9, "int8", -7),
        (255.9, "uint8", 255),
    ],
)
def test_full_keeps_the_whole_value(value, dtype, expected):
    assert ow.full((1,), value, dtype=dtype).item() == expected


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (256, "uint8"),
        (-1, "uint8"),
        (2**63, None),
        (2**70, None),
        (-(2**63) - 1, "int64"),
        (2.0**63, "int64"),
        (math.nan, "int32"),
    ],
)
def test_full_refuses_a_value_that_does_not_fit(value, dtype):
    with pytest.raises(OverflowError, match="does not fit"):
        ow.full((1,), value, dtype=dtype)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: ow.zeros((2, True)), TypeError, "size"),
        (lambda: ow.zeros(2, -1), ValueError, "negative size -1"),
        (lambda: ow.empty(2**63), OverflowError, "size|int64"),
        (lambda: ow.empty(2**40, 2**40), ValueError, "too large"),
        (lambda: ow.empty(0, 2**40, 2**40), ValueError, "too large"),
        (lambda: ow.empty(2**62), ValueError, "too large"),
        (lambda: ow.empty(2**55), MemoryError, "allocate|memory"),
        (lambda: ow.empty([1] * 65), ValueError, "at most 64 dimensions"),
        (lambda: ow.empty_strided((2,), (-1,)), ValueError, "negative stride"),
        (lambda: ow.empty_strided((2,), (1, 1)), ValueError, "differ in length"),
        (lambda: ow.empty_strided((3,), (2**62,)), ValueError, "too large"),
        (lambda: ow.full((1,), 1j, dtype=ow.float32), TypeError, "complex"),
        (lambda: ow.empty(1, dtype=ow.qint8), TypeError, "scale"),
        (lambda: ow.empty(1, device="xla"), RuntimeError, "built without XLA"),
        (lambda: ow.empty(1, device="meta", pin_memory=True), RuntimeError, "only CPU"),
    ],
)
def test_bad_input_gets_a_clear_error(make, error, message):
    with pytest.raises(error, match=message):
        make()
