"""Strided copies, transposes and fills on the device."""

import ctypes

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import DTYPES, download, numbered, real_gpu, upload

SIZES = ["uint8", "float16", "float32", "complex64", "complex128"]
PAIRS = [(name, name) for name in SIZES] + [
    ("uint8", "float32"),
    ("uint8", "float16"),
    ("float32", "bfloat16"),
    ("float16", "float32"),
    ("int16", "float64"),
]
PERMUTATIONS = [
    ((128, 192), (1, 0)),
    ((131, 67), (1, 0)),
    ((200, 72), (1, 0)),
    ((2, 5000), (1, 0)),
    ((5000, 2), (1, 0)),
    ((2, 3, 40, 72), (0, 2, 3, 1)),
    ((2, 40, 72, 3), (0, 3, 1, 2)),
    ((2, 3, 37, 41), (0, 2, 3, 1)),
    ((3, 72, 5, 8), (0, 2, 3, 1)),
    ((24, 3, 40), (2, 1, 0)),
    ((40, 24, 2), (1, 0, 2)),
    ((5, 7, 16), (1, 0, 2)),
    ((2,) * 10, tuple(range(10))[::-1]),
]


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_permutations(source, target):
    for shape, order in PERMUTATIONS:
        values = numbered(shape, source)
        result = upload(values).permute(order).to(target, memory_format=ow.contiguous_format)
        assert result.is_contiguous()
        assert np.array_equal(download(result), values.transpose(order).astype(DTYPES[target]))


def random_view(random, shape):
    """Strides and an offset that select `shape` from a buffer, in any order and with any gaps."""
    strides, step = [0] * len(shape), int(random.choice([1, 1, 1, 2]))
    for dim in random.permutation(len(shape)):
        strides[dim] = step
        step = step * shape[dim] + int(random.choice([0, 0, 1, 8]))
    return strides, int(random.choice([0, 0, 1, 16])), step + 16


def view_of(buffer, shape, strides, offset):
    size = buffer.itemsize
    return np.ndarray(shape, buffer.dtype, buffer, offset * size, [s * size for s in strides])


@pytest.mark.parametrize(("source", "target"), PAIRS)
@pytest.mark.parametrize("route", ["cuda cuda", "cpu cuda", "cuda cpu", "cuda:1 cuda:0"])
def test_a_copy_between_random_views_writes_only_its_own_elements(source, target, route):
    if "cuda:1" in route and ow.cuda.device_count() < 2:
        pytest.skip("needs two devices")
    here, there = route.split()
    random = np.random.default_rng(1)
    for turn in range(12):
        shape = random.choice([1, 2, 3, 8, 24, 33], random.integers(0, 4)).tolist()
        from_strides, from_offset, from_length = random_view(random, shape)
        to_strides, to_offset, to_length = random_view(random, shape)
        if shape and turn % 3 == 0:
            from_strides[0] = 0
        values, expected = numbered(from_length, source), np.full(to_length, 127, DTYPES[target])
        result = upload(expected.copy(), there)

        sent = upload(values, here).as_strided(shape, from_strides, from_offset)
        result.as_strided(shape, to_strides, to_offset).copy_(sent, non_blocking=turn % 2 == 0)
        ow.cuda.synchronize()

        wanted = view_of(values, shape, from_strides, from_offset).astype(expected.dtype)
        view_of(expected, shape, to_strides, to_offset)[...] = wanted
        assert np.array_equal(download(result), expected), (shape, from_strides, to_strides)


def test_channels_last_and_back():
    values = numbered((2, 5, 12, 16))
    last = upload(values).to(memory_format=ow.channels_last)
    assert last.stride() == (960, 1, 80, 5)
    assert np.array_equal(download(last), values)
    assert np.array_equal(download(last.contiguous()), values)


def test_an_overlapping_copy_reads_before_it_writes():
    x = upload(np.arange(8))
    x.as_strided((2, 3), (4, 1), 1).copy_(x.as_strided((2, 3), (4, 1), 0))
    assert x.tolist() == [0, 0, 1, 2, 4, 4, 5, 6]


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_fill_writes_only_its_own_elements(dtype):
    value = 3 - 2j if "complex" in dtype else 1
    views = [((64,), (1,), 0), ((37,), (1,), 3), ((5, 8), (16, 1), 8), ((4, 3), (2, 9), 1)]
    for view in [*views, ((), (), 5), ((0,), (1,), 0), ((3, 2), (0, 1), 0)]:
        result, expected = ow.zeros((96,), dtype=dtype, device="cuda"), np.zeros(96, DTYPES[dtype])
        result.as_strided(*view).fill_(value)
        view_of(expected, *view)[...] = value
        assert np.array_equal(download(result), expected), view


class Shifted:
    """Exports a tensor's elements as starting some bytes later, as another framework could."""

    def __init__(self, tensor, shift):
        self.capsule, self.__dlpack_device__ = tensor.__dlpack__(), tensor.__dlpack_device__
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(self.capsule, b"dltensor")
        ctypes.c_void_p.from_address(address).value += shift

    def __dlpack__(self, **_options):
        return self.capsule


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("strides", [(30, 1), (1, 20), (60, 2)])
def test_complex_numbers_that_are_aligned_only_for_their_parts(dtype, strides):
    buffer = numbered(1201, dtype)
    on_device, shift = upload(buffer), buffer.itemsize // 2
    x = ow.from_dlpack(Shifted(on_device.as_strided((20, 30), strides), shift))
    expected = view_of(buffer.view(np.uint8)[shift:-shift].view(dtype), (20, 30), strides, 0)
    for target in ("complex64", "complex128"):
        copy = x.to(target, copy=True, memory_format=ow.contiguous_format)
        assert np.array_equal(download(copy), expected)
    for value in (1 - 2j, numbered((20, 30), "complex64"), numbered((20, 30), "complex128")):
        x.fill_(value) if isinstance(value, complex) else x.copy_(upload(value))
        expected[...] = value
        assert np.array_equal(download(on_device), buffer)


def test_negative_strides_on_the_device():
    values = numbered((40, 64))
    for view in (values[::-1], values[::-1].T, values[:, ::-2]):
        x = ow.from_dlpack(view, device="cuda")
        assert min(x.stride()) < 0
        assert np.array_equal(download(x.contiguous()), view)


def test_a_long_fill_of_odd_length_reaches_the_end():
    filled = download(ow.full((2**20 + 5,), 7, dtype=ow.int16, device="cuda"))
    assert np.array_equal(filled, np.full(2**20 + 5, 7))


def test_offsets_past_four_gibibytes():
    gap = 2**32 + 64
    far = ow.empty((gap + 512,), dtype=ow.uint8, device="cuda").as_strided((2, 512), (gap, 1))
    values = numbered((512, 2), "uint8")
    far.copy_(upload(values).permute(1, 0))
    assert np.array_equal(download(far.to(ow.int16)), values.T)
    assert np.array_equal(download(far.permute(1, 0).contiguous()), values)
    assert download(far.fill_(9)).min() == 9


@real_gpu
def test_more_than_two_to_the_31_elements():
    rows = 2**30 + 3
    x = upload(np.array([1, 2, 3], np.int8)).expand(rows, 3).contiguous()
    for result in (x, x.to(ow.uint8), x.to(ow.float16), x.permute(1, 0).contiguous().permute(1, 0)):
        strides = result.stride()
        assert result.as_strided((2, 3), ((rows - 1) * strides[0], strides[1])).tolist() == [
            [1, 2, 3],
            [1, 2, 3],
        ]
