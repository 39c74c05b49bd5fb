"""What only the CPU promises: exceptions, the same bits on any threads, and accurate sums."""

import ml_dtypes
import numpy as np
import pytest

from tests.bodies.lab.lab import kernels


@pytest.mark.parametrize(
    ("index", "error", "message"),
    [
        (
            9,
            IndexError,
            r"looked_up\(\): index 9 .* axis 0 of x, which has size 9, at kernels.py:21",
        ),
        (-10, IndexError, "index -10 is out"),
        (1 << 32, IndexError, "index 4294967296 is out"),
        (1, ZeroDivisionError, "division by zero, at kernels.py:21"),
        (77, AssertionError, "77 is {reserved} for 100% of calls"),
        (78, ValueError, "78 is refused, at kernels.py:20"),
    ],
)
@pytest.mark.parametrize("count", [1, 100_000])
def test_a_fault_at_one_position_is_pythons_exception(lab, index, error, message, count):
    indices = np.zeros(count, np.int64)
    indices[count * 2 // 3] = index
    with pytest.raises(error, match=message):
        lab.looked_up(np.zeros(9), indices)


@pytest.mark.threaded
@pytest.mark.parametrize("shape", [(1, 400_001), (3001, 130), (20_001, 3)])
def test_any_number_of_threads_gives_the_same_bits(lab, shape):
    x, seed = np.random.default_rng(0).normal(size=(2, *shape)).astype(np.float32)
    found = set()
    for threads in (1, 2, 7, 3):
        lab.set_num_threads(threads)
        results = (lab.norm(x, x[0]), *lab._C._norm_backward(x, x[0], x[0], 1e-6, seed, True, True))
        found.add(b"".join(each.tobytes() for each in results))
    assert len(found) == 1


def test_a_long_sum_is_as_accurate_as_numpys(lab):
    x = np.full(5_000_001, 0.1, np.float32)
    exact = len(x) * float(x[0])
    assert abs(lab.folds(x)[0] - exact) <= max(abs(x.sum() - exact), exact * 2**-22)
    x[5] = np.inf
    assert lab.folds(x)[0] == np.inf


def test_an_empty_array_has_no_maximum(lab):
    with pytest.raises(ValueError, match="an empty array has no maximum"):
        lab.folds(np.zeros((0, 3), np.float32))


@pytest.mark.parametrize("shape", [(2, 50), (50, 4)])
def test_an_overlapping_write_reads_first(lab, shape):
    whole = np.random.default_rng(0).random((shape[0], 2 * shape[1]))
    expected = whole.copy()
    for row in expected[:, ::-2]:
        kernels.shift_(row, 3.0)
    lab.shift_(whole[:, ::-2], np.array(3.0))
    np.testing.assert_allclose(whole, expected)


def test_bfloat16_is_rounded_once_and_any_byte_is_true(lab):
    x = np.random.default_rng(0).normal(size=(3, 41)).astype(ml_dtypes.bfloat16)
    wide = x.astype(np.float32)
    scaled, _, _ = lab.quantize(x, np.full(x.shape, 2, np.uint8).view(bool))
    expected = wide / np.abs(wide).max(1, keepdims=True) * 100
    np.testing.assert_array_equal(scaled, expected.astype(ml_dtypes.bfloat16))


@pytest.mark.parametrize("size", [1 << 25, 1 << 40])
def test_an_array_that_cannot_be_had_is_out_of_memory(lab, size):
    with pytest.raises(lab.OutOfMemoryError):
        lab.table(np.ones(2), size)


@pytest.mark.parametrize("times", [1 << 45, 1 << 62])
def test_a_tape_that_cannot_be_had_is_out_of_memory(lab, times):
    x = np.full(20, 0.5)
    with pytest.raises(lab.OutOfMemoryError):
        lab._C._iterated_backward(x, times, x)
    np.testing.assert_array_equal(lab._C._iterated_backward(x, 2, x), 0.75)


def test_float32_functions_keep_their_edges_and_their_exact_values(lab):
    edges = [0, -0.0, 1, -1, -2, 0.5, 3, 8, 1e-5, 1e-45, 89, 3e38, np.inf, -np.inf, np.nan]
    pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
    x, y = np.hstack([pairs, np.random.default_rng(0).normal(0, 5, (2, 999))]).astype(np.float32)
    with np.errstate(all="ignore"):
        expected = kernels.through_doubles(x.astype(float), y.astype(float)).T.astype(np.float32)
    actual = lab.through_doubles(x, y)
    np.testing.assert_allclose(actual, expected, 2**-21, 1e-44)
    assert np.array_equal(np.signbit(actual[expected == 0]), np.signbit(expected[expected == 0]))
    assert lab.through_doubles(*np.float32([[8], [3]]))[0, :3].tolist() == [512, 256, 3]
