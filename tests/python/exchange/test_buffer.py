"""The buffer protocol, against NumPy's own buffers."""

import hashlib
import io

import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.samples import NUMPY_NAMES, VIEWS, grid, read_only


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_a_memoryview_matches_numpys(name):
    for view in VIEWS.values():
        array = view(grid(name))
        ours, theirs = memoryview(ow.from_dlpack(array)), memoryview(array)
        for field in ("format", "shape", "strides", "itemsize", "nbytes", "readonly"):
            assert getattr(ours, field) == getattr(theirs, field)
        assert ours.tobytes() == array.tobytes()


def test_a_buffer_is_written_in_place_and_outlives_its_tensor():
    x = ow.zeros(2, dtype=ow.uint8)
    io.BytesIO(b"ab").readinto(memoryview(x))
    view = memoryview(x)
    del x
    assert view.tobytes() == b"ab"


def test_a_reader_that_ignores_the_dtype_must_be_given_a_memoryview():
    x = ow.from_dlpack(grid())
    assert hashlib.sha1(memoryview(x)).digest() == hashlib.sha1(grid()).digest()
    with pytest.raises(BufferError, match=r"pass memoryview\(tensor\)"):
        hashlib.sha1(x)


@pytest.mark.parametrize("dtype", [ow.int32, ow.uint8, ow.float32])
def test_pytorch_never_misreads_a_tensor(dtype):
    x = ow.tensor([[1, 2, 3, 4]], dtype=dtype)
    with pytest.raises(RuntimeError, match="buffer"):
        torch.asarray(x)
    assert torch.as_tensor(x).tolist() == torch.from_dlpack(x).tolist() == [[1, 2, 3, 4]]


def test_read_only_memory_is_not_offered_for_writing():
    array = read_only(np.zeros(2, np.uint8))
    with pytest.raises(TypeError):
        io.BytesIO(b"ab").readinto(memoryview(ow.from_dlpack(array)))
    assert not array.any()


@pytest.mark.parametrize(
    "make",
    [
        lambda: ow.ones(1, dtype=ow.bfloat16),
        lambda: ow.ones(1, device="meta"),
        lambda: ow.ones(1).to_sparse(),
    ],
)
def test_what_a_buffer_cannot_describe_is_refused(make):
    with pytest.raises(BufferError):
        memoryview(make())
