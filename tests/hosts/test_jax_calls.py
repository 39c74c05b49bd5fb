"""Operators under `jax.jit` and eagerly: the same values, and the same refusals, as on NumPy."""

import importlib
import re

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest

import opwright as ow
from codegen.generate import generate_files
from codegen.project import load_project

X = np.array([[1, -2, 3], [4, 5, -6]], "f4")
W = np.array([0.5, 1, 2], "f4")


@pytest.fixture(scope="module")
def functional(hosted):
    return importlib.import_module("hosted.jax")


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_a_tracer_needs_no_import(hosted_project):
    code = """
        import jax, hosted
        print(jax.jit(hosted.running_sum)(jax.numpy.ones(3)), hasattr(hosted, "jax"))
    """
    assert hosted_project.python(code) == "[1. 2. 3.] False"


def test_results_under_jit_are_those_of_the_plain_call(hosted):
    same(jax.jit(lambda x: hosted.weigh(x, W, by=3))(X), 3 * X * X * W)
    same(jax.jit(hosted.product)(X, W), X * W)
    same(jax.jit(hosted.negate)(X), -X)
    same(jax.jit(hosted.negate_twice)(X), X)
    same(jax.jit(hosted.running_sum)(X[:0]), X[:0])
    image = np.arange(24, dtype="f4").reshape(1, 2, 3, 4)
    same(jax.jit(hosted.to_last)(image), image)


def test_named_and_absent_results_keep_their_form(hosted):
    extremes = jax.jit(hosted.extremes, static_argnums=1)
    assert jax.tree.map(float, extremes(X[0], True))._asdict() == {
        "lowest": -2,
        "highest": 3,
        "where": 1,
    }
    assert jax.tree.map(float, extremes(X[0], False)) == (-2, None, 1)


@pytest.mark.parametrize(
    ("args", "kwargs"),
    [
        ((1,), {}),
        ((1.0,), {}),
        ((True,), {"flag": True}),
        ((2**64 - 1, (4, -5)), {"reals": [0.1, -0.0, 2]}),
        ((1 - 2j, 7), {"reals": [], "text": "d\N{LATIN SMALL LETTER E WITH ACUTE}j\0 vu, twice"}),
        ((np.float32(1.5), np.int64(2)), {"dtype": jnp.bfloat16, "format": ow.channels_last}),
        ((-(2**63),), {"dtype": "long", "reals": list(range(30))}),
    ],
)
def test_every_kind_of_argument_reaches_the_kernel_unchanged(hosted, functional, args, kwargs):
    expected = hosted.extra.spell(W, *args, **kwargs)
    same(jax.jit(lambda w: hosted.extra.spell(w, *args, **kwargs))(W), expected)
    same(functional.extra.spell(jnp.asarray(W), *args, **kwargs), expected)


def test_subnormals_are_not_flushed(hosted):
    tiny = np.array([1e-39, -3e-45], "f4")
    same(jax.jit(hosted.product)(tiny, np.ones(2, "f4")), tiny)


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, "f2", "i1", "?"])
def test_opwright_to_is_exact_under_jit(dtype):
    values = np.array([1e-39, -1e-40, 6e-8, 2**-9, 1.00390625, 100, np.nan], "f4")
    target = np.dtype(dtype)
    expected = ow.to(values, target).view(f"u{target.itemsize}")
    for function in (lambda x: ow.to(x, target), lambda x: ow.to(x, x.astype(target))):
        same(np.asarray(jax.jit(function)(values)).view(expected.dtype), expected)
        same(np.asarray(jax.vmap(function)(jnp.asarray(values))).view(expected.dtype), expected)


def test_a_cast_has_derivatives():
    same(jax.grad(lambda x: (ow.to(x, ow.float16) * 3).sum().astype("f4"))(W), np.full(3, 3, "f4"))
    same(jax.jvp(lambda x: ow.to(x, ow.float16), [W], [W])[1], W.astype("f2"))


@pytest.mark.parametrize("weight", [W[:2], W.astype("f2"), X])
def test_a_contract_is_judged_while_tracing_with_the_usual_exception(hosted, weight):
    with pytest.raises((TypeError, ValueError)) as plain:
        hosted.weigh(X, weight)
    with pytest.raises(plain.type, match=re.escape(str(plain.value))):
        jax.eval_shape(hosted.weigh, X, weight)


