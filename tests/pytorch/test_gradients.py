"""`backward` formulas under autograd, against PyTorch's own derivatives."""

import gc
import weakref

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad
from torch.testing import assert_close
from torch.testing._internal.two_tensor import TwoTensor


def vector(size=5, requires_grad=True):
    return torch.randn(size, dtype=torch.float64, requires_grad=requires_grad)


def test_gradients_need_no_import_and_plain_calls_load_no_compiler(project):
    code = """
        import sys, torch, traced
        x = torch.ones(2)
        traced.scale(x)
        print("torch._dynamo" in sys.modules)
        traced.scale(x.requires_grad_(), 3.0).sum().backward()
        print(x.grad.tolist())
    """
    assert project.python(code).splitlines() == ["False", "[3.0, 3.0]"]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda m, x, y: m.scale(x), lambda x, y: 2 * x),
        (lambda m, x, y: m.scale(x, factor=3), lambda x, y: 3 * x),
        (lambda m, x, y: m.scale(x, y), lambda x, y: x * y),
        (lambda m, x, y: m.scale(x, x, from_=y), lambda x, y: x * x + y),
        (lambda m, x, y: m.scale(x, y.detach().numpy()), lambda x, y: x * y.detach()),
        (lambda m, x, y: m.exponential(x), lambda x, y: x.exp()),
        (lambda m, x, y: m.total(x), lambda x, y: x.sum()),
        (lambda m, x, y: m.both(x, offset=y).minus, lambda x, y: x - y),
    ],
)
def test_values_and_gradients_match(traced, ours, theirs):
    inputs = vector(), vector()
    results = ours(traced, *inputs), theirs(*inputs)
    assert_close(*results)
    assert_close(*(torch.autograd.grad(y.sum(), inputs, materialize_grads=True) for y in results))


def test_calls_with_and_without_grad_can_alternate(traced):
    for wanted in [(True, False), (False, True), (True, True), (False, False), (False, True)]:
        x, y = (vector(requires_grad=each) for each in wanted)
        result = traced.scale(x, y)
        assert_close(result, x * y)
        assert result.requires_grad == any(wanted)
    with pytest.raises(TypeError, match="factor"):
        traced.scale(vector(), "twice")


def test_a_formula_of_differentiable_operators_can_be_differentiated(traced):
    assert torch.autograd.gradgradcheck(traced.scale, (vector(), vector()))


def test_only_what_the_needed_formulas_use_is_saved(traced):
    def saved(call):
        tensors = []
        with torch.autograd.graph.saved_tensors_hooks(tensors.append, lambda _: None):
            result = call()
        return [tensor.data_ptr() for tensor in tensors], result

    x, constant = vector(), vector(requires_grad=False)
    assert saved(lambda: traced.scale(x))[0] == []
    assert saved(lambda: traced.total(x))[0] == []
    assert saved(lambda: traced.scale(x, constant))[0] == [constant.data_ptr()]
    pointers, result = saved(lambda: traced.exponential(x))
    assert pointers == [result.data_ptr()]


@pytest.mark.parametrize("name", ["scale", "square", "with_total", "gain_"])
def test_a_recorded_call_leaves_nothing_for_the_garbage_collector(traced, name):
    for library in (traced, torch.ops.traced):
        x = vector() * 1
        gc.disable()
        try:
            getattr(library, name)(x)
            reference, x = weakref.ref(x), None
            assert reference() is None
        finally:
            gc.enable()


def test_compiled_autograd_runs_the_formulas(traced):
    x, y = vector(), vector()
    loss = (traced.scale(x, y) + torch.ops.traced.gain(x)).sum()
    with torch._dynamo.compiled_autograd._enable(torch.compile(backend="aot_eager")):
        loss.backward()
    assert_close((x.grad, y.grad), (y + 2, x))


def test_an_operator_with_no_formula_says_what_to_add(traced):
    x = vector()
    for add in (traced.add, torch.ops.traced.add):
        result = add(x, x.detach())
        with pytest.raises(RuntimeError, match=r"'a' requires grad.*`a: <formula>`.*`backward:`"):
            result.sum().backward()
        with torch.no_grad():
            assert_close(add(x, x), 2 * x)


def test_a_tensor_that_requires_grad_is_not_written(traced):
    x = torch.ones(3, requires_grad=True)
    with pytest.raises(RuntimeError, match="written in place"):
        traced.scale_(x, 2.0)
    with pytest.raises(RuntimeError, match="out="):
        traced.scale(x, out=torch.empty(3))
    with pytest.raises(RuntimeError, match="out="):
        traced.exponential(x, out=torch.empty(3))
    assert x.tolist() == [1, 1, 1]


@pytest.mark.parametrize("through_pytorch", [False, True])
def test_autograd_notices_a_write_to_a_saved_tensor(traced, through_pytorch):
    constant = vector(requires_grad=False)
    loss = (vector() * constant).sum()
    (torch.ops.traced if through_pytorch else traced).scale_(constant, 2.0)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_deprecated_keyword_warns_once_at_the_callers_line(traced):
    with pytest.warns(DeprecationWarning, match="factor") as caught:
        assert traced.scale(vector(), by=4).requires_grad
    assert [warning.filename for warning in caught] == [__file__]


def test_autograd_notices_a_write_to_a_wrapper_subclass(traced):
    constant = TwoTensor(vector(requires_grad=False), vector(requires_grad=False))
    loss = (vector() * constant).sum()
    traced.scale_(constant, 2.0)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.filterwarnings("ignore:`torch.jit.script` is deprecated")
def test_a_tangent_is_refused_rather_than_dropped(traced):
    x = vector(requires_grad=False)
    with pytest.raises(NotImplementedError, match="'x' has a tangent"):
        torch.func.jvp(traced.scale, (x,), (x,))
    with forward_ad.dual_level():
        assert traced.scale(vector()).requires_grad
        with pytest.raises(NotImplementedError, match="'factor' has a tangent"):
            traced.scale(x, forward_ad.make_dual(x, x))


def test_an_array_that_pytorch_cannot_hold_is_still_an_input(traced):
    x = vector()
    traced.scale(x, np.arange(5.0)[::-1]).sum().backward()
    assert x.grad.tolist() == [4, 3, 2, 1, 0]


def test_repeated_calls_of_one_shape_are_each_bound_afresh(traced):
    x, y = vector(), vector()
    for factor in (2.0, 3.0):
        assert_close(traced.scale(x, factor), factor * x)
        assert_close(traced.scale(x, factor * y, from_=y), factor * x * y + y)
        with pytest.warns(DeprecationWarning, match="factor"):
            assert_close(traced.scale(x, by=factor), factor * x)


def test_another_frameworks_array_is_saved_as_it_was(traced):
    x, weight = torch.ones(3, dtype=torch.float64, requires_grad=True), np.full(3, 2.0)
    y = traced.weigh(x, weight)
    weight[:] = 5
    assert torch.autograd.grad(y.sum(), x)[0].tolist() == [2, 2, 2]
