"""What the compiler must keep: draws, checks, exact casts and the names of results."""

import io

import pytest
import torch
from torch._functorch import config
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

import opwright
from tests.pytorch.support import compiled, doubles

REGION_BUDGET = getattr(torch.autograd.graph, "region_activation_memory_budget", None)
BACKENDS = ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)]


@pytest.mark.parametrize("backend", BACKENDS)
def test_two_draws_are_not_merged_and_none_is_dropped(traced, backend):
    def step(x):
        first = traced.draw(x)
        traced.draw(x)
        return first, traced.draw(x)

    x = torch.ones(1, requires_grad=True)
    first, third = compiled(step, backend)(x)
    assert third.item() == first.item() + 2
    assert torch.autograd.grad(first + third, x)[0] == first + third


@pytest.mark.parametrize("backend", BACKENDS)
def test_two_draws_in_place_are_not_merged(traced, backend):
    def step(x):
        first, second, third = (torch.ones_like(x) for _ in range(3))
        for each in (first, second, third):
            traced.draw_(each)
        return first * x, third * x

    first, third = compiled(step, backend)(torch.ones(1, requires_grad=True))
    assert third.item() == first.item() + 2


def test_a_trace_of_fake_tensors_holds_the_call_alone(traced, monkeypatch):
    """Inductor traces a writing operator twice, and fails if the graph grows."""
    monkeypatch.setattr(torch.compiler, "is_compiling", lambda: True)
    graph = make_fx(lambda x: traced.gain_(x, 3.0), tracing_mode="fake")(doubles(3)).graph
    calls = [each.target for each in graph.nodes if each.op == "call_function"]
    assert calls == [torch.ops.traced.gain_.default]


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_checkpoint_does_not_draw_again(traced, backend):
    def step(x):
        return checkpoint(lambda x: traced.draw(x) * x, x, use_reentrant=False)

    x = torch.ones(1, requires_grad=True)
    result = compiled(step, backend)(x)
    assert torch.autograd.grad(result, x)[0] == 2 * result


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_call_with_no_result_is_kept(traced, backend):
    def step(x):
        traced.require_positive(x)
        return x + 1

    fast = compiled(step, backend)
    assert_close(fast(doubles(3).abs()), doubles(3).abs() + 1)
    with pytest.raises(ValueError, match="not positive"):
        fast(-doubles(3).abs())


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("budget", [0.0, 0.3])
def test_a_draw_is_saved_under_any_memory_budget(traced, backend, budget):
    def step(x):
        other = torch.ones_like(x)
        traced.draw_(other)
        return (traced.draw(x) * other).square()

    x = torch.ones(4, requires_grad=True)
    with config.patch(activation_memory_budget=budget):
        result = compiled(step, backend)(x)
        assert_close(torch.autograd.grad(result.sum(), x)[0], 2 * result)


@pytest.mark.skipif(not REGION_BUDGET, reason="a region has no budget in this PyTorch")
def test_a_draw_is_never_repeated_for_the_budget_of_a_region(traced):
    def step(x, budget):
        with REGION_BUDGET(budget):
            return traced.draw(x).square()

    x = torch.ones(4, requires_grad=True)
    result = compiled(step)(x, 1e-9)
    assert_close(torch.autograd.grad(result.sum(), x)[0], 2 * result)
    with pytest.raises(RuntimeError, match="any budget above zero"):
        compiled(step)(x, 0.0)


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_copy_that_only_aligns_or_separates_is_not_missed(traced, backend):
    def step(x, y):
        traced.add_reversed_(y, y.clone())
        return traced.aligned_copy(x[1:].clone()), torch.ops.traced.aligned_copy(x[1:] * 1), y

    assert_close(compiled(step, backend)(doubles(5), doubles(4)), step(doubles(5), doubles(4)))


@pytest.mark.slow
def test_a_package_compiled_ahead_of_time_passes_an_empty_list(traced, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x):
            return traced.repeat(traced.total(x), []), traced.leak(x, 2.0, [])

    program = torch.export.export(Model(), (doubles(3),))
    path = torch._inductor.aoti_compile_and_package(program, package_path=str(tmp_path / "m.pt2"))
    assert_close(torch._inductor.aoti_load_package(path)(doubles(3)), Model()(doubles(3)))


def test_an_empty_list_may_arrive_as_none(traced):
    """That is how AOTInductor passes one, which only the slow test above shows."""
    kernel = traced.torch._library.operators["repeat"].kernel
    assert kernel(doubles(), None) == doubles()


def test_a_model_with_named_results_is_saved_and_loaded(traced):
    class Model(torch.nn.Module):
        def forward(self, x):
            return traced.with_total(x)

    file = io.BytesIO()
    torch.export.save(torch.export.export(Model(), (doubles(3),)), file)
    file.seek(0)
    assert_close(torch.export.load(file).module()(doubles(3)).total, doubles(3).sum())


def test_names_that_pytorch_cannot_take_gain_an_underscore(traced):
    negation = getattr(traced, "not")
    fast = compiled(lambda x: negation(x) + traced.not_(x, 3.0))
    assert_close(fast(doubles(3)), 4 * doubles(3))
    assert torch.ops.traced.not_.overloads() == ["default", "op_"]


ROUTES = {
    "grad": lambda f, x: f(x.requires_grad_()),
    "vmap": lambda f, x: torch.vmap(f)(x[None])[0],
    "compiled": lambda f, x: compiled(f)(x),
}


@pytest.mark.parametrize("route", ROUTES)
def test_opwright_to_rounds_once(route):
    # By way of float32, this becomes a tie and then 1.
    x = torch.tensor([1 + 2**-8 + 2**-30], dtype=torch.float64)
    assert ROUTES[route](lambda x: opwright.to(x, torch.bfloat16), x).item() == 1 + 2**-7


class Image(torch.Tensor):
    pass


@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.parametrize(
    "kind", [lambda x: x.as_subclass(Image), torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr]
)
def test_opwright_to_casts_any_kind_of_tensor_as_a_plain_one(kind):
    x = kind(torch.tensor([[300, -5, 1 + 2**-8 + 2**-30]], dtype=torch.float64)).requires_grad_()
    whole, narrow = opwright.to(x, torch.uint8), opwright.to(x, torch.bfloat16)
    assert (type(whole), whole.layout, narrow.requires_grad) == (type(x), x.layout, True)
    assert whole.to_dense().tolist() == [[255, 0, 1]]
    assert narrow.to_dense()[0, 2] == 1 + 2**-7


@pytest.mark.parametrize("route", ["grad", "compiled"])
@pytest.mark.parametrize("dtype", [torch.float64, torch.float32])
@pytest.mark.parametrize("memory_format", [None, torch.contiguous_format])
def test_opwright_to_keeps_its_memory_formats(route, dtype, memory_format):
    def convert(x):
        return opwright.to(x.t(), dtype, memory_format=memory_format)

    result = ROUTES[route](convert, doubles(2, 3))
    assert_close(result, convert(doubles(2, 3)), check_stride=True)
