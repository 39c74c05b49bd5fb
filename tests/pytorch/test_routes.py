"""Arguments that PyTorch's own machinery would treat otherwise than the plain call does."""

import io
import re

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

from tests.pytorch.support import Calls, compiled, doubles, needs_torchscript


def profiled(function, x):
    with torch.profiler.profile():
        return function(x)


def watched(function, x):
    with Calls():
        return function(x)


EAGER_ROUTES = {
    "plain": lambda f, x: f(x),
    "grad": lambda f, x: f(x.requires_grad_()),
    "inference": lambda f, x: torch.inference_mode()(f)(x),
    "profiled": profiled,
    "watched": watched,
    "func.vjp": lambda f, x: torch.func.vjp(f, x)[0],
    "vmap": lambda f, x: torch.vmap(f, randomness="different")(x[None])[0],
}
ROUTES = {**EAGER_ROUTES, "compiled": lambda f, x: compiled(f)(x)}


@pytest.mark.parametrize("route", ROUTES)
def test_a_lazily_negated_tensor_is_read_as_its_values(traced, route):
    z = torch.complex(doubles(2, 3), doubles(2, 3, seed=1))
    for x in (z.conj().imag, z.conj().imag.t()):
        assert x.is_neg()
        assert_close(ROUTES[route](traced.gain, x), -2 * z.imag.as_strided(x.shape, x.stride()))


@pytest.mark.parametrize("through_dispatcher", [False, True])
def test_lazy_tensors_are_written_and_found_in_lists(traced, through_dispatcher):
    x, y, by = (torch.tensor([each], dtype=torch.complex128) for each in (1 + 2j, 3 - 1j, 2 + 1j))
    rotate_ = (torch.ops.traced if through_dispatcher else traced).rotate_
    rotate_(x.conj(), y.conj()._neg_view(), [None, by.conj()])
    assert (x.item(), y.item()) == ((1 + 2j) * (2 + 1j), (3 - 1j) * (2 + 1j))
    assert x._version > 0


def test_a_lazy_tensor_is_refused_where_pytorch_cannot_take_the_call(traced):
    negated = doubles(3)._neg_view()
    with pytest.raises(ValueError, match="lazily negated"):
        traced.mean(negated)
    with pytest.raises(ValueError, match="lazily negated"):
        traced.scale(np.ones(3), negated)


@pytest.mark.parametrize("route", EAGER_ROUTES)
def test_a_numpy_generator_gives_the_same_draws(traced, route):
    generator, oracle = np.random.default_rng(3), np.random.default_rng(3)
    for _ in range(2):
        drawn = EAGER_ROUTES[route](lambda x: traced.noise(x, generator), torch.zeros(1))
        assert drawn.item() == int.from_bytes(oracle.bytes(8), "little") % 1_000_000


def test_vmap_repeats_the_draw_of_a_numpy_generator(traced):
    generator, oracle = np.random.default_rng(3), np.random.default_rng(3)
    same = torch.vmap(lambda x: traced.noise(x, generator), randomness="same")(torch.zeros(3))
    assert same.tolist() == [traced.noise(torch.zeros(()), oracle).item()] * 3
    assert generator.bytes(8) == oracle.bytes(8)


def test_a_graph_cannot_hold_a_numpy_generator(traced):
    generator, oracle = np.random.default_rng(3), np.random.default_rng(3)

    def step(x):
        return traced.noise(x, generator)

    for trace in (make_fx, compiled):
        with pytest.raises(Exception, match="cannot hold a numpy"):
            trace(step)(torch.zeros(1))
    torch.compiler.reset()
    broken_up = torch.compile(step, backend="aot_eager")
    assert broken_up(torch.zeros(1)) == traced.noise(torch.zeros(1), oracle)


@pytest.mark.parametrize(
    ("kind", "dynamic"),
    [
        (np.float32, False),
        (np.float32, True),
        (np.float64, True),
        (np.int64, True),
        (np.uint8, False),
    ],
)
def test_a_compiled_call_follows_a_numpy_scalar_that_changes(traced, kind, dynamic):
    def step(x, by):
        return traced.scale(x, by), traced.gain(x, by)

    fast, x = compiled(step, dynamic=dynamic), doubles(3)
    for by in (kind(3), kind(5), kind(3)):
        assert_close(fast(x, by), step(x, by))


