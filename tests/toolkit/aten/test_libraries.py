"""Libraries that nobody here wrote build with their kernels unchanged, and are right."""

import shutil

import pytest
import torch
from torch.testing import assert_close

from tests.toolkit.aten.libraries import port

pytestmark = [pytest.mark.slow, pytest.mark.packaging]
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")

DTYPES = [torch.float64, torch.float32, torch.bfloat16, torch.int64]
REDUCTIONS = {"sum": "sum", "mul": "prod", "min": "amin", "max": "amax"}
LENGTHS = torch.tensor([3, 0, 5, 1, 2])
INDPTR = torch.cat([torch.zeros(1, dtype=torch.int64), LENGTHS.cumsum(0)])
SORTED = torch.arange(5).repeat_interleave(LENGTHS)


@pytest.fixture(scope="module")
def scatter(tmp_path_factory):
    return port("scatter", tmp_path_factory.mktemp("scatter"))[0].build().load()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("reduce", REDUCTIONS)
def test_scatter_matches_scatter_reduce(scatter, dtype, reduce):
    torch.manual_seed(0)
    src, index = torch.randint(-2, 3, (4, 3, 9)).to(dtype).mT, torch.randint(6, (4, 9, 3))
    found, arg = scatter.scatter_any(src, index, 1, None, reduce)
    start = torch.full((4, 6, 3), int(reduce == "mul"), dtype=dtype)
    assert_close(found, start.scatter_reduce(1, index, src, REDUCTIONS[reduce], include_self=False))
    if reduce in ("min", "max"):
        assert torch.equal(torch.cat([src, 0 * src[:, :1]], 1).gather(1, arg), found)
    else:
        assert arg is None


@pytest.mark.parametrize("dtype", DTYPES[:3])
@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_segments_match_segment_reduce(scatter, dtype, reduce):
    src = torch.randint(-9, 9, (11, 4)).to(dtype)
    expected = torch.segment_reduce(src, reduce, lengths=LENGTHS)
    expected[LENGTHS == 0] = 0
    assert_close(scatter.segment_csr(src, INDPTR, reduce)[0], expected)
    assert_close(scatter.segment_coo(src, SORTED, None, reduce)[0], expected)


def scattered(src, reduce):
    start, index = torch.zeros(5, 4), SORTED[:, None].expand(11, 4)
    return start.scatter_reduce(0, index, src, reduce, include_self=False)


@pytest.mark.parametrize(
    ("name", "rows", "arguments", "reference"),
    [
        ("scatter_sum", 11, (SORTED[:, None].expand(11, 4), 0, 5), lambda x: scattered(x, "sum")),
        ("scatter_max", 11, (SORTED[:, None].expand(11, 4), 0, 5), lambda x: scattered(x, "amax")),
        ("segment_sum_coo", 11, (SORTED, 5), lambda x: scattered(x, "sum")),
        ("segment_sum_csr", 11, (INDPTR,), lambda x: scattered(x, "sum")),
        ("gather_coo", 5, (SORTED,), lambda x: x[SORTED]),
        ("gather_csr", 5, (INDPTR,), lambda x: x[SORTED]),
    ],
)
def test_gradients_come_from_the_formulas(scatter, name, rows, arguments, reference):
    x = torch.randn(rows, 4, requires_grad=True)
    results = getattr(scatter, name)(x, *arguments), reference(x)
    assert_close(*results)
    grad = torch.randn_like(results[0])
    assert_close(*(torch.autograd.grad(y, x, grad) for y in results))


def test_a_librarys_own_check_is_a_runtime_error(scatter):
    with pytest.raises(RuntimeError, match="Input mismatch"):
        scatter.scatter_any(torch.ones(2, 2), SORTED, 0, None, "sum")


@needs_nvcc
@pytest.mark.parametrize(
    ("name", "operator"),
    [("scatter", "segment_csr"), ("causal_conv1d_cuda", "causal_conv1d_bwd")],
)
def test_nvcc_compiles_and_links_it(tmp_path, name, operator):
    project = port(name, tmp_path)[0]
    # Optimising hundreds of their kernels would take many minutes, and show nothing of ours.
    quick = f"""
        set_target_properties({name} PROPERTIES CUDA_ARCHITECTURES 80-virtual)
        target_compile_options({name} PRIVATE -O0 $<$<COMPILE_LANGUAGE:CUDA>:-Xcicc=-O0>)
    """
    with (project.root / "CMakeLists.txt").open("a") as recipe:
        recipe.write(quick)
    project.build(OPWRIGHT_CUDA="1")
    assert project.python(f"import {name}; print({name}.{operator}.__name__)") == operator
