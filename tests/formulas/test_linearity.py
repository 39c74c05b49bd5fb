"""The arguments in which formulas prove an operator linear, and those that must then stay fixed."""

import pytest

from codegen.lowering.adapters.linearity import linear_by_formulas
from tests.schema.reading import read

BOTH = {"x": ("w",), "w": ("x",)}


@pytest.mark.parametrize(
    ("backward", "tangents", "linear"),
    [
        ("x: grad0 * w, w: grad0 * x", "", BOTH),
        ("'x, w': 'grad0 * w, grad0 * x'", "", BOTH),
        ("x: 'xp.ones_like(x) * xp.reshape(grad0, x.shape)'", "", {"x": ()}),
        ("x: 'xp.where(xp.abs(x) > 100, 0, grad0)', w: grad0 * z", "", {}),
        ("x: xp.zeros_like(x), w: non_differentiable", "", {}),
        ("'x, w': 'f(grad0, x * w)'", "", {}),
        ("'x, w': 'f(grad0, x * w)'", "y: x_t * w + x * w_t", BOTH),
        ("x: grad0 + grad1 * x", "y: x_t", {}),
    ],
)
def test_a_formula_that_does_not_name_an_argument_is_proof(backward, tangents, linear):
    entry = f"- func: f(Tensor x, Tensor w) -> (Tensor y, Tensor z)\n  backward: {{{backward}}}\n"
    [operator] = read(entry + f"  tangents: {{{tangents}}}\n" * bool(tangents))
    assert linear_by_formulas(operator) == linear
