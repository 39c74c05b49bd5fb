"""C++ exceptions and warnings arrive as Python's."""

import pickle
import warnings

import pytest

import opwright as ow


@pytest.mark.parametrize(
    ("name", "expected", "message"),
    [
        ("invalid_argument", ValueError, "thrown"),
        ("out_of_range", IndexError, "thrown"),
        ("overflow_error", OverflowError, "thrown"),
        ("bad_alloc", MemoryError, "out of memory"),
        ("not_utf8", RuntimeError, "thrown \ufffd %d"),
        ("anything", RuntimeError, "unknown type"),
    ],
)
def test_a_kernels_exception_becomes_the_matching_one(guest, name, expected, message):
    with pytest.raises(expected, match=message):
        guest.throw_exception(name)


def test_a_failed_allocation_is_both_a_memory_error_and_a_runtime_error():
    with pytest.raises(ow.OutOfMemoryError) as caught:
        ow.empty(2**60, dtype=ow.uint8)
    assert isinstance(caught.value, MemoryError)
    assert isinstance(caught.value, RuntimeError)
    assert type(pickle.loads(pickle.dumps(caught.value))) is ow.OutOfMemoryError


@pytest.mark.parametrize("size", [1, 1 << 16])
def test_a_warning_points_at_the_caller_and_obeys_the_filters(size):
    x = ow.ones(size, dtype=ow.complex64)
    with pytest.warns(UserWarning, match="imaginary") as caught:
        x.to(ow.float32)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning):
        x.to(ow.float32)


@pytest.mark.threaded
def test_workers_may_warn_in_a_kernel_that_has_so_far_been_quick(guest):
    before = guest.get_num_threads()
    guest.set_num_threads(4)
    for _ in range(1000):
        guest.warn_from_threads(0)
    with pytest.warns(UserWarning, match="warned") as caught:
        guest.warn_from_threads(2000)
    guest.set_num_threads(before)
    assert len(caught) == 2000
