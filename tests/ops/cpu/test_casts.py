"""Every cast gives the exact result. test_instruction_sets.py repeats this on the other ones."""

from functools import cache

import ml_dtypes
import numpy as np
import pytest

import opwright as ow
from tests.ops.cpu import oracle

pytestmark = pytest.mark.filterwarnings("ignore:.*imaginary part")
hard_values = cache(oracle.hard_values)


@pytest.mark.parametrize("source", oracle.DTYPES, ids=str)
def test_casts_to_every_dtype_are_exact(source):
    values = hard_values(source)
    for target in oracle.DTYPES:
        if target != source:
            wrong = oracle.mismatches(ow.to(values, target), oracle.cast(values, target))
            assert not wrong.any(), f"to {target}: {values[wrong][:5]}"


@pytest.mark.parametrize("source", oracle.DTYPES, ids=str)
def test_short_and_misaligned_runs_give_the_same_bits_and_stay_in_bounds(source):
    values = np.random.default_rng(1).choice(hard_values(source), 160)
    for target in oracle.DTYPES:
        whole = ow.to(values, target)
        for length in (*range(1, 10), 15, 16, 17, 31, 32, 33, 63, 64, 65, 129):
            part = slice(length % 7 + 1, length % 7 + 1 + length)
            actual, expected = np.zeros(160, target), np.zeros(160, target)
            expected[part] = whole[part]
            ow.copy_(actual[part], values[part])
            assert actual.tobytes() == expected.tobytes(), (target, length)


@pytest.mark.parametrize("length", [8191, 8192, 8193, 8224, 8255, 2**21 + 1, 2**21 + 129])
def test_long_runs_are_cast_whole_and_stay_in_bounds(length):
    values = np.arange(1.0, length + 1)
    padded = np.zeros(length + 40, np.int32)
    ow.copy_(padded[3:-37], values)
    assert np.array_equal(padded, np.pad(values, (3, 37)))


@pytest.mark.parametrize("target", oracle.SMALL_FLOATS, ids=str)
def test_the_oracle_agrees_with_ml_dtypes_on_float32_in_range(target):
    values = hard_values(np.dtype(np.float32))
    values = values[np.abs(values) <= float(ml_dtypes.finfo(target).max)]
    assert not oracle.mismatches(oracle.cast(values, target), values.astype(target)).any()


@pytest.mark.parametrize("repeats", [1, 64])
@pytest.mark.parametrize(
    ("values", "target", "expected"),
    [
        (np.array([2049 + 2**-30]), "float16", [2050]),
        (np.array([2**60 + 2**52 + 1]), "bfloat16", [2**60 + 2**53]),
        (np.array([2**60 + 2**36 + 1]), "float32", [2**60 + 2**37]),
        (np.array([0x7F800100], np.uint32).view(np.float32), "bfloat16", [np.nan]),
        (np.array([3e9, np.nan, -7.5], np.float32), "int32", [2**31 - 1, 0, -7]),
        (np.array([3e9, np.nan, -7.5], np.float32), "uint8", [255, 0, 0]),
        (np.array([0, 2, 128], np.uint8).view(bool), "int32", [0, 1, 1]),
        (np.array([-1, 300]), "uint8", [255, 44]),
        (np.array([465, np.inf, -1e30]), "float8_e4m3fn", [448, 448, -448]),
        (np.array([61439, 61440]), "float8_e5m2", [57344, np.inf]),
        (np.array([1j, 0, np.nan, 5e-324]), "bool", [1, 0, 1, 1]),
    ],
)
def test_known_values(values, target, expected, repeats):
    result = ow.to(np.tile(values, repeats), target)
    np.testing.assert_array_equal(oracle.exact(result), np.tile(expected, repeats))
