"""A ported library behaves as it did on libtorch. Python's own PyTorch is the oracle."""

import re
import weakref

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

from tests.pytorch.support import needs_torchscript
from tests.toolkit.aten.probes import default_dtype

pytestmark = pytest.mark.packaging


@pytest.fixture
def ops(shelf):
    return torch.ops.shelf


@pytest.fixture
def x():
    return torch.arange(1.0, 9)[2:].reshape(2, 3)


def test_no_module_links_libtorch(ported):
    modules = list(ported.root.glob("shelf/*.so"))
    assert len(modules) == 2
    assert not re.search(r"lib(torch|c10)", ported.run("readelf", "--dynamic", *modules).stdout)


def test_stubs_mean_what_pytorchs_functions_do(shelf, x):
    y = x.flip(1)
    updated = (x + y) * 2
    updated[:, 0] = -1
    expected = [
        *(1 / x, 2 - x * y, -x % 2, (x > 2) | (y >= 4), updated, x[..., None, 1::2], x[x > 2]),
        *(torch.arange(3.0), torch.tensor([0]), torch.tensor([[1, 2], [3, 4]])),
        *(torch.where(x > 2, x, y).mean((0, 1), True), x.argmax(1), x.T, x @ y.T),
        *(torch.tensor([1, 2]).int(), torch.tensor([1.0, 2]), torch.tensor([3, 0]).int()),
        torch.tensor(100),
    ]
    assert_close(shelf.bound.expressions(x, y), expected)
    assert shelf.bound.from_memory().tolist() == [[1, 2, 0]]


def test_every_handle_and_view_follows_a_resize(shelf):
    assert shelf.bound.grown(torch.ones(5000)).tolist() == [[101, 2]]
    x = torch.zeros(3)
    assert shelf.bound.aliases_after_resize(x, x) == [7, 7, 7, 7, 7, 100000]
    assert shelf.bound.size_after(x, lambda: x.resize_(5)) == 5
    assert shelf.bound.broadcast_in_place(torch.zeros(1)) == [2, 3]


def test_arguments_and_results_are_pytorchs_own(shelf, x):
    assert shelf.bound.same(x) is x
    assert shelf.bound.parameter().requires_grad
    assert_close(shelf.bound.filled((2,), 3), torch.full((2,), 3))
    assert shelf.bound.filled([2], 3, dtype=torch.half).resize_(9).dtype == torch.half
    generators = [torch.Generator().manual_seed(1) for _ in range(2)]
    assert_close(shelf.bound.noise(generators[0]), torch.rand(3, generator=generators[1]))
    counter = shelf.bound.Counter(x)
    assert counter.add(torch.ones(3)) is x
    assert x[0].tolist() == [4, 5, 6]


def test_kept_tensors_and_views_follow_what_python_does_to_them(shelf, x):
    whole = shelf.bound.Counter(kept := x.clone())
    counters, views = [whole, whole.row(), whole.flat()], [kept, kept[1], kept.flatten()]
    for change in (
        lambda: kept.resize_(50000, 2).fill_(1),
        lambda: kept.t_().add_(1),
        lambda: setattr(kept, "data", torch.full((4, 5), 7.0)),
        lambda: views[1].add_(1),
    ):
        change()
        for counter, view in zip(counters, views, strict=True):
            assert (counter.sizes(), counter.first()) == (list(view.shape), view.flatten()[0])
    assert whole.row().first() == 7


def test_a_view_has_the_grad_mode_in_which_it_was_made(shelf, x):
    assert shelf.bound.row_without_grad(x.clone().requires_grad_()).grad_fn is None


def test_only_later_views_follow_a_change_of_requires_grad(shelf, x):
    before, after, row, of_row, attached, *detached = shelf.bound.views_around_autograd(x)
    assert shelf.bound.grad_of(x) is None
    (before.sum() + 10 * after.sum() + 100 * of_row + attached.sum()).backward()
    assert shelf.bound.grad_of(x).tolist() == [[12, 12, 12], [0, 0, 0]]
    assert row.grad.tolist() == [100, 0, 0]
    assert not any(each.requires_grad for each in detached)


