"""A formula gives in PyTorch and in JAX what NumPy gives for the same text."""

from importlib import import_module

import jax
import numpy as np
import pytest
import torch

from codegen.emit.formulas import formula_record
from codegen.schema.formulas.array_functions import FUNCTIONS
from opwright._adapters import operators
from opwright._adapters.common.formulas import Formulas
from opwright._adapters.jax import arrays as jax_arrays
from opwright._adapters.jax.private import with_64_bits
from tests.schema.reading import read

torch_arrays = import_module("opwright._adapters.torch.autograd.arrays")

RANDOM = np.random.default_rng(0)
VALUES = {
    "grad": RANDOM.normal(size=(3, 4)),
    "x": RANDOM.normal(size=(3, 4)),
    "w": np.array([0.25, 0.5, 0.6, 0.9], "f4"),
    "odd": np.array([np.nan, -0.0, np.inf, -2.5]),
    "z": np.array([3 + 4j, 0, -1j]),
    "i": np.array([2, 0, -1, 2]),
    "n": 4,
    "slope": 0.1,
    "sizes": [2, 2],
    "whole": 3,
    "part": 0.1,
}
ENTRY = """\
- func: >-
    f(Tensor x, Tensor w, Tensor odd, Tensor z, Tensor i, int n, float slope, int[] sizes,
    Scalar whole, Scalar part) -> Tensor
  backward:
    x: >-
      {}
"""

SYNTAX = """
    grad * x ** 2; 2 ** grad; grad * slope ** 0.5 * n ** -1; -grad ** 2; grad @ w; x.T @ grad; x.mT
    (x > 0) @ grad.T; (x > 0) & (grad < 0) | ~(x > 1) ^ (grad > 1); grad // 0.5 + grad % -0.7
    grad[0]; grad[-1, 1:]; grad[..., ::2]; grad[:, None, -3:n - 1]; grad[xp.newaxis, ..., 0]
    grad[::-1]; grad[..., ::-2]; grad[1, 2:0:-1]; grad[None, -1:-9:-1, 9::-3]; grad[:0:-1, ..., 2]
    xp.reshape(grad, (-1, *sizes)); xp.reshape(grad, x.shape[:-1] + (2, 2))
    grad * prod(x.shape[1:])
    xp.reshape(grad, [1] * x.ndim + [-1]); xp.astype(grad, xp.float32); grad * xp.pi + xp.e
    grad + xp.finfo(x.dtype).eps * 1e15; xp.where(x > 0, grad, -xp.inf)
"""
FLOATS_OF_OTHER_VALUES = """
    grad * xp.where(x > 0, 1.0, slope); grad * xp.where(x > 0, 1, slope); grad * ((x > 0) * slope)
    grad * (xp.arange(n) / 3); grad * (i / (i + 5)); grad * xp.sqrt(i + 5); grad * xp.mean(x > 0)
    grad * xp.where(x > 0, i, slope); grad * xp.maximum(i, slope); grad * xp.clip(i, slope, 1.3)
    grad * (1 - (x > 0)); grad * i ** 2 * slope ** i; grad * xp.asarray(slope)
    xp.astype(i, xp.uint32) != -1
    xp.astype(i, xp.uint8) != -1; 250 + n * 2 == xp.astype(i, xp.int8)
    i * whole; grad * (i * part); grad * (i * whole * slope)
    w * x[0, 0]; xp.sum(x) - w; w ** x[0, 1]; xp.where(w > 0.5, w, x[0, 0]); w > x[0, 0] * 0 + 0.6
"""
CALLS = """
    xp.sign(odd); xp.sign(z); xp.signbit(odd); xp.isnan(odd); xp.isinf(odd); xp.isfinite(odd)
    xp.abs(z); xp.conj(z); xp.real(z); xp.imag(z); xp.imag(x); xp.round(odd); xp.trunc(odd)
    xp.ceil(x) + xp.floor(grad); xp.negative(x) + xp.positive(grad) + xp.square(x)
    xp.acos(w) + xp.asin(w) + xp.atanh(w) + xp.acosh(w + 1); xp.atan(x) + xp.asinh(x) + xp.tan(x)
    xp.sin(x) + xp.cos(x) + xp.sinh(x) + xp.cosh(x) + xp.tanh(x) + xp.exp(x) + xp.expm1(x)
    xp.log(w) + xp.log2(w) + xp.log10(w) + xp.log1p(w) + xp.reciprocal(w)
    xp.atan2(x, 2) + xp.hypot(1.5, x) + xp.copysign(w, x) + xp.logaddexp(x, 0); xp.nextafter(x, w)
    xp.add(x, 1) * xp.subtract(1, x) * xp.multiply(x, w) * xp.divide(x, w) * xp.pow(w, x)
    xp.floor_divide(i, -2) + xp.remainder(i, -3); xp.bitwise_and(i, 1) + xp.bitwise_or(i, 4)
    xp.bitwise_xor(i, 1) + xp.bitwise_invert(i); xp.bitwise_left_shift(i, 2)
    xp.bitwise_right_shift(i, 1); xp.logical_and(xp.equal(i, 2), xp.not_equal(w, 0.25))
    xp.logical_or(xp.less(i, 0), xp.greater(w, 0.5)); xp.logical_not(xp.less_equal(i, 0))
    xp.logical_xor(xp.greater_equal(i, 0), True); xp.minimum(odd, 1); xp.maximum(w, x)
    xp.clip(grad, -0.5, slope); xp.clip(odd, max=1); xp.clip(grad, min=w); xp.clip(x, None, w)
    xp.sum(x, axis=(0, 1)); xp.sum(x, axis=()); xp.sum(w, dtype=xp.float64); xp.sum(x > 0, axis=0)
    xp.prod(x, axis=(0, -1)); xp.prod(x, axis=1, keepdims=True); xp.prod(x[0, 0]); xp.max(odd)
    xp.min(x, axis=0, keepdims=True); xp.mean(x, axis=-1); xp.std(x); xp.var(x, axis=(1,))
    xp.var(x, axis=0, correction=1); xp.all(x > -1, axis=(1,)); xp.any(x > 1, keepdims=True)
    xp.count_nonzero(x > 0, axis=0); xp.argmax(x); xp.argmax(x > 0, axis=1); xp.argmin(x, axis=0)
    xp.cumulative_sum(grad, axis=-1); xp.cumulative_sum(w, include_initial=True)
    xp.cumulative_prod(x, axis=0, include_initial=True); xp.diff(x, axis=0, n=2)
    xp.diff(x, prepend=grad[:, :1]); xp.sort(x, axis=0); xp.argsort(i, stable=True)
    x * xp.searchsorted(w, x); x * xp.searchsorted(w, w, side="right"); xp.take(x, i, axis=1)
    xp.take_along_axis(x, i[None], axis=1); xp.take_along_axis(x[:1], i[:, None] * 0, axis=0)
    xp.matmul(x, w); xp.vecdot(z, z); xp.vecdot(x, w)
    xp.vecdot(x, grad, axis=0); xp.tensordot(x, grad); xp.tensordot(x, w, axes=((1,), (0,)))
    xp.concat((x, grad), axis=1); xp.concat([x, w], axis=None); xp.stack([w, odd], axis=-1)
    xp.unstack(x, axis=1)[2]; xp.flip(x, axis=(0,)); xp.roll(x, 1); xp.roll(x, -1, axis=(0, 1))
    xp.repeat(x, 2, axis=1); xp.repeat(x, 2); xp.tile(w, (2, 2)); xp.tril(x) + xp.triu(grad, k=1)
    xp.squeeze(xp.expand_dims(x, axis=1), axis=1); xp.moveaxis(x[None], (0, 1), (1, 2))
    xp.permute_dims(x, (1, 0)) + xp.matrix_transpose(x); xp.broadcast_to(w, x.shape)
    xp.zeros_like(x) + xp.ones_like(x, dtype=xp.int32) + xp.full_like(x, slope); xp.asarray(x)
    xp.arange(1, n, 2); xp.arange(n, 0); xp.arange(n, dtype=w.dtype); xp.full(n, 3)
    grad * xp.arange(0, 0.35, slope); grad + xp.zeros(n) + xp.ones((3, n)); grad @ xp.eye(n)
    grad * xp.full(x.shape, slope); grad @ xp.eye(n, 2, k=-1); grad * xp.linspace(0, slope, n)
    grad * xp.linspace(0, 1, n, endpoint=False)
"""
FORMULAS = [
    each.strip()
    for line in (SYNTAX + FLOATS_OF_OTHER_VALUES + CALLS).splitlines()
    for each in line.split(";")
    if each.strip()
]


