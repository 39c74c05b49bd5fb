"""What the Tensor type itself does with device memory, and calls on CuPy's arrays."""

import copy
import pickle
import sys
import types

import pytest

import opwright as ow
from tests.cuda.support import numbered, stall, two_devices, upload


def test_values_are_read_after_the_work_that_is_queued():
    x = ow.zeros((2, 2), dtype=ow.int32, device="cuda")
    stall()
    x.fill_(7)
    assert x[0, 0].item() == 7
    assert x.transpose(0, 1).tolist() == x.numpy(force=True).tolist() == [[7, 7], [7, 7]]
    assert repr(x[0]) == "tensor([7, 7], device='cuda:0', dtype=opwright.int32)"


@two_devices
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_duplicate_stays_on_its_device(duplicate):
    x = upload(numbered((3, 4)), "cuda:1")
    scales, zero_points = ow.ones(3, dtype=ow.float64), ow.zeros(3, dtype=ow.int64)
    quantized = ow.quantize_per_channel(x.cpu(), scales, zero_points, 0, ow.qint8).to("cuda:1")
    for original in (x.transpose(0, 1), x[:, ::2], x.to_sparse(), quantized):
        result = duplicate(original)
        assert result.device == ow.device("cuda:1")
        assert repr(result) == repr(original)


@pytest.fixture
def mock_cupy(monkeypatch):
    """The few names of CuPy's that are used, built on our own tensors and a stream of its own."""
    stream, blocks = ow.cuda.Stream(), []

    class Array:
        def __init__(self, source):
            self.tensor = ow.from_dlpack(source.__dlpack__(stream=stream.cuda_stream))

        def __dlpack_device__(self):
            return self.tensor.__dlpack_device__()

        def __dlpack__(self, **options):
            with ow.cuda.stream(stream):
                return self.tensor.__dlpack__(**options)

    pool = ow.empty(4096, dtype=ow.uint8, device="cuda")
    ow.cuda.synchronize()

    def alloc(size):
        blocks.append(types.SimpleNamespace(ptr=pool.data_ptr() + 512 * len(blocks)))
        return blocks[-1]

    Array.__module__ = "cupy._core"
    current = types.SimpleNamespace(ptr=stream.cuda_stream)
    cuda = types.SimpleNamespace(alloc=alloc, get_current_stream=lambda device: current)
    cupy = types.SimpleNamespace(ndarray=Array, from_dlpack=Array, stream=stream, blocks=blocks)
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setitem(sys.modules, "cupy.cuda", cuda)
    return cupy


def test_a_call_on_cupy_arrays_uses_its_stream_and_its_memory(mock_cupy):
    array = mock_cupy.from_dlpack(ow.zeros(4, device="cuda"))
    stall()
    ow.fill_(array, 3)
    result = ow.to(array, ow.int16)
    assert type(result) is mock_cupy.ndarray
    assert result.tensor.data_ptr() == mock_cupy.blocks[0].ptr
    with ow.cuda.stream(mock_cupy.stream):
        assert result.tensor.tolist() == [3] * 4
    with pytest.raises(TypeError, match="from_dlpack"):
        ow.to(array, "cpu")
