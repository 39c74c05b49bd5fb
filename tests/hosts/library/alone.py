"""PyTorch with the library and not the package. test_libtorch.py runs this in its own process."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.autograd import forward_ad

from tests.hosts.library.test_onnxruntime import run, session_for, written_by_hand


@pytest.fixture(scope="module")
def ops(library):
    torch.ops.load_library(library)
    return torch.ops.deployed


def text_of(tensor):
    return bytes(tensor.tolist()).rstrip(b"\0").decode()


def test_optionals_and_strides(ops):
    x, weight = torch.rand(3, 2, dtype=torch.float64).t(), torch.rand(3, dtype=torch.float64)
    assert torch.equal(ops.scale(x, weight), 0.1 * x * weight)
    assert torch.equal(ops.scale(x, weight, weight, by=2), 2 * x * weight + weight)
    assert ops.scale(x[:0], weight).shape == (0, 3)
    assert torch.equal(ops.scale(torch._neg_view(x), weight, by=1), -x * weight)


def test_results_of_every_kind(ops):
    x, image = torch.tensor([3.0, -1.0, 4.0]), torch.rand(2, 3, 4, 5)
    assert [each.tolist() for each in ops.positives(x)] == [[3, 4], 2]
    assert [each.item() for each in ops.extremes(x)] == [-1, 4, 2]
    assert ops.extremes(x, False)[0] is None
    assert [each.tolist() for each in ops.copies(x, 2)] == [x.tolist()] * 2
    assert ops.copies(x, 0) == []
    assert torch.equal(ops.to_last(image), image)
    assert ops.to_last(image).is_contiguous(memory_format=torch.channels_last)
    assert ops.scale(x, x).resize_(100).numel() == 100


def test_hosts_that_lay_a_result_out_differently_share_a_thread(ops, library):
    session = session_for(written_by_hand("to_last", 1), library)
    for image in torch.rand(3, 3, 2, 2, 7):
        assert torch.equal(ops.to_last(image), image)
        assert run(session, image.numpy())[0].tolist() == image.tolist()


def test_plain_values(ops):
    x = torch.ones(1)
    assert text_of(ops.spell(x)) == "(3, 3)  n False"
    given = [4, -5], [0.1], "é", None, torch.bfloat16, torch.channels_last, "cpu", -(2**40), True
    assert (
        text_of(ops.spell(x, *given))
        == f"(4, -5) é - True 0.1 bfloat16 channels_last cpu {-(2**40)}"
    )
    assert text_of(ops.spell(x, reals=[1.0] * 500)).startswith("(3, 3)  n False 1")
    assert ops.spell.overloads() == ["default"]


def test_writes_are_made_and_counted(ops):
    total, calls = torch.ones(2), torch.zeros((), dtype=torch.int32)
    assert ops.accumulate_(total, calls, [torch.ones(2), total]).item() == 6
    assert (total.tolist(), calls.item()) == ([3, 3], 1)
    loss = (torch.ones(2, requires_grad=True) * total).sum()
    ops.negate_(total)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_tensor_that_the_kernel_keeps_stays_valid(ops, library):
    session = session_for(written_by_hand("recall", 1), library)

    def by_torch(values):
        x = torch.tensor(values)
        found = ops.recall(x).tolist()
        x.set_(torch.zeros(2))
        return found

    def by_onnx_runtime(values):
        x = np.float32(values)
        found = run(session, x)[0].tolist()
        x[:] = 0
        return found

    for call in (by_torch, by_onnx_runtime):
        seen = [call([n, 10 * n]) for n in (2.0, 3.0, 4.0)]
        assert seen[1:] == [[3, 20, 2], [4, 30, 3]]


def test_a_write_leaves_a_lazy_copy_alone(ops):
    x = torch.ones(2)
    ops.negate_(x._lazy_clone())
    assert x.tolist() == [1, 1]


def test_no_derivative_goes_missing(ops):
    x, plain = torch.ones(2, requires_grad=True), torch.ones(2)

    def accumulated(part):
        ops.accumulate_(total := torch.zeros(2), None, [part])
        return total.sum()

    with pytest.raises(RuntimeError, match="derivative for deployed::scale is not implemented"):
        (ops.scale(x, plain) + x).sum().backward()
    with pytest.raises(RuntimeError, match="not implemented"):
        torch.func.grad(lambda x: ops.scale(x, plain).sum())(plain)
    with pytest.raises(NotImplementedError, match="forward AD"):
        torch.func.jvp(lambda x: ops.scale(x, plain), (plain,), (plain,))
    with pytest.raises(NotImplementedError, match="forward AD"), forward_ad.dual_level():
        accumulated(forward_ad.make_dual(plain, plain))
    with pytest.raises(RuntimeError, match="'parts' requires grad"):
        accumulated(x)
    with pytest.raises(RuntimeError, match="torch.func cannot follow"):
        torch.func.grad(accumulated)(plain)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert accumulated(x) == 2


def freed():
    tensor = torch.ones(4)[2:]
    tensor.untyped_storage().resize_(0)
    return tensor


@pytest.mark.parametrize(
    ("weight", "message"),
    [
        (lambda: torch.ones(3), r"scale\(\): weight has shape \(3,\), expected \(d,\) where d = 2"),
        (lambda: torch.ones(2).double(), "weight has dtype float64"),
        (lambda: torch.ones(2).to_sparse(), "'weight' must be a strided tensor"),
        (lambda: torch.ones(2, device="meta"), "'weight' is on neither the CPU nor CUDA"),
        (lambda: torch.empty(2, dtype=torch.bits8), "'weight' has an unsupported dtype"),
        (freed, "has no storage"),
    ],
)
def test_a_bad_call_raises_our_message_and_leaks_nothing(ops, weight, message):
    x, weight = torch.ones(2), weight()
    with pytest.raises((RuntimeError, ValueError), match=message):
        ops.scale(x, weight, x)
    assert x._use_count() == weight._use_count() == 1


def test_too_large_a_result_is_an_error(ops):
    with pytest.raises(RuntimeError, match="no memory"):
        ops.repeat_first(torch.ones(1), 2**60)


def test_threads(ops):
    def work(size):
        x = torch.full((size,), float(size))
        return all(torch.equal(ops.scale(x, x, by=1), x * x) for _ in range(300))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(1, 5)))


def test_importing_the_package_afterwards_adds_gradients_and_changes_no_value(ops, request, capfd):
    def draws(noise):
        torch.manual_seed(5)
        return [noise(x).tolist(), noise(x, torch.Generator().manual_seed(6)).tolist()]

    x, earlier = torch.ones(3), ops.scale.default
    before = draws(ops.noise)
    assert "deployed" not in sys.modules
    deployed = request.getfixturevalue("deployed")
    assert draws(deployed.noise) == draws(ops.noise) == before
    assert before[0] != before[1]
    compiled = torch.compile(deployed.scale, fullgraph=True, backend="aot_eager")
    for scale in (earlier, deployed.scale, compiled):
        (gradient,) = torch.autograd.grad(
            scale(y := x.clone().requires_grad_(), x, by=3.0).sum(), y
        )
        assert gradient.tolist() == [3, 3, 3]
    assert text_of(ops.spell.number(x, 2, 1j)) == "2 int64 0 1"
    assert capfd.readouterr().err == ""
