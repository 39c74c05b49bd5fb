"""PyTorch's own CUDA machinery around an operator. A rehearsal runs what it can on the CPU."""

import os

import pytest
import torch
import visitor
import visitor.torch

DEVICE = os.environ["OPWRIGHT_VISIT_DEVICE"]
on_gpu = pytest.mark.skipif(DEVICE == "cpu", reason="needs a real GPU")
routes = pytest.mark.parametrize("ops", [visitor, torch.ops.visitor], ids=["plain", "registered"])
accelerator = getattr(torch, DEVICE)


def full(value, size=1000, **options):
    return torch.full((size,), float(value), device=DEVICE, **options)


def values(tensor):
    return set(tensor.tolist())


def stall():
    if DEVICE == "cuda":
        torch.cuda._sleep(2 * 10**8)


@pytest.fixture(autouse=True)
def _warm():
    """The first launch of a kernel waits for the device, which would hide a race."""
    visitor.gain(full(1))
    accelerator.synchronize()


@routes
def test_a_result_owns_its_storage(ops):
    assert values(ops.gain(full(1)).resize_(9000)[:1000]) == {2}
    assert ops.gain(full(1)).untyped_storage().resize_(0).nbytes() == 0


def test_a_registered_operator_with_no_tensor_argument_returns_an_ordinary_tensor():
    result = torch.ops.visitor.sevens(5, device=DEVICE)
    assert (result.device.type, values(result.resize_(900)[:5])) == (DEVICE, {7})


@routes
def test_a_call_runs_on_the_current_stream(ops):
    with accelerator.stream(accelerator.Stream()):
        x = full(0)
        stall()
        assert values(ops.gain(x.fill_(3))) == {6}


@on_gpu
@routes
def test_record_stream_keeps_a_result_from_being_reused(ops):
    side, result = torch.cuda.Stream(), ops.gain(full(3))
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        stall()
        copy = result.clone()
    result.record_stream(side)
    del result
    squatters = [full(0.5) for _ in range(4)]
    torch.cuda.synchronize()
    assert (values(copy), values(squatters[0])) == ({6}, {0.5})


def test_a_gradient_crosses_streams():
    x, side = full(1, requires_grad=True), accelerator.Stream()
    for _ in range(5):
        side.wait_stream(accelerator.current_stream())
        with accelerator.stream(side):
            stall()
            y = visitor.gain(x, 3.0)
        accelerator.current_stream().wait_stream(side)
        (gradient,) = torch.autograd.grad(visitor.gain(y, 5.0).sum(), x)
        assert values(gradient) == {15}


@on_gpu
@routes
def test_a_graph_replays_calls_with_and_without_tensors(ops):
    x, graph = full(1), torch.cuda.CUDAGraph()
    ops.sevens(1000, device="cuda")
    with torch.cuda.graph(graph):
        ops.gain_(x, 3.0)
        result, sevens = ops.gain(x), ops.sevens(1000, device="cuda")
    sevens = torch.from_dlpack(sevens).zero_()
    x.fill_(5)
    graph.replay()
    assert (values(x), values(result), values(sevens)) == ({15}, {30}, {7})


def test_reduce_overhead_trains_past_its_recording():
    @torch.compile(mode="reduce-overhead", fullgraph=True)
    def step(x):
        return visitor.gain(x.sin(), 3.0) + torch.ops.visitor.sevens(1000, device=DEVICE)

    for value in range(5):
        torch.compiler.cudagraph_mark_step_begin()
        x = full(value, requires_grad=True)
        result = step(x)
        result.sum().backward()
        torch.testing.assert_close((result, x.grad), (3 * x.sin() + 7, 3 * x.cos()))


@pytest.mark.parametrize("compiled", [False, True])
def test_autocast_casts_the_arguments(compiled):
    def model(x):
        return visitor.gain(x)

    function = torch.compile(model, fullgraph=True) if compiled else model
    with torch.autocast(DEVICE, torch.bfloat16):
        result = function(full(1.5, dtype=torch.bfloat16))
    assert (result.dtype, values(result)) == (torch.float32, {3})


@on_gpu
def test_running_out_of_memory_raises_pytorchs_error():
    with pytest.raises(torch.OutOfMemoryError):
        torch.ops.visitor.sevens(2**42, device="cuda")
    assert values(visitor.gain(full(1))) == {2}
