"""Handing device tensors to and from other frameworks, in stream order."""

import os

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import real_gpu, stall

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
ONES = [1.0] * 1000


class Producer:
    """Another framework's array, written on a stream of its own."""

    def __init__(self, tensor, stream):
        self.tensor, self.stream, self.asked = tensor, stream, []

    def __dlpack_device__(self):
        return self.tensor.__dlpack_device__()

    def __dlpack__(self, *, stream=-1, **options):
        self.asked.append(stream)
        with ow.cuda.stream(self.stream):
            return self.tensor.__dlpack__(stream=stream, **options)


def slow_ones():
    x = ow.zeros((1000,), device="cuda")
    ow.cuda.synchronize()
    stall()
    return x.fill_(1)


def test_a_producer_is_told_our_stream_and_a_consumer_waits_for_it():
    theirs, ours = ow.cuda.Stream(), ow.cuda.Stream()
    for stream, handle in [(ours, ours.cuda_stream), (None, 1)]:
        with ow.cuda.stream(theirs):
            producer = Producer(slow_ones(), theirs)
        with ow.cuda.stream(stream):
            borrowed = ow.from_dlpack(producer)
            assert borrowed.tolist() == ONES
        assert producer.asked == [handle]
        assert borrowed.data_ptr() == producer.tensor.data_ptr()


def test_an_argument_is_held_until_the_kernel_has_read_it():
    class Forgetful(Producer):
        def __dlpack__(self, **options):
            capsule, self.tensor = super().__dlpack__(**options), None
            return capsule

    result = ow.empty((1000,), dtype=ow.float16, device="cuda")
    result.copy_(slow_ones())  # loading a kernel may wait, the first time
    before = ow.cuda.memory_allocated()
    producer = Forgetful(ow.ones((1000,), device="cuda"), None)
    stall()
    result.copy_(producer)
    assert ow.cuda.memory_allocated() == before + 4000
    assert result.tolist() == ONES
    assert ow.cuda.memory_allocated() == before


def test_a_consumer_can_decline_to_wait_but_not_name_stream_zero():
    x = slow_ones()
    x.__dlpack__(stream=-1)
    assert not ow.cuda.current_stream().query()
    with pytest.raises((ValueError, BufferError), match="stream"):
        x.__dlpack__(stream=0)


@pytest.mark.usefixtures("settled")
def test_memory_lent_to_another_stream_is_not_reused_before_the_device_is_idle():
    x = ow.ones((1000,), device="cuda")
    address, consumer = x.data_ptr(), ow.cuda.Stream()
    x.__dlpack__(stream=consumer.cuda_stream)
    del x
    assert ow.empty((1000,), device="cuda").data_ptr() != address


def test_numpy_is_refused_device_memory():
    x = ow.ones((2,), device="cuda")
    with pytest.raises((TypeError, BufferError, RuntimeError), match="cpu|CPU"):
        x.numpy()
    with pytest.raises(TypeError, match="from_dlpack"):
        ow.to(np.ones(2), "cuda")


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("PyTorch was built without CUDA")
    return torch


@real_gpu
def test_pytorch_and_we_wait_for_each_other(torch):
    with ow.cuda.stream(ow.cuda.Stream()), torch.cuda.stream(torch.cuda.Stream()):
        assert torch.from_dlpack(slow_ones()).tolist() == ONES
        theirs = torch.zeros(1000, device="cuda")
        torch.cuda._sleep(10**8)
        assert ow.from_dlpack(theirs.fill_(1)).tolist() == ONES


@real_gpu
def test_a_call_on_pytorch_tensors_uses_its_stream_and_its_memory(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(1000, device="cuda")
        before = (torch.cuda.memory_allocated(), ow.cuda.memory_allocated())
        torch.cuda._sleep(10**8)
        result = ow.to(x.fill_(1), torch.float16)
        assert torch.cuda.memory_allocated() > before[0]
        assert ow.cuda.memory_allocated() == before[1]
        assert result.tolist() == ONES


@real_gpu
def test_our_stream_waits_for_a_tensor_of_ours_that_was_made_on_pytorchs(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(1000, device="cuda")
        ow.tensor(x, dtype=ow.float16)  # loading a kernel may wait, the first time
        torch.cuda._sleep(10**8)
        assert ow.tensor(x.fill_(1), dtype=ow.float16).tolist() == ONES


@real_gpu
def test_a_call_on_pytorch_tensors_can_be_captured_in_a_graph(torch):
    x, graph = torch.zeros(1000, device="cuda"), torch.cuda.CUDAGraph()
    ow.to(x, torch.float16)
    with torch.cuda.graph(graph):
        result = ow.to(x, torch.float16)
    x.fill_(1)
    graph.replay()
    assert result.tolist() == ONES


@real_gpu
def test_cupy_and_we_wait_for_each_other():
    cupy = pytest.importorskip("cupy")
    with ow.cuda.stream(ow.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        borrowed = cupy.from_dlpack(slow_ones())
        assert borrowed.tolist() == ONES
        result = ow.to(borrowed * 2, "float16")
        assert isinstance(result, cupy.ndarray)
        assert result.tolist() == [2.0] * 1000


@real_gpu
def test_jax_and_we_wait_for_each_other():
    jax = pytest.importorskip("jax")
    if jax.default_backend() != "gpu":
        pytest.skip("JAX was built without CUDA")
    with ow.cuda.stream(ow.cuda.Stream()):
        borrowed = jax.numpy.from_dlpack(slow_ones())
        assert borrowed.tolist() == ONES
        result = ow.to(borrowed * 2, "float16")
        assert isinstance(result, jax.Array)
        assert result.tolist() == [2.0] * 1000
