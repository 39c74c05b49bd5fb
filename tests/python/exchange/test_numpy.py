"""NumPy's arrays go in without a copy, come back as arrays, and are never misread."""

import itertools
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest

import opwright as ow
from tests.python.samples import (
    CASTABLE_NAMES,
    OPAQUE_NAMES,
    VIEWS,
    grid,
    misaligned,
    output_of,
    read_only,
)


def record_field():
    records = np.zeros(3, [("value", "c8"), ("other", "f4")])
    records["value"] = [1, 2, 3]
    return records["value"]


UNFAITHFUL = {
    "misaligned": lambda: misaligned(grid())[:, ::2],
    "byte order": lambda: grid().astype(">f4")[::-1],
    "is misaligned": record_field,
}


@pytest.mark.parametrize("name", CASTABLE_NAMES + OPAQUE_NAMES)
def test_an_array_is_shared_both_ways(name):
    for view in VIEWS.values():
        array = view(grid(name))
        tensor = ow.from_dlpack(array)
        assert tensor.dtype is getattr(ow, name)
        for back in (tensor.numpy(), np.asarray(tensor)):
            assert (back.dtype, back.shape) == (array.dtype, array.shape)
            assert back.flags.writeable == array.flags.writeable
            assert array.size == 0 or back.ctypes.data == array.ctypes.data
            assert back.tobytes() == array.tobytes()


def test_results_are_arrays_and_an_argument_comes_back_as_itself(guest):
    array = np.arange(3, dtype=np.float32)
    assert guest.address(array[1:]) == array.ctypes.data + 4
    assert type(guest.twice(array)) is np.ndarray
    assert guest.increment_(array) is array
    assert guest.reversed(array).tolist() == [3, 2, 1]
    assert ow.to(array, ow.bfloat16).dtype == ml_dtypes.bfloat16


@pytest.mark.parametrize("fault", UNFAITHFUL)
def test_a_kernel_never_sees_what_conversions_resolve_by_a_copy(guest, fault):
    array = UNFAITHFUL[fault]()
    with pytest.raises(ValueError, match=f"argument 'x' .*{fault}"):
        guest.address(array)
    assert ow.to(array, ow.complex128).tolist() == array.tolist()
    assert ow.contiguous(array).flags.c_contiguous
    assert ow.from_dlpack(array, copy=True).tolist() == array.tolist()
    with pytest.raises(ValueError, match=fault):
        ow.copy_(array, ow.zeros(()))


def test_read_only_memory_is_never_written(guest):
    array = read_only(np.zeros(2, np.float32))
    spread, _ = np.broadcast_arrays(np.zeros(1, np.float32), array)
    for target in (array, spread, ow.from_dlpack(array), guest.reversed(array)):
        with pytest.raises(ValueError, match="read-only"):
            guest.increment_(target)
    with pytest.raises(ValueError, match="WRITEABLE"):
        ow.from_dlpack(array).numpy().flags.writeable = True
    assert not array.any()


@pytest.mark.parametrize("dtype", ["O", "U2", "M8[s]", "g", "f4,f4", ml_dtypes.int4, "T"])
def test_a_dtype_that_we_lack_is_named(dtype):
    with pytest.raises(TypeError, match="unsupported dtype"):
        ow.clone(np.zeros(2, dtype))


def test_a_masked_array_is_refused_and_other_subclasses_are_read(tmp_path):
    with pytest.raises(TypeError, match="mask"):
        ow.clone(np.ma.array([1, 2], mask=[0, 1]))
    mapped = np.memmap(tmp_path / "data", np.int16, "w+", shape=2)
    assert ow.fill_(mapped, 7).tolist() == [7, 7]


def test_a_result_that_numpy_cannot_hold_points_to_from_dlpack():
    with pytest.raises(TypeError, match="from_dlpack"):
        ow.to(grid(), "meta")


def test_the_array_protocol_honours_dtype_and_copy():
    x = ow.ones(2, dtype=ow.bfloat16)
    assert np.array(x, copy=False).ctypes.data == x.data_ptr() != np.array(x).ctypes.data
    assert x.__array__(np.float32).tolist() == [1, 1]
    with pytest.raises(ValueError, match="copy"):
        x.__array__(np.float32, copy=False)


def test_a_borrowed_array_lives_exactly_as_long_as_its_last_view():
    array = grid()
    reference = weakref.ref(array)
    view = ow.from_dlpack(array).transpose(0, 1).numpy()
    del array
    assert view.tolist() == grid().T.tolist()
    del view
    assert reference() is None


def test_calls_leak_no_references(guest):
    good, bad = np.ones(2, np.float32), misaligned(np.ones(2, np.float32))
    watched = good, bad, good.dtype
    guest.twice(good), ow.clone(bad)
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(100):
        guest.twice(good), ow.clone(bad)
        with pytest.raises(ValueError, match="misaligned"):
            guest.twice(bad)
    assert [sys.getrefcount(each) for each in watched] == before


def test_without_ml_dtypes_the_error_says_what_to_install():
    code = """
        import sys
        sys.modules["ml_dtypes"] = None
        import opwright as ow
        kept_past_exit = ow.from_dlpack(ow.ones(1).numpy()).__dlpack__()
        try:
            ow.ones(1, dtype=ow.bfloat16).numpy()
        except TypeError as error:
            print(error)
    """
    assert "without ml_dtypes: install it" in output_of(code)


def test_arrays_of_one_shape_are_never_mixed_up(guest):
    arrays = [np.full(n % 20 + 1, n, np.float32)[::-1] for n in range(60)]
    kept = []
    for n, array in enumerate(arrays):
        guest.address(read_only(array.copy()[::-1]))
        assert guest.address(array) == array.ctypes.data
        kept.append(guest.reversed(guest.increment_(array)))
        assert guest.twice(array).tolist() == [2 * n + 2] * len(array)
    assert [view.ctypes.data for view in kept] == [array.base.ctypes.data for array in arrays]


def test_a_description_keeps_nothing_of_the_array_before():
    """The arrays lie on both sides of each limit of the quick description."""
    one, edges = np.ones(1, "f4"), (2**31 - 1, 2**31, 2**33)
    arrays = [np.arange(6.0)[::-1], np.arange(6.0), np.ones((0, 3)), np.ones((2, 1, 3)).T]
    arrays += [np.ones((2,) * rank) for rank in (6, 7, 0)]
    arrays += [np.broadcast_to(one, (size,)) for size in edges]
    arrays += [np.lib.stride_tricks.as_strided(one, (1,), (4 * step,)) for step in edges]
    for before, array in itertools.product(arrays, repeat=2):
        ow.to(before, before.dtype)
        seen = ow.as_tensor(array)
        assert (seen.shape, seen.numel()) == (array.shape, array.size)
        assert seen.is_contiguous() == array.flags.c_contiguous
        if array.size:
            assert np.asarray(seen).__array_interface__ == array.__array_interface__