def evaluate(text, xp, array, values=VALUES):
    [operator] = read(ENTRY.format(text))
    formula = eval(formula_record(operator.backward[0], operator.signature, {}), vars(operators))
    given = {k: array(v) if isinstance(v, np.ndarray) else v for k, v in values.items()}
    formulas = Formulas(operators.Operator("f", ()), [formula])
    return formula.evaluate(formulas.keep(given, (), None) | {"grad": given["grad"]}, xp, {})


@pytest.mark.parametrize("text", FORMULAS)
def test_both_frameworks_agree_with_numpy(text):
    with np.errstate(all="ignore"), with_64_bits():
        expected = eval(text, {"xp": np, "prod": np.prod, **VALUES})
        in_jax = evaluate(text, jax_arrays, jax.numpy.asarray)
    in_torch = evaluate(text, torch_arrays, torch.from_numpy).resolve_conj()
    tolerance = 1e-5 if expected.dtype == "f4" else 1e-13
    for found in (in_jax, in_torch):
        np.testing.assert_allclose(np.asarray(found), expected, rtol=tolerance, strict=True)


def test_every_function_is_compared():
    assert [name for name in FUNCTIONS if not any(f"xp.{name}(" in f for f in FORMULAS)] == []


@pytest.mark.parametrize(
    ("xp", "array"), [(jax_arrays, jax.numpy.asarray), (torch_arrays, torch.from_numpy)]
)
def test_where_numpy_is_no_guide(xp, array):
    halves = VALUES | {"grad": np.ones(4, "f2"), "n": 5000}
    assert evaluate("grad * xp.where(w > 0, 1.0, slope)", xp, array, halves).dtype == xp.float16
    assert evaluate("xp.arange(n)[-1:] * 1.0 * grad", xp, array, halves).tolist() == [4999] * 4
    assert evaluate("(i > 0) - (i < 0)", xp, array).tolist() == [1, 0, -1, 1]
    assert evaluate("xp.argsort(i, descending=True)", xp, array).tolist() == [0, 3, 1, 2]
    for text in ("grad[3]", "grad[..., -5]", "w[0, 0]"):
        with pytest.raises(IndexError):
            evaluate(text, xp, array)


def test_an_index_that_is_out_of_range_does_not_wrap():
    with pytest.raises(RuntimeError, match="out of bounds"):
        evaluate("xp.take_along_axis(x, i[None] + 3, axis=1)", torch_arrays, torch.from_numpy)


def test_a_number_is_not_wrapped_to_the_32_bits_that_it_is_compared_with():
    found = evaluate("xp.astype(i, xp.int32) < 2147483648", torch_arrays, torch.from_numpy)
    assert found.all()
