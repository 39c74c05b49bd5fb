"""`gufunc: true` on dask's and xarray's arrays."""

import pickle
import subprocess
import sys

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr

from tests.contracts.test_gufuncs import normal, same


@pytest.fixture
def nothing_computed():
    def refuse(*_, **__):
        raise AssertionError("the array was computed")

    return lambda: dask.config.set(scheduler=refuse)


def test_a_dask_array_gives_a_lazy_one(contract_lab, nothing_computed):
    matrix, vector = normal(2, 6, 1, 3), normal(3, 6, 4)
    lazy, axes = da.from_array(matrix, (2, 4, 1, 3)), [(0, 3), 0, 1]
    expected = np.matvec(matrix, vector, axes=axes)
    for other in (vector, vector.tolist(), da.from_array(vector, (3, 3, 2))):
        with nothing_computed():
            found = contract_lab.matvec(lazy, other, axes=axes)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert found.npartitions > 1
        same(pickle.loads(pickle.dumps(found)).compute(), expected)


def test_calls_that_differ_in_a_number_are_different_tasks(contract_lab):
    x = da.ones((4, 3), chunks=(2, 3))
    once, twice = dask.compute(*(contract_lab.vecdot(x, x, by) for by in (1.0, 2.0)))
    assert (once.tolist(), twice.tolist()) == ([3] * 4, [6] * 4)
    assert contract_lab.vecdot(x[0], x[1]).compute() == 3


@pytest.mark.parametrize("counts", [True, False])
def test_the_contract_gives_each_results_shape_and_dtype(contract_lab, nothing_computed, counts):
    x = normal(6, 4, 5, dtype="f4")
    with nothing_computed():
        sums, count = contract_lab.moving.window(
            da.from_array(x, (6, 2, 2)), [1, -2], 1, counts=counts
        )
    assert (sums.shape, sums.dtype) == ((5, 4, 5), np.float32)
    same(sums.compute(), x[:-1] - 2 * x[1:] + 1)
    assert count.compute().tolist() == [[5] * 5] * 4 if counts else count is None


def test_faults_are_found_before_anything_is_computed(contract_lab, nothing_computed):
    x = da.ones((4, 6), chunks=(2, 6))
    with nothing_computed():
        with pytest.raises(ValueError, match=r"pass a.rechunk\(\{0: -1\}\)"):
            contract_lab.vecdot(x, np.ones(4), axis=0)
        with pytest.raises(ValueError, match="b has shape"):
            contract_lab.vecdot(x, np.ones(5))
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            contract_lab.vecdot(x[x[:, 0] > 0], np.ones(6))
        with pytest.raises(TypeError, match="dtype int64"):
            contract_lab.vecdot(x.astype(int), np.ones(6))
        with pytest.raises(TypeError, match="nothing can be written"):
            contract_lab.vecdot(x, x, out=np.empty(4))


@pytest.mark.parametrize("mode", ["forbidden", "allowed", "parallelized"])
def test_xarray_applies_it(contract_lab, mode):
    a = xr.DataArray(normal(3, 4), dims=["time", "x"])
    b = xr.DataArray(normal(5, 3), dims=["y", "time"])
    found = xr.apply_ufunc(
        contract_lab.vecdot,
        a if mode == "forbidden" else a.chunk(x=2),
        b,
        input_core_dims=[["time"], ["time"]],
        kwargs={"by": 2.0},
        dask=mode,
    )
    assert (found.chunks is None) == (mode == "forbidden")
    xr.testing.assert_allclose(found.compute(), 2 * xr.dot(a, b))


def test_no_package_is_imported_unless_its_array_is_passed(contract_lab):
    code = f"""
import sys
sys.path[:0] = [{contract_lab.__path__[0] + "/.."!r}]
import contract_lab
assert contract_lab.vecdot([[1, 2]], [[3], [4]], axes=[1, 0]) == 11
assert not {{"dask", "xarray", "jax", "torch"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
