"""What the runtime offers an author's CPU kernel: parallel_for, small floats, instruction sets."""

import platform
import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from tests.ops.cpu import oracle
from tests.sanitizers import SANITIZED
from tests.scratch import Scratch


@pytest.fixture(scope="module")
def project(scratch):
    return scratch("cpukit", source=Path(__file__).parent / "cpukit").build()


@pytest.fixture(scope="module")
def cpukit(project):
    module = project.load()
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


@pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
def test_ordinary_code_rounds_every_operation_on_each_instruction_set(project, isa):
    code = """
        import cpukit, numpy as np
        x = np.random.default_rng(0).standard_normal(4000).astype("f4")
        assert (cpukit.polynomial(x) == (x * x + np.float32(0.1)) * x + np.float32(0.3)).all()
        for a, b in (x.view("c8").reshape(2, -1), (x.astype("f8") / 3).view("c16").reshape(2, -1)):
            product = cpukit.product(a, b)
            assert (product.real == a.real * b.real - a.imag * b.imag).all()
            assert (product.imag == a.real * b.imag + a.imag * b.real).all()
    """
    project.python(code, OPWRIGHT_CPU=isa)


@pytest.mark.skipif(platform.machine() != "x86_64" or SANITIZED, reason="needs vectorised clones")
@pytest.mark.parametrize("function", ["polynomial", "smallest_halved", "product"])
def test_kernels_and_loop_bodies_are_compiled_for_wide_registers(project, function):
    (compiled,) = project.root.glob("build/**/clones.cpp.o")
    listing = project.run("objdump", "--disassemble", "--demangle", compiled).stdout
    for isa, register in (("avx2", "%ymm"), ("avx512", "%zmm")):
        clones = re.findall(rf"(?m)^\w+ <.*{function}.*::{isa}\(.*\n(?:.+\n)+", listing)
        assert any(register in each for each in clones)


@pytest.mark.threaded
def test_workers_keep_or_flush_subnormals_as_the_caller_now_does(project):
    code = """
        import cpukit, numpy as np, torch
        cpukit.set_num_threads(4)
        for flush in (True, False, True):
            torch.set_flush_denormal(flush)
            results = [np.from_dlpack(cpukit.smallest_halved(10**6)) for _ in range(20)]
            print(*{np.count_nonzero(each.view("u4")) for each in results})
    """
    assert project.python(code).split() == ["0", "1000000", "0"]


@pytest.mark.parametrize(
    ("groups", "limits", "cpus"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 2**63 - 1),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        (
            "3:cpuset:/\n2:cpu,cpuacct:/x",
            {"cpu/cpu.cfs_quota_us": 5, "cpu/cpu.cfs_period_us": 9},
            1,
        ),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 9}, 2**63 - 1),
    ],
)
def test_a_containers_quota_is_the_least_of_its_groups(cpukit, tmp_path, groups, limits, cpus):
    files = {f"sys/fs/cgroup/{name}": f"{limit}\n" for name, limit in limits.items()}
    Scratch(tmp_path).write(files | {"proc/self/cgroup": f"{groups}\n"})
    assert cpukit.quota_under(str(tmp_path)) == cpus
