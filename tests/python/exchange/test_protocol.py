"""Our Tensor as a DLPack producer, and the options of from_dlpack."""

import ctypes
import threading
import weakref

import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.exchange.structures import SET_ERROR, Managed, Producer, managed_in, table_of
from tests.python.samples import NUMPY_NAMES, grid, read_only

VERSION = {"max_version": (1, 0)}


def complex128_aligned_to_8():
    parts = np.arange(6.0)
    start = 1 if parts.ctypes.data % 16 == 0 else 0
    return parts[start : start + 4].view(np.complex128)


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_numpy_consumes_without_a_copy(name):
    array = grid(name)[1:, ::2]
    back = np.from_dlpack(ow.from_dlpack(array))
    assert back.__array_interface__ == array.__array_interface__


@pytest.mark.parametrize("array", [np.arange(3)[::-1], complex128_aligned_to_8()])
def test_what_would_crash_pytorch_is_exported_as_a_copy_or_not_at_all(array):
    tensor = ow.from_dlpack(array)
    assert torch.from_dlpack(tensor).clone().tolist() == tensor.tolist() == array.tolist()
    capsule = tensor.__dlpack__(**VERSION)
    assert managed_in(capsule).flags == 2
    with pytest.raises(BufferError, match="only be exported as a copy"):
        tensor.__dlpack__(copy=False)


def test_a_negative_stride_that_is_never_stepped_along_needs_no_copy():
    tensor = ow.from_dlpack(grid()[:1][::-1])
    assert torch.from_dlpack(tensor, copy=False).data_ptr() == tensor.data_ptr()


def test_immutable_bytes_are_safe_from_pytorch():
    data = bytes(bytearray(4))
    tensor = ow.from_dlpack(np.frombuffer(data, np.uint8))
    for convert in (torch.from_dlpack, torch.as_tensor):
        assert convert(tensor).fill_(1).tolist() == [1] * 4
    assert list(data) == [0] * 4


def test_read_only_memory_is_copied_unless_sharing_is_asked_for():
    tensor = ow.from_dlpack(read_only(grid()))
    shared = np.from_dlpack(tensor, copy=False)
    assert (shared.ctypes.data, shared.flags.writeable) == (tensor.data_ptr(), False)
    assert np.from_dlpack(tensor, copy=True).flags.writeable
    assert ow.from_dlpack(tensor.__dlpack__()).data_ptr() != tensor.data_ptr()


def test_the_capsule_is_of_the_version_that_the_consumer_knows():
    x = ow.ones(2, 3)
    assert '"dltensor"' in repr(x.__dlpack__()) + repr(x.__dlpack__(max_version=(0, 8)))
    capsule = x.__dlpack__(max_version=(7, 0), dl_device=x.__dlpack_device__(), stream=-1)
    managed = managed_in(capsule)
    assert (managed.major, managed.flags, managed.strides[:2]) == (1, 0, [3, 1])


def test_a_capsule_is_consumed_once():
    capsule = ow.ones(1).__dlpack__(**VERSION)
    assert ow.from_dlpack(capsule).tolist() == [1]
    with pytest.raises(BufferError, match="used already"):
        ow.from_dlpack(capsule)


@pytest.mark.parametrize("options", [{}, VERSION])
def test_an_unused_capsule_releases_its_memory(options):
    array = grid()
    reference = weakref.ref(array)
    capsule = ow.from_dlpack(array).__dlpack__(**options)
    del array
    assert reference() is not None
    del capsule
    assert reference() is None


@pytest.mark.parametrize(
    ("make", "options", "error"),
    [
        (lambda: ow.ones(1), {"stream": 1}, ValueError),
        (lambda: ow.ones(1), {"max_version": 1}, TypeError),
        (lambda: ow.ones(1), {"copy": 1}, TypeError),
        (lambda: ow.ones(1), {"dl_device": (8, 0)}, BufferError),
        (lambda: ow.ones(1, device="meta"), {}, BufferError),
        (lambda: ow.ones(1).to_sparse(), {}, BufferError),
        (lambda: ow.quantize_per_tensor(ow.ones(1), 1.0, 0, ow.qint8), {}, BufferError),
    ],
)
def test_an_export_that_cannot_be_made_is_refused(make, options, error):
    with pytest.raises(error):
        make().__dlpack__(**options)


def test_from_dlpack_copies_and_moves_on_request():
    array = grid()
    assert ow.from_dlpack(array, device="cpu", copy=False).data_ptr() == array.ctypes.data
    assert ow.from_dlpack(array, copy=True).data_ptr() != array.ctypes.data
    assert ow.from_dlpack(array, device="meta").is_meta
    with pytest.raises(BufferError, match="copy=False"):
        ow.from_dlpack(array, device="meta", copy=False)
    with pytest.raises(TypeError, match="__dlpack__"):
        ow.from_dlpack([1, 2])


def test_the_exchange_table_carries_a_tensor_to_pytorchs():
    x, managed, result = ow.from_dlpack(grid().T), ctypes.POINTER(Managed)(), ctypes.py_object()
    table_of(ow.Tensor).from_object(x, managed)
    table_of(torch.Tensor).to_object(managed, result)
    assert (result.value.data_ptr(), result.value.tolist()) == (x.data_ptr(), x.tolist())


def test_the_exchange_table_describes_and_allocates():
    table, x, view = table_of(ow.Tensor), ow.ones(2, 5), Managed()
    table.view_object(x, view.view_address())
    assert (view.data, view.shape[:2], view.strides[:2]) == (x.data_ptr(), [2, 5], [5, 1])

    errors, managed = [], ctypes.POINTER(Managed)()
    report = SET_ERROR(lambda context, kind, message: errors.append(message))
    assert table.allocate(view.view_address(), managed, None, report) == 0
    assert managed.contents.shape[:2] == [2, 5]
    managed.contents.deleter(managed)
    bad = Producer(lanes=3)
    assert table.allocate(bad.managed.view_address(), managed, None, report) != 0
    assert b"unsupported dtype" in errors[0]

    stream = ctypes.c_void_p(1)
    assert (table.current_stream(1, 0, stream), stream.value) == (0, None)


@pytest.mark.threaded
def test_the_deleter_may_run_on_another_thread_without_the_gil():
    array, managed = grid(), ctypes.POINTER(Managed)()
    reference = weakref.ref(array)
    table_of(ow.Tensor).from_object(ow.from_dlpack(array), managed)
    del array
    thread = threading.Thread(target=managed.contents.deleter, args=[managed])
    thread.start()
    thread.join()
    assert reference() is None