@pytest.mark.parametrize("kind", [np.int64, np.float32])
def test_a_numpy_scalar_varies_within_a_graph_as_a_python_number_does(traced, kind):
    def step(x, number):
        return traced.measure(x, number).here if kind is np.int64 else traced.shift(x, number)

    fast, x = compiled(step), doubles(3)
    for number in map(kind, range(2, 7)):
        with torch.compiler.set_stance("default" if number < 4 else "fail_on_recompile"):
            assert_close(fast(x, number), step(x, number))


def test_a_compiled_call_tells_a_numpy_scalar_from_an_array_with_no_axes(traced):
    fast, x = compiled(traced.scale), doubles(3)
    assert_close(fast(x, np.float64(3)), 3 * x)
    for scale in (traced.scale, fast):
        with pytest.raises(Exception, match=r"factor has shape \(\)"):
            scale(x, np.array(3.0))


def test_a_numpy_scalar_may_be_made_in_compiled_code_but_not_computed_from_inputs(traced):
    x = doubles(3)
    assert_close(compiled(lambda x: traced.scale(x, np.sqrt(np.float32(9))))(x), 3 * x)
    assert_close(compiled(traced.maybe_twice)(x, np.True_)[1], 2 * x)
    with pytest.raises(Exception, match="'factor' is computed from arrays"):
        compiled(lambda x, by: traced.scale(x, by * 2))(x, np.float32(3))


class WithOut(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, out):
        return self.function(x, 3.0, out=out)


@pytest.mark.parametrize("strict", [False, True])
def test_an_exported_program_judges_its_out(traced, strict):
    x, sizes = doubles(3), {0: torch.export.Dim.AUTO}
    program = torch.export.export(
        WithOut(traced.gain), (x, torch.empty_like(x)), dynamic_shapes=(sizes,) * 2, strict=strict
    )
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    model, x, out = torch.export.load(file).module(), doubles(4), torch.zeros(8, dtype=x.dtype)
    with pytest.raises(ValueError, match="out") as plain:
        traced.gain(x, 3.0, out=out[::2])
    with pytest.raises(ValueError, match=re.escape(str(plain.value))):
        model(x, out[::2])
    assert not out.any()
    model(x, out[4:])
    assert_close(out[4:], 3 * x)
    decomposed = program.run_decompositions()
    assert "_check_out" not in str(decomposed.graph)
    for given, dtype in ((x, torch.int32), (x, torch.float32), (x.float(), torch.float64)):
        with pytest.raises(RuntimeError, match="dtype"):
            decomposed.module()(given, torch.zeros(4, dtype=dtype))


def test_a_trace_does_not_cast_to_another_out(traced):
    model = WithOut(traced.gain)
    for graph in (make_fx(model)(doubles(3), doubles(3)), torch.fx.symbolic_trace(model)):
        assert_close(graph(doubles(3), doubles(3, seed=1)), 3 * doubles(3))
        with pytest.raises((RuntimeError, TypeError), match="dtype"):
            graph(doubles(3), torch.zeros(3, dtype=torch.int32))


@pytest.mark.parametrize("mode", ["real", "fake", "symbolic"])
def test_a_trace_does_not_broadcast_into_a_larger_out(traced, mode):
    graph = make_fx(WithOut(traced.gain), tracing_mode=mode)(doubles(3), doubles(3))
    for x, out in ((doubles(3), doubles(2, 3)), (doubles(1), doubles(3))):
        with pytest.raises(RuntimeError, match="equal size"):
            graph(x, out)


@needs_torchscript
@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning", "ignore:`torch.jit.trace")
@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_nor_does_one_by_torchscript_which_does_not_broadcast_either(traced, shape):
    x, out = doubles(*shape), torch.zeros(shape, dtype=torch.float64)
    graph = torch.jit.trace(WithOut(traced.gain), (x, out.clone()))
    for _ in range(3):  # It is optimised after its first calls.
        assert_close(graph(x, out), 3 * x)
        for other in (out.int(), out.float(), torch.stack([out, out])):
            with pytest.raises(RuntimeError, match="dtype|number of dimensions"):
                graph(x, other)


def test_a_draw_that_the_compiler_leaves_out_of_its_graph_is_made(traced):
    def noisy(x):
        return traced.noise(x, generator) + 1

    generator, x = torch.Generator().manual_seed(1), doubles(3)
    expected = [noisy(x), noisy(x)]
    generator.manual_seed(1)
    fast = torch.compile(noisy, backend="eager")
    assert_close([fast(x), fast(x)], expected)