def test_pythons_overrides_do_not_reach_into_cpp(shelf, x):
    class Subtracts(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, *rest, **named):
            function = torch.sub if function is torch.Tensor.add else function
            return super().__torch_function__(function, *rest, **named)

    found = shelf.bound.stacked(x.as_subclass(Subtracts))
    assert_close(found, (torch.stack([x, 2 * x]), x[0]), allow_subclasses=False)
    with torch.device("meta"):
        assert shelf.bound.filled([1], 3).is_cpu


def test_copies_of_a_list_share_its_items(shelf):
    assert shelf.bound.shared_list() == [1, 2, 1]


def test_settings_are_pytorchs(shelf):
    assert shelf.bound.settings() == (torch.float32, False)
    with default_dtype(torch.float64):
        assert shelf.bound.settings()[0] == torch.float64


def test_schemas_are_given_inferred_or_made_by_macros(ops, x):
    assert ops.answer() == 42
    assert_close(ops.sorted_and_count(x[0], x[1]), (x.flatten().flip(0), 6))
    assert ops.sorted_and_count(x[0], None)[1] == 3
    assert_close(ops.scaled(x), x.flip(0) * 2)
    assert_close(ops.scaled(x, 3, dims=[1]), x.flip(1) * 3)
    ops.clear_(x[1])
    assert x.tolist() == [[3, 4, 5], [0, 0, 0]]


def test_autograd_sees_through_views_and_stubs_and_keeps_python_formulas(ops, x):
    x = x.double().requires_grad_()
    assert torch.autograd.gradcheck(ops.squared, x)
    assert torch.autograd.gradcheck(ops.scaled, x)


def test_fake_meta_and_composite_kernels_trace(ops, x):
    def model(x):
        return ops.row_norms(ops.scaled(x)), ops.squared(x)

    assert_close(torch.compile(model, fullgraph=True, backend="aot_eager")(x), model(x))


@needs_torchscript
@pytest.mark.filterwarnings("ignore:.*trace")
def test_a_trace_holds_for_a_tensor_of_another_offset_and_shape(shelf, x):
    other = torch.rand(40)[9:29].view(4, 5)
    traced = torch.jit.trace(lambda x: shelf.bound.last_column(x) + 1, x)
    assert_close(traced(other), other[:, -1] + 1)


def test_a_fake_trace_does_too(ops, x):
    other = torch.rand(40)[9:29].view(4, 5)
    graph = make_fx(lambda x: ops.squared(x) + 1, tracing_mode="fake")(x)
    assert_close(graph(other), ops.squared(other) + 1)


def test_any_thread_may_call_a_stub(ported):
    code = """
        import concurrent.futures, faulthandler, shelf, torch
        faulthandler.dump_traceback_later(120, exit=True)
        torch.set_num_threads(2)
        x = torch.rand(9, 4)
        torch.testing.assert_close(shelf.bound.sums_on_threads(x), x.sum(1))
        torch.testing.assert_close(torch.ops.shelf.row_norms(x), x.norm(dim=1))
        shelf.bound.add_on_threads(count := torch.zeros(()))
        assert count == 6
        with concurrent.futures.ThreadPoolExecutor(4) as threads:
            made = [threads.submit(shelf.bound.made_once) for _ in range(4)]
        assert [each.result()[-1, -1] for each in made] == [1e6] * 4
    """
    ported.python(code)


def test_errors_and_warnings_keep_their_types(shelf, ops, x):
    with pytest.raises(ValueError, match="^cannot scale by 0$"):
        ops.scaled(x, 0)
    with pytest.raises(IndexError, match="Dimension out of range"):
        ops.scaled(x, dims=[7])
    for how, error in [
        ("type", TypeError),
        ("index", IndexError),
        ("check", RuntimeError),
        ("invert", torch.linalg.LinAlgError),
    ]:
        with pytest.raises(error):
            shelf.bound.refuse(how, torch.zeros(2, 2))
    with pytest.warns(UserWarning, match="caught"):
        shelf.bound.refuse("", x)
    with pytest.raises(NotImplementedError, match="only strided"):
        shelf.bound.same(x.to_sparse())


def test_a_call_keeps_no_tensor(shelf, ops, x):
    results = [*shelf.bound.expressions(x, x), ops.scaled(x), ops.squared(x)]
    alive = list(map(weakref.ref, results))
    del results
    assert [each() for each in alive] == [None] * len(alive)
