"""The device allocator."""

import pytest

import opwright as ow
from tests.cuda.support import stall, two_devices

pytestmark = pytest.mark.usefixtures("settled")


def test_memory_allocated_counts_live_tensors():
    before = ow.cuda.memory_allocated()
    x = ow.empty((1000,), device="cuda")
    view = x.expand(2, 1000)
    del x
    assert ow.cuda.memory_allocated() == before + 4000
    del view
    assert ow.cuda.memory_allocated() == before


@two_devices
def test_each_device_has_its_own_count():
    before = [ow.cuda.memory_allocated(index) for index in (0, 1)]
    _held = ow.empty((1000,), device="cuda:1")
    assert [ow.cuda.memory_allocated(index) for index in (0, 1)] == [before[0], before[1] + 4000]


def test_a_freed_block_is_reused_on_its_stream_without_waiting():
    stall()
    address = ow.empty((1000,), device="cuda").data_ptr()
    assert ow.empty((900,), device="cuda").data_ptr() == address
    assert not ow.cuda.current_stream().query()


@pytest.mark.parametrize("length", [1000, 2**19])
def test_a_block_is_not_reused_while_another_stream_reads_it(length):
    x, side = ow.ones((length,), device="cuda"), ow.cuda.Stream()
    side.wait_stream(ow.cuda.current_stream())
    with ow.cuda.stream(side):
        stall()
        copy = x.clone()
    del x
    assert not ow.zeros((length,), device="cuda").cpu().numpy().any()
    side.synchronize()
    assert copy.cpu().numpy().all()


@pytest.mark.parametrize("size", [2**42, 2**62])
def test_running_out_of_memory_can_be_caught_and_survived(size):
    before = ow.cuda.memory_allocated()
    with pytest.raises(RuntimeError, match=f"out of memory.* {size} bytes on cuda:0") as caught:
        ow.empty((size,), dtype=ow.uint8, device="cuda")
    assert isinstance(caught.value, MemoryError)
    assert ow.cuda.memory_allocated() == before
    assert ow.ones((2,), device="cuda").tolist() == [1.0, 1.0]


def test_freed_memory_can_all_be_had_again():
    for _ in range(300):
        ow.empty((2**30,), dtype=ow.uint8, device="cuda")
    kept = ow.ones((2,), device="cuda")
    ow.cuda.empty_cache()
    assert kept.tolist() == [1.0, 1.0]
