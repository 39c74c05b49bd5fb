"""Results for PyTorch are ordinary tensors, which own their storage."""

import importlib
from pathlib import Path

import pytest
import torch

X = torch.arange(4.0)
DOUBLED = [0.0, 2.0, 4.0, 6.0]


@pytest.fixture(scope="module")
def project(scratch):
    return scratch("owned", source=Path(__file__).parent / "owned").build()


@pytest.fixture(scope="module")
def ops(project):
    return project.load()


@pytest.fixture(params=["plain", "registered"])
def route(request, ops):
    if request.param == "plain":
        return ops
    importlib.import_module("owned.torch")
    return torch.ops.owned


def assert_ordinary(result, values):
    assert result.tolist() == values
    assert result._base is None
    assert result.resize_(len(values) + 900)[: len(values)].tolist() == values
    assert result.untyped_storage().resize_(0).nbytes() == 0


@pytest.mark.parametrize("size", [0, 4, 2**21])
def test_a_result_can_be_resized(route, size):
    x = torch.arange(float(size))
    result = route.doubled(x)
    assert torch.equal(result, 2 * x)
    assert torch.equal(result.resize_(size + 9)[:size], 2 * x)
    assert result.untyped_storage().resize_(0).nbytes() == 0


def test_a_registered_operator_with_no_tensor_argument_gives_an_ordinary_tensor(ops):
    importlib.import_module("owned.torch")
    assert_ordinary(torch.ops.owned.count_to(3), [0, 1, 2])


def test_each_of_several_results_can_be_resized(ops):
    single, pair, optional = ops.several(X)
    for result in (single, *pair, optional):
        assert_ordinary(result, DOUBLED)


def test_a_view_of_new_memory_owns_that_memory_whatever_its_dtype(route):
    result = route.reinterpreted(X)
    assert (result.dtype, result.stride(), result._base) == (torch.int16, (2,), None)
    assert result.view(torch.bfloat16).tolist() == DOUBLED
    assert result.untyped_storage().resize_(0).nbytes() == 0


def test_a_view_of_an_argument_shares_its_storage_and_its_version(ops):
    x = torch.arange(9.0)[2::2]
    result = ops.tail(x)
    assert result.untyped_storage() is x.untyped_storage()
    result.neg_()
    assert (x.tolist(), x._version) == ([2, -4, -6, -8], 1)


def test_memory_that_a_kernel_keeps_is_shared_and_cannot_be_freed_under_it(ops):
    first = ops.remembered(X)
    first[0] = 7
    assert ops.remembered(X).tolist() == [7, 2, 4, 6]
    with pytest.raises(RuntimeError, match="not resizable"):
        first.untyped_storage().resize_(0)


def test_a_result_is_an_inference_tensor_only_in_inference_mode(route):
    with torch.inference_mode():
        assert route.doubled(X).is_inference()
    assert not route.doubled(X).is_inference()


def test_pytorch_accounts_for_a_results_memory(route):
    with torch.profiler.profile(profile_memory=True) as profile:
        kept = route.doubled(torch.empty(1000).zero_())
    assert sum(event.self_cpu_memory_usage for event in profile.events()) == kept.nbytes


def test_an_untested_version_of_pytorch_gets_ordinary_results_too(project):
    code = """
        import torch
        torch.__version__ = "2.99.0"
        import owned
        result = owned.doubled(torch.ones(2))
        print(result._use_count(), result.resize_(900)[:2].tolist())
    """
    assert project.python(code) == "1 [2.0, 2.0]"


def test_a_kernel_that_holds_a_lock_allocates_without_the_gil(project):
    """A small call keeps the GIL while it waits for the lock, so a large one must not need it."""
    code = """
        import faulthandler, torch, owned
        from concurrent.futures import ThreadPoolExecutor
        faulthandler.dump_traceback_later(120, exit=True)
        with ThreadPoolExecutor(2) as pool:
            results = pool.map(owned.under_lock, [torch.ones(n) for n in (4, 10_000) * 50])
            print({float(each[0]) for each in results})
    """
    assert project.python(code) == "{2.0}"


def test_an_argument_that_the_kernel_keeps_outlives_a_change_of_storage(ops):
    x = torch.full((2**24,), 7.0)  # Large enough to be unmapped when it is freed.
    ops.previous(x)
    x.set_(torch.zeros(1))
    assert ops.previous(x) == 7
