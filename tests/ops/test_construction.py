"""tensor, as_tensor and from_numpy, against PyTorch."""

import numpy as np
import pytest
import torch

import opwright as ow
from tests.ops.reference import DTYPES, assert_same, assert_same_strides, counting, pair

DATA = [
    True, 3, 2.5, 1j, [], [[], []], [True, 2], [1, 2.5], ((1, 2), [3, 4j]), range(3),
    np.float64(1.5), np.int16(3), [np.float16(1), np.float16(2)], [np.float64(0.1), 1.0],
    counting(2, 3).T, np.array(7, np.uint8), torch.arange(6).reshape(2, 3).T,
]  # fmt: skip


@pytest.mark.parametrize("data", DATA, ids=str)
def test_the_dtype_is_inferred(data, device):
    expected = torch.as_tensor(data)
    for construct in (ow.tensor, ow.as_tensor):
        result = construct(data, device=device)
        assert type(result) is ow.Tensor
        assert_same(result, expected, device)
        assert_same_strides(result, expected)


@pytest.mark.parametrize("dtype", DTYPES)
def test_data_is_built_in_the_dtype_asked_for(dtype, device):
    for data in ([0.1, 100.7, 0], np.array([0.1, 100.7, 0])):
        expected = torch.tensor(data, dtype=getattr(torch, dtype))
        assert_same(ow.tensor(data, dtype=dtype, device=device), expected, device)
        assert_same(ow.as_tensor(data, dtype, device), expected, device)
        assert_same(ow.empty(0, dtype=dtype, device=device).new_tensor(data), expected, device)


@pytest.mark.parametrize("wrap", [np.asarray, torch.from_numpy, ow.from_numpy])
def test_tensor_copies_and_as_tensor_shares(wrap):
    values = counting(2, 3)
    source = wrap(values.T)
    copies = [ow.tensor(source), ow.ones(1).new_tensor(source), ow.as_tensor(source, ow.float64)]
    shared = [ow.as_tensor(source), ow.as_tensor(source, ow.float32, "cpu")]
    values[0, 0] = 9
    assert [x[0, 0].item() for x in copies + shared] == [0, 0, 0, 9, 9]


def test_a_tensor_stays_on_its_device(device):
    x, expected = pair(counting(3), device)
    assert ow.as_tensor(x) is x
    assert_same(ow.tensor(x), expected, device)


@pytest.mark.parametrize("part", [np.s_[::-1, ::2], np.s_[:0], np.s_[:, None]], ids=str)
def test_from_numpy_shares_any_strides(part):
    values = counting(3, 4)[part]
    x = ow.from_numpy(values)
    values += 1
    assert x.tolist() == values.tolist()


def test_swapped_bytes_are_copied_or_refused():
    values = counting(2, 3).astype(np.dtype(np.float32).newbyteorder())[::-1]
    assert ow.tensor(values).tolist() == ow.as_tensor(values).tolist() == values.tolist()
    with pytest.raises((TypeError, ValueError), match="byte"):
        ow.from_numpy(values)


def test_a_copy_of_read_only_data_is_writable():
    assert ow.tensor(np.broadcast_to(1, (2,))).fill_(3).tolist() == [3, 3]


@pytest.mark.parametrize("data", [[1.0], torch.ones(1)], ids=str)
def test_from_numpy_takes_only_numpy_arrays(data):
    with pytest.raises(TypeError, match=r"(?i)numpy|ndarray"):
        ow.from_numpy(data)


def test_bad_data_names_its_cause():
    loop = []
    loop.append(loop)
    for data, dtype, error, message in [
        ("12", None, TypeError, "str"),
        ([1, "2"], None, TypeError, "str"),
        ([[1, 2], [3]], None, ValueError, "ragged"),
        (loop, None, ValueError, "itself"),
        ([2**63], None, OverflowError, "int64"),
        ([300], ow.uint8, OverflowError, "uint8"),
    ]:
        with pytest.raises(error, match=message):
            ow.tensor(data, dtype=dtype)
