"""Compiled bodies against Python running the same function, on whichever device is under test."""

import numpy as np
import pytest

from tests.bodies.lab.lab import kernels

RNG = np.random.default_rng(0)


def each_position(function, *arrays):
    results = [function(*each) for each in zip(*arrays, strict=True)]
    return tuple(map(np.array, zip(*results, strict=True)))


def test_integers_round_down_keep_64_bits_and_short_circuit(run):
    a, b = np.array([-7, 7, 1 << 20, -1, 0] * 7), np.array([2, 0, -5, 0, 3] * 7)
    for actual, expected in zip(
        run("integers", a, b), each_position(kernels.integers, a, b), strict=True
    ):
        np.testing.assert_array_equal(actual, expected, strict=True)


def test_negative_indices_and_a_constant_table(run):
    x, i = RNG.random(9), np.array([-9, -1, 0, 2, 8] * 5)
    np.testing.assert_allclose(run("looked_up", x, i), [kernels.looked_up(x, each) for each in i])


@pytest.mark.parametrize("shape", [(1, 20_001), (35, 21), (3, 0)])
def test_a_negated_index_in_a_parallel_loop(run, shape):
    x = RNG.integers(-128, 128, shape).astype(np.int8)
    np.testing.assert_array_equal(run("mirrored", x), np.roll(x[:, ::-1], 1, axis=1))


def test_no_update_of_a_shared_element_is_lost(run):
    bins = RNG.integers(-3, 3, 60_001).astype(np.int32)
    counts = run("histogram", bins, np.ones(len(bins), np.float32), 3)
    np.testing.assert_array_equal(counts, np.bincount(bins % 3))


@pytest.mark.parametrize("shape", [(1000,), (33, 40), (5, 2, 3, 2, 3)])
def test_reductions_take_the_first_tie_and_keep_nan(run, shape):
    x = RNG.integers(-3, 3, shape).astype(np.float32)
    x.flat[17] = np.nan if len(shape) > 1 else 0
    x = x.swapaxes(1, -1) if len(shape) > 2 else x
    for actual, expected in zip(run("folds", x), (x.sum(0), x.max(0), x.argmin(0)), strict=True):
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_elementary_functions_are_within_a_few_units_in_the_last_place(run, dtype):
    info = np.finfo(dtype)
    edges = [0, -0.0, 1, np.inf, -np.inf, np.nan, info.smallest_subnormal, info.tiny / 3, info.max]
    edges += [np.log(info.max) * 0.9999, np.log(info.tiny) * 1.1]
    x = np.concatenate([edges, RNG.normal(size=3000) * 10 ** RNG.uniform(-3, 2, 3000)]).astype(
        dtype
    )
    with np.errstate(all="ignore"):
        expected = kernels.elementary(x.astype(np.longdouble)).T.astype(dtype)
        expected[:, -1] = x**1.3
    np.testing.assert_allclose(
        run("elementary", x), expected, 3 * info.eps, info.smallest_subnormal
    )


@pytest.mark.parametrize("shape", [(2, 3000), (70, 5), (3, 4, 33)])
@pytest.mark.parametrize("has_bias", [False, True])
def test_shared_and_optional_arguments_with_their_gradients(run, shape, has_bias):
    x, seed = RNG.normal(size=(2, *shape)).astype(np.float32)
    weight, bias = RNG.normal(size=(2, shape[-1])).astype(np.float32)
    given = (x, weight, bias if has_bias else None, 1e-3)
    scale = 1 / np.sqrt(np.mean(x * x, -1, np.float64, keepdims=True) + 1e-3)
    np.testing.assert_allclose(
        run("norm", *given), x * weight * scale + bias * has_bias, 1e-5, 1e-5
    )
    if has_bias:
        _, by_weight, by_bias = run("_norm_backward", *given, seed, True, False)
        np.testing.assert_allclose(
            by_weight, (seed * x * scale).reshape(-1, shape[-1]).sum(0), 1e-4, 1e-4
        )
        assert not by_bias.any()


def test_lanes_leave_a_loop_at_different_times(run):
    x = 10 ** RNG.uniform(-2, 2, 50)
    np.testing.assert_allclose(run("converge", x), np.sqrt(x), 1e-10)
    np.testing.assert_allclose(
        run("_converge_backward", x, 1e-12, np.ones(50)), 0.5 / np.sqrt(x), 1e-8
    )


def test_complex_numbers(run):
    z = RNG.normal(size=(9, 10, 2)) @ [1, 1j]
    expected = each_position(lambda row: kernels.spectrum(row, 2 - 1j), z)
    for actual, wanted in zip(run("spectrum", z, 2 - 1j), expected, strict=True):
        np.testing.assert_allclose(actual, wanted, 1e-13)


@pytest.mark.parametrize("shape", [(2, 75), (40, 3)])
def test_narrow_floats_are_computed_in_float32(run, shape):
    x, mask = RNG.normal(size=shape).astype(np.float16), RNG.random(shape) < 0.7
    expected = each_position(kernels.quantize, x.astype(np.float32), mask)
    for actual, wanted in zip(run("quantize", x, mask), expected, strict=True):
        np.testing.assert_array_equal(actual, wanted.astype(actual.dtype))


def test_an_array_whose_size_is_an_argument(run):
    np.testing.assert_array_equal(run("table", np.full(20, 2.0), 6), 31)
