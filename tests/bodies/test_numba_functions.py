"""Functions that other people wrote for Numba compile unedited. Their packages are only read."""

import ast
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.slow

PACKAGES = ("numbagg==0.10.0", "tslearn==0.11.0", "librosa==0.11.0")
MOVING = ("move_mean", "move_sum", "move_std", "move_var")
WRAPPER = """
def {0}(a, window, min_count):
    out = np.empty_like(a)
    moving.{0}(a, window, min_count, out)
    return out
"""
MOVING_ENTRY = """
- func: {0}(Tensor a, int window, int min_count) -> Tensor
  tensors: {{"a, result": "float64[..., n]"}}
  body: kernels.{0}
  derivatives: 0
"""
KERNELS = """\
import numpy as np
from librosa.sequence import _viterbi as viterbi
from numbagg import moving
from tslearn.metrics._dtw import _njit_accumulated_matrix as dtw
from tslearn.metrics._soft_dtw import _njit_accumulated_matrix as soft_dtw
"""
SCHEMA = """
- func: dtw(Tensor s1, Tensor s2, Tensor mask) -> Tensor
  tensors: &warping
    {s1: "float64[..., n, d]", s2: "float64[..., m, d]", mask: "bool[n, m]",
     result: "float64[..., n, m]"}
  body: kernels.dtw
  derivatives: 0
- func: soft_dtw(Tensor s1, Tensor s2, Tensor mask, float gamma) -> Tensor
  tensors: *warping
  body: kernels.soft_dtw
  derivatives: 0
- func: viterbi(Tensor emitted, Tensor moved, Tensor first) -> (Tensor, Tensor)
  tensors:
    {emitted: "float64[..., t, s]", moved: "float64[s, s]", first: "float64[s]",
     result0: "uint16[..., t]", result1: "float64[..., 1]"}
  body: kernels.viterbi
  derivatives: 0
"""


@pytest.fixture(scope="module")
def project(scratch):
    files = {
        "native_functions.yaml": SCHEMA + "".join(map(MOVING_ENTRY.format, MOVING)),
        "borrowed/kernels.py": KERNELS + "".join(map(WRAPPER.format, MOVING)),
    }
    project = scratch("borrowed", files=files)
    project.run(sys.executable, "-m", "pip", "install", "--no-deps", "--target=.", *PACKAGES)
    return project.build()


def in_python(project, *paths):
    """The modules' functions with no decorators and no annotations, so that none is imported."""
    names = {"np": np, "numpy": np}
    for path in paths:
        for node in ast.parse((project.root / path).read_text(encoding="utf-8")).body:
            if isinstance(node, ast.FunctionDef) and node.name.startswith(
                ("_njit", "move", "_vit")
            ):
                node.decorator_list = []
                exec(f"from __future__ import annotations\n{ast.unparse(node)}", names)
    return names


@pytest.mark.parametrize("name", MOVING)
def test_numbaggs_moving_windows(project, name):
    a = np.random.default_rng(0).normal(size=(21, 50))
    a[a > 1] = np.nan
    expected = np.empty_like(a)
    for row, out in zip(a, expected, strict=True):
        in_python(project, "numbagg/moving.py")[name](row, 7, 4, out)
    np.testing.assert_allclose(getattr(project.load(), name)(a, 7, 4), expected, 1e-9)


@pytest.mark.parametrize(("name", "extra"), [("dtw", ()), ("soft_dtw", (0.5,))])
def test_tslearns_warping_matrices(project, name, extra):
    s1, s2 = np.split(np.random.default_rng(0).normal(size=(19, 15, 3)), [7], axis=1)
    mask = np.abs(np.arange(7)[:, None] - np.arange(8)) < 3
    names = in_python(project, "tslearn/metrics/soft_dtw_fast.py", f"tslearn/metrics/_{name}.py")
    function = names["_njit_accumulated_matrix"]
    expected = [function(a, b, mask, *extra) for a, b in zip(s1, s2, strict=True)]
    np.testing.assert_allclose(getattr(project.load(), name)(s1, s2, mask, *extra), expected, 1e-9)


def test_librosas_viterbi(project):
    rng = np.random.default_rng(0)
    emitted, moved, first = (
        rng.normal(size=(19, 30, 6)),
        rng.normal(size=(6, 6)),
        rng.normal(size=6),
    )
    function = in_python(project, "librosa/sequence.py")["_viterbi"]
    states, scores = zip(*(function(each, moved, first) for each in emitted), strict=True)
    actual = project.load().viterbi(emitted, moved, first)
    np.testing.assert_array_equal(actual[0], states)
    np.testing.assert_allclose(actual[1], scores)
