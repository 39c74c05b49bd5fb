"""JAX's transformations, in composition, against the same function written in `jax.numpy`."""

import importlib
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import export

from opwright import testing

RANDOM = np.random.default_rng(0)
X, W = RANDOM.normal(size=(4, 3)).astype("f4"), RANDOM.normal(size=3).astype("f4")


def weigh(x, weight, by=1.0):
    return by * x * x * weight


def close(actual, expected):
    assert jax.tree.structure(actual) == jax.tree.structure(expected)
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=2e-4, atol=2e-5, strict=True)


def agree(use, ours, theirs):
    close(use(ours), use(theirs))


# Each takes a function of (x, weight) to another, whose result has the shape of x.
def reverse(f):
    def gradient(x, w):
        by_x, by_w = jax.grad(lambda x, w: jnp.sin(f(x, w)).sum(), (0, 1))(x, w)
        return by_x + by_w

    return gradient


def forward(f):
    return lambda x, w: jax.jvp(f, (x, w), (jnp.cos(x), w))[1]


def mapped(f):
    return lambda x, w: jax.vmap(f, (1, None))(jnp.stack([x, x / 2], 1), w).sum(0)


def mapped_weight(f):
    return lambda x, w: jax.vmap(f, (None, 0))(x, jnp.stack([w, w / 2])).sum(0)


def scanned(f):
    return lambda x, w: jax.lax.scan(lambda y, _: (jnp.tanh(f(y, w)), None), x, length=2)[0]


TRANSFORMATIONS = [jax.jit, reverse, forward, mapped, mapped_weight, scanned, jax.checkpoint]
PAIRS = list(itertools.product(TRANSFORMATIONS, repeat=2))
TRIPLES = [
    pytest.param(each, marks=pytest.mark.slow)
    for each in itertools.product(TRANSFORMATIONS, repeat=3)
]


def names(steps):
    return "-".join(each.__name__ for each in steps)


@pytest.mark.parametrize(
    "steps", [*(p for p in PAIRS if reverse in p or forward in p), *TRIPLES], ids=names
)
def test_transformations_compose(hosted, steps):
    def use(f):
        function = lambda x, w: f(x, w, by=0.5)  # noqa: E731
        for step in steps:
            function = step(function)
        return jax.jit(function)(X, W)

    agree(use, hosted.weigh, weigh)


def test_derivatives_need_no_jit(hosted):
    agree(lambda f: reverse(f)(X, W), hosted.weigh, weigh)
    agree(lambda f: jax.hessian(lambda x, w: f(x, w).sum(), (0, 1))(X, W), hosted.weigh, weigh)


def test_a_batchable_operator_is_one_call_and_any_other_a_loop(hosted):
    def is_loop(function, *args):
        return "scan" in str(jax.make_jaxpr(function)(*args))

    assert not is_loop(jax.vmap(hosted.weigh, (0, None)), X, W)
    assert not is_loop(jax.vmap(hosted.product, (0, None)), W, X)
    assert is_loop(jax.vmap(hosted.weigh), X, X)
    assert is_loop(jax.vmap(hosted.running_sum), X)
    close(jax.vmap(hosted.product, (0, None))(W, X), W[:, None, None] * X)
    close(jax.vmap(hosted.running_sum, 1)(X), X.T.cumsum(1))


def test_a_broadcast_argument_gets_the_sum_of_its_gradients(hosted):
    def use(f):
        return jax.grad(lambda a, b: jnp.sin(f(a, b)).sum(), (0, 1))(X[:, :1], W)

    agree(use, hosted.product, jnp.multiply)


def test_complex_gradients_follow_jaxs_convention(hosted):
    def use(f):
        return jax.grad(lambda z: jnp.real(f(z, 1 + 2j) ** 2).sum())(W + 1j * X[0])

    agree(use, hosted.turn, jnp.multiply)


def test_formulas_see_results_and_what_is_written(hosted):
    double = importlib.import_module("hosted.jax").double_
    agree(lambda f: jax.grad(lambda x: jnp.sin(f(x)).sum())(W), double, lambda x: 2 * x)
    lowest = lambda x: hosted.extremes(x, False).lowest  # noqa: E731
    agree(lambda f: jax.grad(f)(W), lowest, jnp.min)
    agree(lambda f: jax.jacrev(f)(X), hosted.running_sum, lambda x: x.cumsum(-1))


def test_a_missing_formula_is_an_error_and_never_zeros(hosted):
    with pytest.raises(NotImplementedError, match="`tangents:`"):
        jax.jvp(hosted.running_sum, [W], [W])
    with pytest.raises(NotImplementedError, match="`tangents:`"):
        jax.jit(jax.jacfwd(hosted.running_sum))(W)
    with pytest.raises(RuntimeError, match="`backward:`"):
        jax.grad(lambda x: hosted.negate(x).sum())(W)
    positives = importlib.import_module("hosted.jax").positives
    with pytest.raises(NotImplementedError, match="padded result has no derivative"):
        jax.grad(lambda x: positives(x, fill_value=0).sum())(W)
    close(jax.grad(lambda x: (x * hosted.negate(jax.lax.stop_gradient(x))).sum())(W), -W)


def exported(function, *shapes):
    scope, checks = export.SymbolicScope(), importlib.import_module("hosted.jax").disabled_checks
    types = [jax.ShapeDtypeStruct(export.symbolic_shape(s, scope=scope), "f4") for s in shapes]
    return export.export(jax.jit(function), disabled_checks=checks)(*types)


def test_an_export_has_symbolic_shapes(hosted):
    function = exported(reverse(mapped(hosted.weigh)), "b, d", "d")
    for rows, columns in [(4, 3), (1, 2)]:
        x, w = X[:rows, :columns], W[:columns]
        close(function.call(x, w), reverse(mapped(weigh))(x, w))
    close(exported(jax.vmap(hosted.running_sum), "b, d").call(X), X.cumsum(1))
    with pytest.raises(ValueError, match=r"weight has shape \(d \+ 1,\)"):
        exported(hosted.weigh, "b, d", "d + 1")
    with pytest.raises(TypeError, match="symbolic, but a shape function"):
        exported(hosted.negate, "n")


def test_a_symbolic_size_can_be_an_argument(hosted):
    function = exported(lambda x: hosted.repeat_first(x, 2 * x.shape[0] + 1), "n")
    close(function.call(W), np.full(7, W[0]))


def test_what_a_symbolic_trace_cannot_judge_is_judged_when_it_runs(hosted):
    function = exported(hosted.weigh, "b, d", "e")
    close(function.call(X, W), weigh(X, W))
    with pytest.raises(Exception, match=r"weight has shape \(2,\)"):
        jax.block_until_ready(function.call(X, W[:2]))


def test_testing_check_covers_jax(hosted):
    def in_jax(*args, **kwargs):
        return [each for each in testing.check(*args, **kwargs) if each.startswith("j")]

    assert in_jax(hosted.weigh, X.astype("f8"), W.astype("f8"), by=2) == ["jit", "jax.grad"]
    assert in_jax(hosted.double_, X) == ["jit", "jax.grad"]
    assert in_jax(hosted.accumulate_, W, None, [W, W]) == ["jit"]
    assert in_jax(hosted.extra.spell, W, 1) == ["jit"]
    assert in_jax(hosted.positives, W) == ["jit"]
    assert in_jax(hosted.total, W) == []
    with pytest.raises(AssertionError, match="wrong gradient in JAX"):
        testing.check(hosted.mistaken, X)
