"""`copy_` and `fill_`: broadcasting, overlap and what they refuse."""

import random

import numpy as np
import pytest

import opwright as ow


def test_overlapping_rows_are_read_before_they_are_written():
    x = np.arange(8).reshape(2, 4)
    ow.from_dlpack(x[:, 1:]).copy_(ow.from_dlpack(x[:, :-1]))
    assert x.tolist() == [[0, 0, 1, 2], [4, 4, 5, 6]]


@pytest.mark.parametrize("seed", range(5))
def test_any_two_views_of_one_array_copy_as_in_numpy(seed):
    rng = random.Random(seed)

    def random_window():
        row, column = rng.randrange(5), rng.randrange(5)
        flip, transpose = rng.choice([1, -1]), rng.random() < 0.5
        return lambda x: (x.T if transpose else x)[row : row + 20, column : column + 20][::flip]

    for _ in range(40):
        dst, src = random_window(), random_window()
        ours = np.arange(625, dtype=np.int32).reshape(25, 25)
        expected = ours.copy()
        dst(expected)[...] = src(expected).copy()
        ow.copy_(dst(ours), src(ours))
        np.testing.assert_array_equal(ours, expected)


def test_a_cast_may_widen_in_place():
    wide = np.zeros(1000, np.int64)
    narrow = wide.view(np.int16)[:1000]
    narrow[:] = np.arange(1000)
    ow.copy_(wide, narrow)
    assert wide.tolist() == list(range(1000))


@pytest.mark.parametrize("shape", [(), (4,), (3, 1), (2, 1, 4), (1, 1, 1)])
def test_the_source_broadcasts(shape):
    src = np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape)
    dst = ow.zeros(2, 3, 4)
    assert dst.copy_(src) is dst
    assert dst.tolist() == np.broadcast_to(src, (2, 3, 4)).tolist()


@pytest.mark.parametrize("shape", [(2,), (2, 2, 3), (0,)])
def test_a_source_that_does_not_broadcast_leaves_the_destination_alone(shape):
    dst = ow.ones(2, 3)
    with pytest.raises(ValueError, match=r"cannot be broadcast to \(2, 3\)"):
        dst.copy_(ow.zeros(shape))
    assert dst.tolist() == [[1] * 3] * 2


def test_an_expanded_tensor_can_be_filled_but_not_copied_into():
    x = ow.zeros(1, 2).expand(3, 2)
    assert x.fill_(7).tolist() == [[7, 7]] * 3
    with pytest.raises(ValueError, match="share one place"):
        x.copy_(ow.ones(3, 2))


@pytest.mark.parametrize("write", [lambda x: ow.copy_(x, ow.ones(3)), lambda x: ow.fill_(x, 1)])
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: ow.from_dlpack(x).expand(3)])
def test_read_only_memory_is_never_written(write, wrap):
    array = np.zeros(3, np.float32)
    array.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        write(wrap(array))
    assert not array.any()


def test_meta_takes_data_and_gives_none():
    meta = ow.empty(2, 3, device="meta")
    assert meta.copy_(ow.ones(3)) is meta
    assert meta.transpose(0, 1).to(ow.int8).stride() == (1, 3)
    with pytest.raises(NotImplementedError, match="no data"):
        meta.cpu()


def test_a_dtype_that_cannot_be_cast_can_still_be_copied():
    x = ow.empty(4, dtype=ow.float8_e8m0fnu)
    assert x.clone().dtype is ow.float8_e8m0fnu
    with pytest.raises(TypeError, match="cannot cast float8_e8m0fnu to float32"):
        x.to(ow.float32)
