"""Generated CUDA wrappers and elementwise kernels, run on the stand-in for the CUDA runtime."""

import textwrap

import pytest

from tests.standin import build_package

PRELUDE = """
import sys
sys.path.insert(0, {folder!r})
import numpy as np, pytest, kernel_lab as lab

def there(array, device="cuda:1"):
    return lab.from_dlpack(np.ascontiguousarray(array), device=device)

def back(tensor):
    assert str(tensor.device) == "cuda:1"
    return tensor.numpy(force=True)

def values(dtype, *shape):
    return (np.random.default_rng(2).standard_normal(shape) * 9).astype(dtype)
"""
CASES = {
    "the CUDA key has its own kernel": """
        assert lab.served_by(lab.blank([1]), [there(np.ones(1))]) == "CUDA"
    """,
    "a template runs on its tensors' device": """
        for dtype in (np.float16, np.float32):
            x, weight = values(dtype, 3, 8), values(dtype, 8)
            result = back(lab.rms_norm(there(x), there(weight)))
            np.testing.assert_allclose(result, lab.rms_norm(x, weight), rtol=2e-3)
    """,
    "two devices of one type are different places": """
        x = values(np.float32, 4)
        with pytest.raises(RuntimeError, match="weight is on cuda:0, expected cuda:1"):
            lab.rms_norm(there(x), there(x, "cuda:0"))
    """,
    "scratch space is on the call's device": """
        assert str(lab.scratch_like(there(np.ones(3))).device) == "cuda:1"
    """,
    "a dense loop matches the CPU, tail included": """
        for dtype in (np.float16, np.float32, np.float64):
            for size in (0, 1, 2055):
                x = values(dtype, size)
                assert back(lab.softsign(there(x))).tobytes() == lab.softsign(x).tobytes()
    """,
    "a strided loop broadcasts and works in place": """
        x, limit, mask = values(np.float32, 5, 1, 70), values(np.int16, 3, 1), np.arange(70) % 3 > 0
        result = lab.exceeds(there(x), there(limit), there(mask), 0.5)
        np.testing.assert_array_equal(back(result), mask & (x > limit + 0.5))
        y, step = values(np.int32, 4, 9), values(np.int32, 9)
        np.testing.assert_array_equal(back(lab.axpy_(there(y), there(step), 3)), y + 3 * step)
    """,
    "a scalar function may be in a source file, and needs its mark": """
        x = values(np.float16, 50)
        np.testing.assert_array_equal(back(lab.clipped(there(x))), np.clip(2 * x, -10, 10))
        with pytest.raises(NotImplementedError, match="'width' is not marked OPWRIGHT_HOST_DEVICE"):
            lab.width(there(x))
    """,
    "autogen copies between strided tensors": """
        x, out = values(np.float64, 6), there(np.zeros(6))
        lab.reversed(there(x), out=out)
        np.testing.assert_array_equal(back(out), x[::-1])
        lab.reversed(there(x), out=lab.reversed(out))
        np.testing.assert_array_equal(back(out), x)
    """,
}


@pytest.fixture(scope="module")
def prelude(lab_project):
    return PRELUDE.format(folder=str(build_package(lab_project.root, lab_project.package)))


@pytest.mark.parametrize("case", CASES)
def test_on_a_device_that_is_not_the_current_one(lab_project, prelude, case):
    code = prelude + textwrap.dedent(CASES[case]) + "print('passed')"
    assert lab_project.python(code) == "passed"
