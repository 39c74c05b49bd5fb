"""Copies to, from and between devices."""

import pickle
import weakref

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import download, numbered, stall, two_devices, upload


def test_a_round_trip_keeps_values_and_dense_strides():
    values = numbered((3, 4, 5)).transpose(2, 0, 1)
    there = ow.from_numpy(values).cuda()
    assert (there.device, there.stride()) == (ow.device("cuda:0"), (1, 20, 5))
    assert there.cpu().stride() == (1, 20, 5)
    assert np.array_equal(download(there), values)


def test_negative_strides_are_read_and_written_in_order():
    values = numbered((4, 6))
    assert np.array_equal(download(ow.from_dlpack(values[::-1, ::-2]).cuda()), values[::-1, ::-2])
    result = np.zeros_like(values)
    ow.copy_(result[::-1], upload(values))
    assert np.array_equal(result, values[::-1])


def test_a_device_tensor_prints_and_pickles():
    x = ow.full((2,), 1.5, device="cuda")
    assert "1.5" in repr(x)
    restored = pickle.loads(pickle.dumps(x))
    assert (restored.device, restored.tolist()) == (x.device, [1.5, 1.5])


def test_a_device_that_does_not_exist_is_named():
    with pytest.raises(RuntimeError, match="cuda:99"):
        ow.ones((1,)).to("cuda:99")


def test_pin_memory_copies_once():
    x = ow.ones((5,))
    pinned = x.pin_memory()
    assert (x.is_pinned(), pinned.is_pinned(), x.cuda().is_pinned()) == (False, True, False)
    assert pinned.pin_memory() is pinned
    assert pinned.tolist() == x.tolist()
    assert ow.empty((0,), pin_memory=True).is_pinned()
    with pytest.raises(RuntimeError, match="only CPU tensors"):
        x.cuda().pin_memory()


def test_pinned_memory_is_recognised_when_borrowed():
    assert ow.from_numpy(ow.ones((5,), pin_memory=True).numpy()).is_pinned()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_a_non_blocking_download_returns_early_and_lands_in_pinned_memory(dtype):
    x = ow.full((1000,), 3.0, device="cuda")
    x.to("cpu", dtype, True)  # locking pages and loading a kernel may wait, the first time
    ow.cuda.synchronize()
    stall()
    result = x.to("cpu", dtype, True)
    assert not ow.cuda.current_stream().query()
    ow.cuda.synchronize()
    assert result.is_pinned()
    assert result.tolist() == [3.0] * 1000


def test_a_non_blocking_upload_keeps_its_source_alive():
    stall()
    result = ow.full((1000,), 1.0, pin_memory=True).cuda(non_blocking=True)
    would_take_its_place = [ow.full((1000,), 2.0, pin_memory=True) for _ in range(4)]
    assert result.tolist() == [1.0] * 1000
    assert would_take_its_place[0].tolist() == [2.0] * 1000


def test_a_non_blocking_download_keeps_its_destination_alive():
    x = ow.ones((1000,), device="cuda")
    stall()
    x.to("cpu", non_blocking=True)
    bystanders = [ow.zeros((1000,), pin_memory=True) for _ in range(4)]
    ow.cuda.synchronize()
    assert not any(any(tensor.tolist()) for tensor in bystanders)


def test_a_borrowed_source_is_let_go_once_its_copy_is_over():
    values = numbered(1000)
    alive = weakref.ref(values)
    result = ow.from_numpy(values).cuda(non_blocking=True)
    del values
    ow.cuda.synchronize()
    assert alive() is None
    assert np.array_equal(download(result), numbered(1000))


@two_devices
def test_work_runs_on_its_tensors_device_whichever_is_current():
    x = ow.full((3,), 2.5).to("cuda:1", ow.float16)
    assert x.to(ow.float64).device == ow.device("cuda:1")
    assert x.to(ow.float64).tolist() == [2.5] * 3
    assert x.fill_(4).tolist() == [4.0] * 3
    assert ow.cuda.current_device() == 0


@two_devices
def test_cuda_goes_to_the_current_device_even_from_another():
    x = ow.ones((3,), device="cuda:1")
    assert x.cuda().device == ow.device("cuda:0")
    with ow.cuda.device(1):
        assert x.cuda() is x
        assert ow.ones((3,)).to("cuda").device == ow.device("cuda:1")


@two_devices
def test_the_receiving_device_waits_for_a_copy():
    stall()
    assert ow.full((1000,), 5.0, device="cuda:0").to("cuda:1").tolist() == [5.0] * 1000


@two_devices
def test_a_copy_waits_for_earlier_work_on_the_receiving_device():
    source = ow.ones((1000,), device="cuda:0")
    with ow.cuda.device(1):
        stall()
        target = ow.zeros((1000,), device="cuda")
    target.copy_(source)
    ow.cuda.synchronize(0)
    assert target.tolist() == [1.0] * 1000
