"""`tangents`, `batchable`, `autocast` and the formula language, as they are read and compared."""

import pytest

from tests.schema.reading import assert_faults, read
from tests.schema.test_changes import compare

ENTRY = """\
- func: f(Tensor x, Tensor? w, Tensor(a!) state, int n) -> Tensor y
  tensors:
    x, state, y: float32[..., d]
    w: float32[d]
  {}
"""


@pytest.mark.parametrize(
    "keys",
    [
        "backward: {x: 'xp.where(x > 0, grad / y, -state_grad)', state: non_differentiable}",
        "backward: {w: 'xp.sum(xp.reshape(grad, [prod(x.shape) // d, x.shape[-1]]), axis=0)'}",
        "backward: {x: 'xp.astype(grad, float64) if w is None else xp.astype(grad * w, x.dtype)'}",
        "tangents: {y: x_t + w_t, state: 'xp.take(state_t, x, axis=n)'}",
        "backward: {'x, w': '(grad, grad[0]) if n else (x, x)'}",
        "backward: {x: 'xp.astype(grad, xp.float64)'}",
        "batchable: true",
        "autocast: {to: lower, result_like: x}",
    ],
)
def test_these_are_read(keys):
    assert len(read(ENTRY.format(keys))) == 1


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("backward: {x: «xp.expo(grad)»}", "did you mean 'exp'"),
        ("backward: {x: 'xp.sum(grad, axes=«0»)'}", "no keyword 'axes'"),
        ("backward: {x: 'xp.reshape(grad, «n»)'}", "needs 'int[]', not 'int'"),
        ("backward: {x: «xp.reshape(grad)»}", "lacks its argument 2"),
        ("backward: {x: grad * x.«size»}", "cannot use '.size'"),
        ("backward: {x: grad if «x > 0» else x}", "xp.where()"),
        ("backward: {x: «x_t»}", "unknown name 'x_t'"),
        ("backward: {x: «f(grad, x, x, n)»}", "put quotes around"),
        ("backward: {x: grad«»[0]}", "put quotes around"),
        ("backward: {«x», w: grad}", "put quotes around"),
        ("requires: [«min(n, 2) > 0»]", "put quotes around"),
        ("backward: {'x, w': '«grad, grad, grad»'}", "gives 3 gradients"),
        ("backward: {x: 'grad[«x > 0»]'}", "use xp.take()"),
        ("backward: {x: 'grad[«0.5»:]'}", "must be an integer"),
        ("backward: {x: grad @ «n»}", "'@' cannot be applied to 'int'"),
        ("backward: {x: grad.«sum»()}", "a function of 'xp'"),
        ("backward: {x: «xp.nonzero(x)»}", "depend on the data"),
        ("backward: {x: «xp.slip_up(x)»}", "declare an operator"),
        ("backward: {x: grad «×» x}", "'×' cannot be used"),
        ("backward: {x: grad *«»}", "invalid syntax"),
        ("cast: «true»", "writes nothing"),
        ("tangents: {y: «grad»}", "unknown name 'grad'"),
        ("tangents: {«x»: x_t}", "has no result 'x'"),
        ("tangents: {y: «n»}", "the tangent of 'y' must be 'Tensor'"),
        ("autocast: «half»", "'autocast' cannot be 'half'"),
        ("autocast: {to: lower, result_like: «n»}", "not a tensor"),
        ("autocast: {to: lower, «like»: x}", "unknown key 'like'"),
    ],
)
def test_a_fault_is_located(keys, words):
    assert_faults(ENTRY.format(keys), words)


def test_a_cast_has_the_keys_that_it_implies_unless_they_are_written():
    entry = "- func: f(Tensor x, Tensor model) -> Tensor\n  {}"
    [cast] = read(entry.format("cast: true"))
    [spelt_out] = read(
        entry.format("backward: {x: grad, model: non_differentiable}\n  tangents: {result: x_t}")
    )
    assert (cast.backward, cast.tangents) == (spelt_out.backward, spelt_out.tangents)
    assert (cast.batchable, cast.onnx) == (True, "Cast")
    assert read(entry.format("onnx: Cast")) == (cast,)
    [own] = read(entry.format("cast: true\n  backward: {x: 2 * grad}"))
    assert [each.text for each in own.backward] == ["2 * grad"]


@pytest.mark.parametrize(
    ("tensors", "words"),
    [
        ("{x: 'float32[n]', result: 'float32[n]'}", "needs an argument with '...'"),
        ("{x: 'float32[..., n]', result: 'float32[n]'}", "in the shape of 'result'"),
        ("{x: 'float32[...] | int8[..., 2]', result: 'float32[...]'}", "which axes of 'x'"),
    ],
)
def test_batchable_needs_to_know_its_axes(tensors, words):
    entry = f"- func: f(Tensor x) -> Tensor\n  tensors: {tensors}\n  batchable: «true»\n"
    assert_faults(entry, words)


@pytest.mark.parametrize(
    ("arguments", "keys", "words"),
    [
        ("Tensor x", "doc: None", "needs a contract"),
        ("Tensor x, int axis", "tensors: {'x, result': 'int8[...]'}", "adds the keyword 'axis'"),
        ("Tensor x", "tensors: {x: 'int8[...]', result: 'int8[]'}", "'gufunc' needs '...' in"),
    ],
)
def test_what_cannot_be_a_gufunc_is_refused(arguments, keys, words):
    assert_faults(f"- func: f({arguments}) -> Tensor\n  {keys}\n  gufunc: «true»\n", words)


@pytest.mark.parametrize(
    ("old", "new", "breaks", "words"),
    [
        ("", "tangents: {y: x_t}", False, "tangents of y"),
        ("tangents: {y: x_t}", "", True, "tangents of y"),
        ("batchable: true", "", False, "no longer batchable"),
        ("", "autocast: lower", True, "autocast changed from none to 'lower'"),
        ("tags: core", "tags: [nondeterministic_seeded]", True, "now random"),
    ],
)
def test_diff_tells_what_a_caller_would_notice(old, new, breaks, words):
    found = compare(ENTRY.format(old), ENTRY.format(new))
    assert found[0] == breaks
    assert words in found[1]
