"""Tensors from Python numbers and nested sequences, against PyTorch."""

import collections
import itertools

import ml_dtypes
import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.samples import grid, misaligned

NUMBERS = [True, 2, 3.5, 1 + 2j, np.True_, np.uint8(4), np.int8(-5), np.int32(6), np.int64(7)]
NUMBERS += [np.float16(0.5), np.float32(1.5), np.float64(2.5), np.complex64(1j), np.complex128(2j)]


def assert_same(ours, theirs):
    assert str(ours.dtype).split(".")[1] == str(theirs.dtype).split(".")[1]
    assert ours.shape == theirs.shape
    assert ours.tolist() == theirs.tolist()


def test_a_mixture_gets_the_dtype_that_pytorch_infers():
    for pair in itertools.product(NUMBERS, repeat=2):
        dtype = torch.promote_types(*(torch.tensor(number).dtype for number in pair))
        plain = [n.item() if isinstance(n, np.generic) else n for n in pair]
        assert_same(ow.tensor(list(pair)), torch.tensor(plain, dtype=dtype))


@pytest.mark.filterwarnings("ignore:Creating a tensor from a list")
@pytest.mark.parametrize(
    "data",
    [
        3,
        np.float64(2),
        [],
        [[], []],
        ((1, 2), [3, 4.0]),
        range(4),
        [range(2), collections.deque([5, 6])],
        [2**70, 1.0],
        [grid()[0], grid("float64")[1, ::-1].copy()],
        [torch.tensor(1), torch.tensor(2.5)],
        [grid("int16").T],
        [[1, 2], np.array([3, 4], np.uint8)],
    ],
    ids=repr,
)
def test_nested_data_is_read_as_pytorch_reads_it(data):
    assert_same(ow.tensor(data), torch.tensor(data))


def test_elements_may_be_our_tensors_odd_arrays_and_ml_dtypes_scalars():
    rows = [ow.ones(2), np.array([2, 3], ">f4"), misaligned(np.array([4, 5], np.float32))]
    assert ow.tensor(rows).tolist() == [[1, 1], [2, 3], [4, 5]]
    assert ow.tensor([ml_dtypes.bfloat16(1.5)]).dtype is ow.bfloat16


def test_a_given_dtype_is_reached_in_one_rounding():
    assert ow.tensor([2049 + 2**-30], dtype=ow.float16).tolist() == [2050]
    assert ow.tensor([2**64 - 1], dtype=ow.uint64).tolist() == [2**64 - 1]


def containing_itself(*before):
    data = list(before)
    data.append(data)
    return data


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("data", "error", "cause"),
    [
        ("12", TypeError, "string"),
        ([1, b"2"], TypeError, "string"),
        ([[1], np.str_("2")], TypeError, "string"),
        ([None], TypeError, "NoneType"),
        ({1: 2}, TypeError, "dict"),
        ([np.timedelta64(1, "s")], TypeError, "timedelta64"),
        ([[1, 2], [3]], ValueError, "ragged.*length 2 at dimension 1.*length 1"),
        ([[1], 2.0], ValueError, "ragged"),
        ([1.0, [2]], ValueError, "ragged"),
        ([[], [1]], ValueError, "ragged"),
        ([np.ones(2), np.ones(3)], ValueError, r"ragged.*\(3,\)"),
        (containing_itself(), ValueError, "contains itself"),
        (containing_itself(1), ValueError, "contains itself"),
        (nested(65), ValueError, "64 dimensions"),
        ([2**63], OverflowError, "does not fit in int64"),
        ([-(2**63) - 1], OverflowError, "does not fit in int64"),
        ([[[0] * 2**20] * 2**20] * 2**20, MemoryError, "memory"),
        ([torch.ones((), requires_grad=True)], RuntimeError, "requires grad"),
    ],
    ids=itertools.count(),
)
def test_bad_data_is_refused_with_its_cause(data, error, cause):
    with pytest.raises(error, match=cause):
        ow.tensor(data)


def test_a_list_that_shrinks_while_it_is_read_is_an_error():
    class Shrinker:
        def __index__(self):
            data.clear()
            return 1

    data = [Shrinker(), 2.0, 3.0]
    with pytest.raises(IndexError):
        ow.tensor(data)
