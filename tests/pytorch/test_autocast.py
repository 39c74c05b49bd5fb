"""The `autocast` key, on every route."""

import pytest
import torch
from torch import bfloat16, float32, float64
from torch.testing import assert_close

from tests.pytorch.support import compiled

ROUTES = {
    "plain": lambda f: f,
    "grad": lambda f: lambda a, b: f(a.requires_grad_(), b),
    "vmap": lambda f: lambda a, b: torch.vmap(f, (0, None))(a[None], b)[0],
    "compiled": compiled,
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("name", "given", "computed", "returned"),
    [
        ("weigh", (float32, float32), bfloat16, bfloat16),
        ("weigh", (float64, float64), float64, float64),
        ("hypotenuse", (bfloat16, float32), float32, bfloat16),
        ("larger", (bfloat16, float32), float32, float32),
        ("larger", (bfloat16, bfloat16), bfloat16, bfloat16),
    ],
)
def test_arguments_and_results_are_cast(traced, route, name, given, computed, returned):
    operator = getattr(traced, name)
    a, b = (torch.rand(5).to(dtype) for dtype in given)
    expected = operator(a.to(computed), b.to(computed)).to(returned)
    with torch.autocast("cpu"):
        assert_close(ROUTES[route](operator)(a, b), expected, rtol=0, atol=0)


def test_a_gradient_comes_back_in_its_tensors_dtype(traced):
    x, weight = torch.ones(2, 3, requires_grad=True), torch.full((3,), 1.5, requires_grad=True)
    with torch.autocast("cpu"):
        result = traced.weigh(x, weight)
    result.sum().backward()
    assert_close((x.grad, weight.grad), (torch.full((2, 3), 1.5), torch.full((3,), 2.0)))
