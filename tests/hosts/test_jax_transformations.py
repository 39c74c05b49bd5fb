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


@pytest.mark.parametrize(
    "steps",
    [(reverse, reverse), (reverse, forward), (forward, reverse), (mapped_weight, reverse, reverse)],
    ids=names,
)
def test_optional_tensors_and_unwanted_gradients_reach_the_second_order(hosted, steps):
    def use(f):
        def function(x, w):
            return f(x, w) + f(jnp.sin(x)) + f(x * w, W) + f(X, w)

        for step in steps:
            function = step(function)
        return jax.jit(function)(X / 4, W / 4)

    agree(use, hosted.optionally, lambda x, w=1: weigh(x, w))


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


def second_derivatives(f):
    grad, jacfwd = jax.grad, jax.jacfwd
    return {
        "reverse": grad(grad(f)),
        "compiled": jax.jit(grad(jax.jit(grad(f)))),
        "mapped": lambda x: grad(lambda x: jax.vmap(grad(f))(x[None]).sum())(jnp.asarray(x)),
        "scanned": lambda x: grad(grad(lambda x: jax.lax.map(f, x[None])[0]))(jnp.asarray(x)),
        "hessian": jax.hessian(f),
        "compiled hessian": jax.jit(jax.hessian(f)),
        "forward": jacfwd(jacfwd(f)),
        "reverse of forward": grad(jacfwd(f)),
    }


@pytest.mark.parametrize("way", second_derivatives(jnp.sin))
def test_a_second_derivative_through_a_result_with_no_formula_is_an_error(hosted, way):
    def second(operator):
        return second_derivatives(lambda x: operator(x).y)[way](3.0)

    with pytest.raises(RuntimeError, match="result 'slope', which has no formula"):
        second(hosted.square)
    assert second(hosted.square_with_constant) == 0
    if "hessian" in way or way == "forward":
        assert second(hosted.square_with_tangents) == 2
    else:
        with pytest.raises(RuntimeError, match="result 'slope'"):
            second(hosted.square_with_tangents)
    if "forward" not in way and "hessian" not in way:
        # An older JAX sends zeros back through a loop, which cannot be told from a gradient.
        assert way == "scanned" or second(hosted.square_by_sign) == 2
        with pytest.raises(RuntimeError, match=r"square\(\): .* 'slope'"):
            second(hosted.square_by_call)


def test_a_missing_derivative_is_no_error_until_it_is_taken(hosted):
    def y(x):
        return hosted.square(x).y

    def with_report(x):
        return y(x), (jax.grad(y)(x), hosted.negate(x), positives(x[None], fill_value=0))

    positives = importlib.import_module("hosted.jax").positives
    gradient, (slope, _, _) = jax.grad(with_report, has_aux=True)(jnp.float32(3))
    assert (gradient, slope) == (6, 6)
    assert jax.grad(lambda seed: jax.vjp(y, 3.0)[1](seed)[0])(1.0) == 6


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit])
@pytest.mark.parametrize("mode", ["grad", "jacfwd", "jvp", "linearize"])
def test_a_result_with_no_formula_is_never_taken_for_a_constant(hosted, mode, wrap):
    def derivative(f):
        ways = {
            "jvp": lambda x: jax.jvp(f, [x], [1.0])[1],
            "linearize": lambda x: jax.linearize(f, x)[1](1.0),
        }
        return float(wrap(ways.get(mode) or getattr(jax, mode)(f))(3.0))

    assert derivative(lambda x: hosted.square(x).y) == 6
    assert derivative(lambda x: x * jax.lax.stop_gradient(hosted.square(x).slope)) == 6
    assert derivative(lambda x: x * hosted.square_with_constant(x).slope) == 6
    for f in (lambda x: x * hosted.square(x).slope, lambda x: hosted.square(x).slope):
        with pytest.raises(NotImplementedError, match="result 'slope', which has no formula"):
            derivative(f)


def test_a_python_number_can_be_differentiated(hosted):
    def y(x):
        return hosted.square(x, 2.0).y

    assert jax.grad(y)(1.5) == jax.jvp(y, [1.5], [1.0])[1] == jax.vjp(y, 1.5)[1](1.0)[0] == 6
    assert jax.linearize(y, np.float32(1.5))[1](1.0) == 6
    assert jax.grad(hosted.product, (0, 1))(2.0, 3.0) == (3, 2)


def test_an_eager_call_is_compiled_again_only_for_other_shapes(hosted, caplog):
    functional = importlib.import_module("hosted.jax")

    def step(by):
        agree(lambda f: jax.grad(lambda x: f(x, W, by=by).sum())(X), hosted.weigh, weigh)
        agree(lambda f: jax.vmap(jax.grad(lambda w: f(X, w, by=by).sum()))(X), hosted.weigh, weigh)
        close(functional.turn(W + 0j, by * 1j), W * by * 1j)
        lists = [int(by * 10), 2], [by, 2.5]
        close(functional.extra.spell(W, by, *lists), hosted.extra.spell(W, by, *lists))

    step(0.5)
    with jax.log_compiles():
        for by in (0.1, -3.0, 1e-20):
            step(by)
        assert "Compiling" not in caplog.text
        for count in (1, 2):
            close(functional.repeat_first(W, count), np.full(count, W[0]))
        assert "Compiling" in caplog.text


def test_a_formula_knows_which_gradients_are_wanted(hosted):
    def gradients(*which):
        return jax.grad(lambda x, w: hosted.weigh_wanted(x, w).sum(), which)(X, W)

    close(gradients(0), (np.ones_like(X),))
    close(gradients(1), (np.zeros_like(W),))
    close(gradients(0, 1), (2 * np.ones_like(X), np.float32([2, 6, 10])))


@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit])
def test_a_linear_call_can_be_transposed(hosted, wrap):
    def transposed(f, example):
        return wrap(jax.linear_transpose(f, example))(X)

    agree(lambda f: transposed(f, X), hosted.running_sum, lambda x: x.cumsum(-1))
    agree(lambda f: transposed(lambda w: f(X, w), W), hosted.weigh, weigh)
    agree(lambda f: transposed(lambda w: f(X, w), W), hosted.product, jnp.multiply)


def test_any_other_call_has_no_transpose(hosted):
    for f in (
        lambda x: hosted.weigh(x, W),
        lambda x: hosted.product(x, x),
        lambda x: hosted.square(x)[0],
        lambda x: hosted.extremes(x)[0],
    ):
        with pytest.raises(ValueError, match="not linear in"):
            jax.linear_transpose(f, W)(f(W))


def test_a_check_does_not_run_on_the_examples_that_skip_it(hosted):
    def checked(x):
        hosted.require_positive(x)
        return x - 1

    def branch(x):
        return jax.lax.cond(x > 0, checked, jnp.negative, x)

    def loop(x):
        return jax.lax.while_loop(lambda x: x > 0, checked, x)

    for function in (branch, loop):
        close(jax.lax.map(function, jnp.float32([1, -2])), jnp.stack([0.0, function(-2.0)]))
        with pytest.raises(Exception, match="IO effects? not supported"):
            jax.vmap(function)(jnp.float32([1, -2]))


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


def test_an_export_with_a_check_can_be_stored(hosted):
    stored = exported(lambda x: (hosted.require_positive(x), x)[1], "n").serialize()
    with pytest.raises(Exception, match="not positive"):
        jax.block_until_ready(export.deserialize(stored).call(-np.ones(2, "f4")))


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
