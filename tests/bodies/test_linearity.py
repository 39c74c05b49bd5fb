"""A body is known to be linear by its operations, and never by trying it at some points."""

import textwrap

import jax
import numpy as np
import pytest

from opwright.codegen.schema.loader import loads
from tests.bodies import trees

ENTRY = """
- func: f(Tensor x, Tensor w, Tensor at) -> Tensor
  tensors: {"x, w, result": "float64[..., n]", at: "int64[]"}
  body: kernels.f
"""


@pytest.mark.parametrize(
    ("text", "products"),
    [
        ("return x - np.cumsum(w[::-1]) / 3", ""),
        ("return np.where(at > 0, x, w[at]).astype(np.float32)", ""),
        ("return x * w - np.mean(x)", "xw"),
        ("return np.fabs(w) * x", "ww wx"),
        ("return x / w", "ww xw"),
        ("y = x.copy()\nfor i in range(1, len(x)):\n  y[i] += w[i] * y[i - 1]\nreturn y", "ww wx"),
        ("return np.clip(x, -100, 100) + w", "xx"),
        ("return x + np.floor(x)", "xx"),
        ("return w if 1e5 < x[0] < 1e5 + 1 else 2 * w", "xx"),
        ("return w + w[int(x[0])]", "xx"),
        ("return w + np.prod(x)", "xx"),
        ("return w + np.max(x)", "xx"),
    ],
)
def test_the_arguments_that_are_multiplied_are_found(text, products):
    module = f"import numpy as np\ndef f(x, w, at):\n{textwrap.indent(text, '    ')}"
    compiler = trees.compiler_of(module)
    found = compiler.products(loads(ENTRY, compiler.diagnostics).operators[0])
    compiler.diagnostics.raise_if_failed()
    assert sorted(a + b for a, b in found if "at" not in (a, b)) == products.split()


def test_jax_transposes_a_body_only_where_it_is_linear(lab):
    x, weight = np.float32([[3, 4], [1, 7]]), np.float32([2, 5])
    transposed = jax.linear_transpose(lambda w, b: lab.norm(x, w, b, 0.0), weight, weight)
    found = jax.jit(transposed)(np.ones_like(x))
    np.testing.assert_allclose(found, [(x / np.sqrt([[12.5], [25]])).sum(0), [2, 2]], rtol=1e-6)
    with pytest.raises(ValueError, match="not linear in x"):
        jax.linear_transpose(lambda x: lab.norm(x, weight), x)(x)
