"""Atomic updates, against NumPy's unbuffered ones."""

import ml_dtypes
import numpy as np
import pytest

from tests.python.samples import CASTABLE_NAMES

UFUNCS = {"add": np.add, "min": np.minimum, "max": np.maximum}
CASES = [(n, how) for n in CASTABLE_NAMES for how in UFUNCS if how == "add" or "complex" not in n]


def dtype_of(name):
    return np.dtype(getattr(ml_dtypes, name, name))


@pytest.mark.threaded
@pytest.mark.parametrize(("name", "how"), CASES)
def test_every_update_counts_and_leaves_its_neighbours(kit, device, name, how):
    rng, dtype = np.random.default_rng(0), dtype_of(name)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, 5000, dtype, endpoint=True)
    elif how == "add":
        # So few and small that no order of adding them rounds, even in float8.
        values = (rng.permutation(5000) < 7) * (1 + 2j if dtype.kind == "c" else 1)
    else:
        values = rng.standard_normal(5000) * 9
    values, index = values.astype(dtype), rng.choice([1, 2, 4, 7], 5000)
    expected = np.ones(8, dtype)
    cells = device.put(expected.copy())
    kit.update(cells, device.put(index), device.put(values), how)
    UFUNCS[how].at(expected, index, values)
    assert device.get(cells).tobytes() == expected.tobytes()


@pytest.mark.threaded
@pytest.mark.parametrize("dtype", [np.uint16, np.int64, np.float32])
def test_each_caller_learns_a_different_previous_value(kit, device, dtype):
    count = 60_000
    operands = np.zeros(1, dtype), np.zeros(count, np.int64), np.ones(count, dtype)
    tickets = device.get(kit.update(*map(device.put, operands), "add"))
    np.testing.assert_array_equal(np.sort(tickets), np.arange(count))


@pytest.mark.parametrize("name", ["float8_e4m3fn", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize("how", UFUNCS)
def test_a_nan_stays_whenever_it_comes(kit, device, name, how):
    cells = device.put(np.array([np.nan, 1, 1], dtype_of(name)))
    values = np.array([2, np.nan, 2, 2, np.nan], dtype_of(name))
    kit.update(cells, device.put(np.array([0, 1, 1, 2, 2])), device.put(values), how)
    assert np.isnan(device.get(cells)).all()
