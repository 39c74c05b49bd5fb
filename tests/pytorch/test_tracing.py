"""The registered operators under fake tensors, subclasses and PyTorch's tracers."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

import opwright
from tests.pytorch.support import compiled, needs_torchscript

CALLS = [
    lambda m, x: m.scale(x),
    lambda m, x: m.scale(x, by=0.5),
    lambda m, x: m.scale(x, x, from_=x),
    lambda m, x: m.scale(x, 3, out=torch.empty_like(x)),
    lambda m, x: m.exponential(x, out=torch.empty_like(x)),
    lambda m, x: m.scale_(x, 3.0) + 1,
    lambda m, x: (m.scale_(x[1:], 3.0), x)[1],
    lambda m, x: m.add(x[:, None], x),
    lambda m, x: m.both(x, offset=m.exponential(x)).minus,
    lambda m, x: m.repeat(m.total(x), [2, x.shape[0]]),
    lambda m, x: m.repeat(m.total(x), (3,), dtype="float16"),
    lambda m, x: m.repeat(m.total(x), (3,), dtype=m.float32),
    lambda m, x: m.repeat(m.total(x), (3,), dtype=np.float32),
    lambda m, x: m.repeat(m.total(x), (3,), dtype=np.dtype("int16")),
    lambda m, x: torch.ops.traced.count_up(x.shape[0]) + x,
]
pytestmark = pytest.mark.filterwarnings("ignore:.*the keyword 'by'")


def vector(size=5):
    return torch.arange(1, size + 1, dtype=torch.float64)


@pytest.mark.parametrize("call", CALLS)
def test_one_compiled_graph_serves_every_size(traced, call):
    torch.compiler.reset()
    fast = torch.compile(
        lambda x: call(traced, x), fullgraph=True, dynamic=True, backend="aot_eager"
    )
    for size, stance in ((5, "default"), (8, "fail_on_recompile")):
        ours, expected = vector(size), vector(size)
        with torch.compiler.set_stance(stance):
            assert_close((fast(ours), ours), (call(traced, expected), expected))


@pytest.mark.parametrize("call", CALLS)
def test_fake_results_are_shaped_like_real_ones(traced, call):
    real = call(traced, vector())
    with FakeTensorMode():
        fake = call(traced, vector())
    assert (fake.shape, fake.stride(), fake.dtype) == (real.shape, real.stride(), real.dtype)


@pytest.mark.skipif(torch.__version__ < "2.12", reason="its compiler takes no such object")
def test_a_compiled_call_takes_another_packages_constants(traced):
    cpu = opwright.device("cpu")

    def call(x):
        return traced.repeat(x[0], [2], dtype=opwright.int8), traced.measure(x, of=cpu).here

    assert_close(compiled(call)(vector()), call(vector()))


def test_a_compiled_call_is_refused_in_the_parsers_words(traced):
    for function in (
        lambda x: traced.scale(x, "twice"),
        lambda x: traced.scale(x, size=3),
        lambda x: traced.repeat(x, [1.5]),
    ):
        with pytest.raises(TypeError) as plain:
            function(vector())
        with pytest.raises(Exception, match=re.escape(str(plain.value).partition("\n")[0][:30])):
            compiled(function)(vector())


def test_a_trace_of_real_tensors_records_the_operator(traced):
    graph = make_fx(lambda x: -traced.scale(x))(vector())
    assert_close(graph(-vector()), 2 * vector())


def test_a_float_may_be_computed_from_a_symbolic_size(traced):
    class Average(torch.nn.Module):
        def forward(self, x):
            return traced.scale(x, 1 / x.shape[0])

    sizes = ({0: torch.export.Dim.AUTO},)
    for module in (
        torch.compile(Average(), fullgraph=True, dynamic=True, backend="aot_eager"),
        torch.export.export(Average(), (vector(),), dynamic_shapes=sizes, strict=False).module(),
    ):
        assert_close(module(vector()), vector() / 5)


@needs_torchscript
@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:`torch.jit")
def test_torchscript_neither_drops_a_check_nor_freezes_a_draw(traced):
    class Model(torch.nn.Module):
        def forward(self, x):
            traced.require_positive(x)
            return x + traced.noise(torch.ones(2))

    x = torch.ones(2, dtype=torch.float64)
    model = torch.jit.freeze(torch.jit.trace(Model().eval(), x, check_trace=False))
    assert len({model(x)[0].item() for _ in range(4)}) > 2
    with pytest.raises(RuntimeError, match="not positive"):
        model(-x)


def test_a_draw_that_a_tracer_cannot_see_is_not_frozen(traced):
    with pytest.raises(RuntimeError, match="would repeat one draw"):
        make_fx(lambda x: x + torch.from_numpy(traced.draw(np.ones(5))))(vector())


@pytest.mark.parametrize("tracer", ["make_fx", "export", "compile"])
def test_another_thread_may_draw_meanwhile(traced, tracer):
    drawn = []

    def draw_elsewhere(passed):
        with ThreadPoolExecutor(1) as pool:
            drawn.append(pool.submit(traced.draw, np.ones(5)).result())
        return passed

    class Model(torch.nn.Module):
        def forward(self, x):
            return draw_elsewhere(-x)

    if tracer == "compile":
        torch.compile(lambda x: -x, backend=lambda graph, _: draw_elsewhere(graph))(vector())
    elif tracer == "export":
        torch.export.export(Model(), (vector(),))
    else:
        make_fx(Model())(vector())
    assert [each.shape for each in drawn] == [(5,)]


def test_compiled_code_gets_numpys_arrays_for_numpys(traced):
    def spread(x):
        return traced.both(x, offset=2 * x).plus.std()

    assert compiled(spread)(np.arange(3.0)) == pytest.approx(np.std([0, 3, 6]))


def test_a_symbolic_trace_records_the_operator(traced):
    graph = torch.fx.symbolic_trace(lambda x: traced.scale(traced.scale(x, 3), factor=x))
    assert_close(graph(vector()), 3 * vector() ** 2)


def test_results_are_placed_as_the_kernel_places_them(traced):
    with FakeTensorMode():
        on_gpu = traced.measure(torch.empty(5, dtype=torch.float64, device="cuda"))
        on_cpu = traced.measure(vector(), of="cuda")
    assert [each.device.type for each in (*on_gpu, *on_cpu)] == ["cuda", "cpu", "cpu", "cpu"]
    assert torch.ops.traced.count_down(3, device="meta").is_meta


@pytest.mark.parametrize("times", [np.int8(3), torch.tensor(3), np.array(3)])
def test_an_int_is_whatever_it_is_on_the_direct_path(traced, times):
    direct = traced.measure(vector(), times)
    assert traced.measure(vector().to("meta"), times).here.shape == direct.here.shape == (3,)


def test_another_frameworks_array_is_not_written_through_pytorch(traced):
    out = np.broadcast_to(np.zeros(5), 5)
    with pytest.raises(TypeError, match="'out' is written"):
        make_fx(lambda x: traced.scale(x, out=out))(vector())
    assert not out.any()


def test_a_subclass_sees_the_operator(traced):
    seen = []

    class Watching(torch.Tensor):
        @classmethod
        def __torch_function__(cls, func, types, args=(), kwargs=None):
            seen.append(func)
            return super().__torch_function__(func, types, args, kwargs)

    result = traced.scale(vector().as_subclass(Watching))
    assert torch.ops.traced.scale.default in seen
    assert (type(result), result.tolist()) == (Watching, [2, 4, 6, 8, 10])


@pytest.mark.parametrize(
    ("others", "error", "message"),
    [
        ({"size": (4,)}, ValueError, r"factor has shape \(4,\), expected \(n,\) where n = 5"),
        ({"size": (5, 1)}, ValueError, r"factor has shape \(5, 1\)"),
        ({"size": (5,), "dtype": torch.float64}, TypeError, "factor has dtype float64"),
    ],
)
def test_meta_tensors_are_held_to_the_contract(traced, others, error, message):
    with pytest.raises(error, match=message):
        traced.scale(torch.empty(5, device="meta"), torch.empty(**others, device="meta"))


def test_mutation_is_declared(traced):
    assert str(torch.ops.traced.scale_.default._schema).endswith("!) x, float factor) -> ()")


def test_an_operator_with_no_contract_runs_and_asks_for_a_fake_kernel(traced):
    assert_close(torch.ops.traced.undescribed(vector()), 3 * vector())
    with FakeTensorMode(), pytest.raises(NotImplementedError, match=r"traced/fakes\.py"):
        traced.undescribed(vector())


def test_what_cannot_be_registered_is_reported_with_the_reason(project, traced):
    report = project.opwright("generate").stderr
    assert "'mean' is not registered with PyTorch: torch.compile would freeze its 'float'" in report
    assert "'same' is not registered with PyTorch: torch.compile cannot follow" in report
    assert not hasattr(torch.ops.traced, "mean")
    assert traced.mean(vector()) == 3
    with FakeTensorMode(), pytest.raises(RuntimeError, match="would freeze"):
        traced.mean(vector())


def test_opwright_to_is_handed_to_pytorch():
    __import__("opwright.torch")

    def halve(x):
        return opwright.to(x, opwright.float16, copy=True) / opwright.to(
            x, dtype="float32", layout=opwright.strided
        )

    for function in (halve, torch.compile(halve, fullgraph=True, backend="aot_eager")):
        x = vector().requires_grad_()
        result = function(x)
        assert (result.dtype, result.tolist()) == (torch.float32, [1] * 5)
        assert_close(
            torch.autograd.grad(result.sum(), x)[0], torch.zeros_like(x), atol=1e-3, rtol=0
        )