@pytest.mark.parametrize("wrap", [lambda f: f, jax.grad, jax.checkpoint, jax.vmap])
def test_a_call_with_no_result_is_kept_and_its_error_arrives(hosted, wrap):
    def checked(x):
        hosted.require_positive(x)
        return x.sum()

    function = jax.jit(wrap(checked) if wrap is not jax.checkpoint else jax.grad(wrap(checked)))
    jax.block_until_ready(function(W))
    with pytest.raises(Exception, match=r"found -2, which is not positive"):
        jax.block_until_ready(function(X[0]))
    jax._src.dispatch.runtime_tokens.clear()


def test_nothing_that_a_kernel_throws_crosses_into_xla(hosted):
    with pytest.raises(jax.errors.JaxRuntimeError, match="something that is not an exception"):
        jax.block_until_ready(jax.jit(lambda x: (hosted.require_positive(x), x + 1))(W * 0 + 13))
    jax._src.dispatch.runtime_tokens.clear()


def test_the_functional_form_returns_what_is_written_and_then_the_results(functional):
    total = jnp.asarray(W)
    for accumulate in (functional.accumulate_, jax.jit(functional.accumulate_)):
        new, calls, summed = accumulate(total, jnp.int32(4), [total, X[0]])
        same(new, 2 * W + X[0])
        assert (calls, summed) == (5, (2 * W + X[0]).sum())
        assert accumulate(total, None, [])[1] is None
        same(total, W)
    same(functional.double_(total), 2 * W)
    same(functional.negate(total, out=total), -W)


def test_a_donated_buffer_is_written_where_it_is(functional):
    x = jnp.ones(1000) + 1
    address = x.unsafe_buffer_pointer()
    double = jax.jit(functional.double_, donate_argnums=0)
    assert "copy" not in double.lower(x).compile().as_text()
    result = double(x)
    assert (result.unsafe_buffer_pointer(), result[0]) == (address, 4)


def test_a_bounded_result_is_padded(functional):
    padded = np.array([[1, 3, -1], [4, 5, -1]], "f4")
    same(functional.positives(jnp.asarray(X[0]), fill_value=-1), padded[0])
    same(jax.jit(jax.vmap(lambda x: functional.positives(x, fill_value=-1)))(X), padded)


def test_a_key_gives_the_same_numbers_on_every_route(hosted):
    x, key = jnp.zeros(50), jax.random.key(1)
    drawn = hosted.noise(x, key)
    same(jax.jit(hosted.noise)(x, key), drawn)
    same(hosted.noise(x, generator=jax.random.key_data(key)), drawn)
    keys = jnp.stack([key, jax.random.key(2)])
    both = jax.vmap(hosted.noise, (None, 0))(x, keys)
    same(both[0], drawn)
    assert len(np.unique(both)) == 100
    with pytest.raises(Exception, match="its generator must be a JAX key"):
        jax.block_until_ready(jax.jit(hosted.noise)(x))


def test_a_random_operator_with_no_key_is_never_merged_or_repeated(hosted):
    def tickets(x):
        return jax.lax.scan(lambda *_: (0, [hosted.ticket(x), hosted.ticket(x)]), 0, length=3)[1]

    assert len(np.unique(jax.jit(tickets)(W))) == 6
    with pytest.raises(NotImplementedError, match="RandomDraw"):
        jax.grad(jax.checkpoint(lambda x: (x * hosted.ticket(jax.lax.stop_gradient(x))).sum()))(W)


def test_nor_is_it_drawn_once_for_a_whole_graph(hosted):
    constant = jnp.asarray(W)

    def tickets(ticket):
        return jax.lax.scan(lambda *_: (None, ticket(constant)), None, length=3)[1]

    assert len(np.unique(tickets(importlib.import_module("hosted.jax").ticket))) == 3
    with pytest.raises(RuntimeError, match="repeat one draw: call hosted.jax.ticket"):
        tickets(hosted.ticket)
    assert jax.grad(lambda x: x * hosted.ticket(constant))(1.0) > 0


def test_a_check_is_kept_in_a_loop_that_is_differentiated(hosted):
    def step(x, _):
        hosted.require_positive(x)
        return x - 1, None

    slope = jax.grad(lambda x: jax.lax.scan(step, x, length=3)[0])
    assert "require_positive" in jax.jit(slope).lower(9.0).as_text()


