"""What the runtime offers an author's CPU kernel: parallel_for, small floats, instruction sets."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from tests.ops.cpu import oracle


@pytest.fixture(scope="module")
def cpukit(scratch):
    module = scratch("cpukit", source=Path(__file__).parent / "cpukit").build().load()
    module.set_num_threads(4)
    return module


@pytest.mark.threaded
@pytest.mark.parametrize(
    ("begin", "end", "grain"),
    [(0, 1000, 1), (-7, 1000, 33), (0, 2, 1), (0, 10, 0), (0, 10, -1), (5, 2**62, 2**40)],
)
def test_ranges_cover_the_loop_once_and_respect_the_grain(cpukit, begin, end, grain):
    bounds = cpukit.ranges(begin, end, grain)
    firsts, lasts = sorted(bounds[::2]), sorted(bounds[1::2])
    assert len(firsts) > 1
    assert [*firsts, end] == [begin, *lasts]
    assert min(np.subtract(lasts, firsts)) >= max(grain, 1)


def test_a_short_loop_is_one_range_and_an_empty_loop_none(cpukit):
    assert list(cpukit.ranges(3, 10, 4)) == [3, 10]
    assert not cpukit.ranges(3, 3, 1)
    assert not cpukit.ranges(3, 0, 1)


@pytest.mark.threaded
def test_loops_nest(cpukit):
    assert cpukit.nested_sum(100, 1000) == sum(range(100_000))


@pytest.mark.threaded
@pytest.mark.parametrize("index", [0, 500, 999])
def test_an_exception_reaches_the_caller_and_leaves_the_pool_usable(cpukit, index):
    for _ in range(50):
        with pytest.raises(ValueError, match=f"reached {index} "):
            cpukit.throw_at(index, 1000)
    assert len(cpukit.ranges(0, 1000, 1)) > 2


@pytest.mark.parametrize("dtype", oracle.SMALL_FLOATS, ids=str)
def test_small_floats_compute_wide_and_round_on_assignment(cpukit, dtype):
    def rounded(values):
        return oracle.cast(values, dtype).astype(np.float32)

    values = oracle.every_value(dtype)
    with np.errstate(invalid="ignore", over="ignore"):
        wide = values.astype(np.float32)
        expected = rounded(rounded(rounded(wide.astype(float) / 2) + 1) * np.abs(wide))
        np.testing.assert_array_equal(cpukit.horner(values).astype(np.float32), expected)


@pytest.mark.parametrize("dtype", oracle.SMALL_FLOATS, ids=str)
def test_small_floats_have_numeric_limits(cpukit, dtype):
    info = ml_dtypes.finfo(dtype)
    expected = [info.min, info.max, info.smallest_normal, info.smallest_subnormal, info.eps]
    assert list(cpukit.limits(dtype)) == [float(value) for value in expected]


def test_each_instruction_set_runs_its_own_copy_of_a_shared_inline_function(cpukit):
    active = {"baseline": 16, "avx2": 32, "avx512": 64}[cpukit.cpu_capability()]
    assert list(cpukit.register_widths()) == [16, active]