def test_another_frameworks_tensor_is_read_as_it_is_at_the_call(hosted):
    weight = ow.ones(len(W))
    _, back = jax.vjp(lambda x: hosted.product(x, weight), W)
    weight.fill_(5)
    assert back(W)[0].tolist() == W.tolist()
    negated = pytest.importorskip("torch").ones(len(W))._neg_view()
    assert jax.jit(lambda x: hosted.product(x, negated))(W).tolist() == (-W).tolist()


REFUSED = [
    ("h.unbounded(x)", NotImplementedError, r"bound it, as in `\? <= n`"),
    ("h.total(x)", NotImplementedError, "returns a Python value, 'float'; return a Tensor"),
    ("h.undescribed(x)", NotImplementedError, "describe it under `tensors:`"),
    ("h.positives(x)", TypeError, r"hosted.jax.positives\(..., fill_value=...\)"),
    ("h.repeat_first(x, x.argmax())", TypeError, "'count' is traced.*static_argnames"),
    ("h.weigh(x, x, by=x[0])", TypeError, "'by' is traced.*static_argnames"),
    ("h.extremes(x, x[0] > 0)", TypeError, "'with_highest' is traced"),
    ("h.count(x)", TypeError, "is int64.*jax_enable_x64"),
    ("h.weigh(x, np.ones(3))", TypeError, "'weight' is float64.*jax_enable_x64"),
    ("h.double_(x)", TypeError, "call hosted.jax.double_"),
    ("h.running_sum(x, out=x)", TypeError, "leave out `out=`"),
    ("h.noise(x, np.random.default_rng())", TypeError, "must be a JAX key"),
    ("h.weigh(x)", TypeError, "weight"),
    ("ow.to(x, 'cpu')", TypeError, "jax.device_put"),
]


@pytest.mark.parametrize(("call", "error", "words"), REFUSED)
def test_what_cannot_be_traced_says_what_to_change(hosted, call, error, words):
    with pytest.raises(error, match=words):
        jax.eval_shape(lambda x: eval(call, {"h": hosted, "x": x, "np": np, "ow": ow}), W)


def test_check_notes_what_it_can_foresee(hosted_project):
    notes = re.findall("note: (.*JAX.*)", hosted_project.opwright("check").stderr)
    assert [re.search("'(.*?)'", each)[1] for each in notes] == ["unbounded", "total", "count"]


def test_64_bits_work_once_they_are_enabled(hosted_project):
    code = """
        import jax, hosted
        jax.config.update("jax_enable_x64", True)
        x = jax.numpy.ones(3, "f4")
        print(repr(jax.jit(hosted.count)(x)), repr(hosted.count(x)))
    """
    assert hosted_project.python(code) == "Array(3, dtype=int64) Array(3, dtype=int64)"


def test_an_eager_call_needs_no_bounds_and_raises_at_once(hosted):
    x = jnp.asarray(X[0])
    results = hosted.unbounded(x), hosted.total(x), hosted.product(x, x)
    assert isinstance(results[0], jax.Array)
    assert jax.tree.map(lambda each: np.asarray(each).tolist(), results) == ([1, 3], 2, [1, 4, 9])
    with pytest.raises(ValueError, match="not positive"):
        hosted.require_positive(x)
    with pytest.raises(ValueError, match=r"read-only.*hosted\.jax"):
        hosted.double_(x)


def test_the_package_keeps_its_own_global_jax(hosted_project):
    code = """
        import jax, hosted
        hosted.jax = jax  # As `import jax` in its __init__.py does.
        import hosted.jax
        print(vars(hosted)["jax"] is jax, hosted.jax.__name__)
    """
    assert hosted_project.python(code) == "True hosted.jax"


@pytest.mark.parametrize("own", ["jax.py", "jax/__init__.py"])
def test_an_author_keeps_a_module_of_that_name(scratch, own):
    files = {"native_functions.yaml": "- func: f(Tensor x) -> ()", f"mine/{own}": "ours = 1"}
    generated = generate_files(load_project(scratch("mine", files=files).root))
    assert "package/jax.py" not in generated
    assert "package/_adapters/jax/routes.py" in generated
