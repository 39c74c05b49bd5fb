"""`gufunc: true`, against NumPy's own gufuncs."""

import inspect
import random

import jax
import numpy as np
import pytest
import torch
from numpy.exceptions import AxisError
from numpy.testing import assert_allclose
from torch.fx.experimental.proxy_tensor import make_fx

import opwright as ow
from tests.pytorch.support import compiled

RANDOM = np.random.default_rng(0)


def normal(*shape, dtype="f8"):
    return RANDOM.normal(size=shape).astype(dtype)


def same(actual, expected):
    assert_allclose(np.asarray(actual), expected, rtol=1e-4, atol=1e-5, strict=True)


def random_call(rng, own_ranks):
    """Operands and options, about half of which do not fit."""

    def axes(rank):
        return rng.choice([tuple(rng.randint(-3, 2) for _ in range(n)) for n in [rank] * 9 + [1]])

    shapes = [rng.choices([3] * 8 + [1, 1, 0], k=rank + rng.randint(-1, 2)) for rank in own_ranks]
    listed = [axes(rank) for rank in own_ranks]
    listed = [each[0] if len(each) == 1 and rng.random() < 0.5 else each for each in listed]
    options = [{}, {"axis": rng.randint(-3, 2)}, {"axes": listed}, {"axes": listed[:2]}]
    return [normal(*shape) for shape in shapes[:2]], rng.choice(options)


@pytest.mark.parametrize(("name", "own_ranks"), [("vecdot", (1, 1, 0)), ("matvec", (2, 1, 1))])
def test_random_calls_give_what_numpys_gufunc_does(contract_lab, name, own_ranks):
    rng, fitting = random.Random(0), 0
    for _ in range(1500):
        operands, options = random_call(rng, own_ranks)
        try:
            expected = getattr(np, name)(*operands, **options)
        except (TypeError, ValueError) as error:
            with pytest.raises(TypeError if isinstance(error, TypeError) else ValueError):
                getattr(contract_lab, name)(*operands, **options)
        else:
            same(getattr(contract_lab, name)(*operands, **options), np.asarray(expected))
            fitting += 1
    assert fitting > 100


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"axis": 2}, AxisError, "a: axis 2 is out of bounds"),
        ({"axis": None}, TypeError, "must be an integer"),
        ({"axis": 0, "axes": [0, 0]}, TypeError, "both"),
        ({"axes": (0, 0)}, TypeError, "should be a list"),
        ({"axes": [[0], [0]]}, TypeError, "needs a tuple"),
        ({"axes": [0]}, ValueError, "an entry for each of a, b, result"),
        ({"axes": [(0, 1), 0]}, AxisError, "a has 1 core dimensions"),
        ({"axes": [0, 0, 0]}, AxisError, "result has 0 core dimensions"),
        ({"axis": 0}, ValueError, r"broadcast together: '...' is \(3,\) in a and \(4,\) in b"),
        ({}, ValueError, "b has shape"),
        ({"axle": 0}, TypeError, "unexpected keyword argument 'axle'"),
    ],
)
def test_a_fault_has_numpys_exception_and_names_its_cause(contract_lab, options, error, words):
    a, b = normal(2, 3), normal(2, 4)
    with pytest.raises(error) as numpys:
        np.vecdot(a, b, **options)
    with pytest.raises(error, match=words) as ours:
        contract_lab.vecdot(a, b, **options)
    assert ours.type is numpys.type


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy, ow.from_numpy])
def test_nothing_is_copied_that_the_contract_can_take(contract_lab, kind):
    a, b = normal(5, 3, 2)[1:], normal(4, 1)
    found = contract_lab.addresses(kind(a), kind(b), axes=[0, 0, 0])
    assert type(found).__name__ == type(kind(a)).__name__
    assert np.from_dlpack(found)[:, 2, 1].tolist() == [a.ctypes.data, b.ctypes.data]
    found = contract_lab.addresses(kind(a[..., :1]), kind(b[:3]))
    assert np.from_dlpack(found)[3, 2].tolist() == [a.ctypes.data, b.ctypes.data]
    assert contract_lab.addresses(kind(a), None).shape == (4, 3, 2)


@pytest.mark.parametrize("kind", [np.asarray, torch.from_numpy])
@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_axis_moves_the_arguments_and_the_result(contract_lab, kind, axis):
    a, b = normal(2, 3, 4), normal(2, 3, 4)
    found = contract_lab.vecdot(kind(a), kind(b), by=2.0, axis=axis)
    same(found, 2 * np.vecdot(a, b, axis=axis))
    found = np.asarray(contract_lab.addresses(kind(a), kind(b), axis=axis))
    assert found.shape == np.take(a, [0, 1], axis).shape
    assert np.moveaxis(found, axis, -1)[0, 0].tolist() == [a.ctypes.data, b.ctypes.data]


@pytest.mark.parametrize("kind", [np.asarray, np.ndarray.tolist, torch.from_numpy])
def test_axes_are_moved_for_the_overload_that_takes_the_call(contract_lab, kind):
    def both(x):
        return contract_lab.peek(x, 2, axes=[1]), contract_lab.peek(x, 0.5, axes=[1])

    x = normal(4, 4)
    for found in (compiled(both) if kind is torch.from_numpy else both)(kind(x)):
        same(found, x[:, 2])


def test_a_packages_own_tensors_are_broadcast(contract_lab):
    a, b = normal(3, 4, 1)[1:], normal(2, 5)
    found = contract_lab.vecdot(contract_lab.from_dlpack(a), contract_lab.from_dlpack(b), axis=0)
    assert isinstance(found, contract_lab.Tensor)
    same(np.from_dlpack(found), np.vecdot(a, b, axis=0))


@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    [
        ([1, 2], [[0.5, 3], [1, 1]], "f8"),
        ((True, False), (0, 1), "f8"),
        (np.float32([1, 2]), [0.1, 2], "f4"),
        ([np.float32(1), np.float32(2)], [np.float32([3, 4])], "f4"),
        ([], [[]], "f8"),
    ],
)
def test_lists_are_tensors_of_the_other_operands_dtype(contract_lab, a, b, dtype):
    same(contract_lab.vecdot(a, b=b), np.asarray(np.vecdot(np.array(a, dtype), np.array(b, dtype))))


def test_what_would_lose_a_value_is_refused(contract_lab):
    x, window = normal(4, 2, dtype="f4"), contract_lab.moving.window
    for shift in (0.5, np.float32(1), [1j], "1", [None]):
        with pytest.raises(TypeError, match="shift"):
            window(x, [1], shift)
    for shift in (128, np.int64(-200)):
        with pytest.raises(OverflowError):
            window(x, [1], shift)
    with pytest.raises(ValueError, match="inhomogeneous"):
        window([[1], [2, 3]], [1])
    with pytest.raises(TypeError, match="masked"):
        contract_lab.vecdot(normal(2, 3), np.ma.masked_less(normal(3), 0))
    with pytest.raises(TypeError, match="float32"):
        contract_lab.vecdot(normal(2, 3), normal(3, dtype="f4"))


def test_shared_and_optional_tensors_and_axes_before_the_batch(contract_lab):
    x, window = normal(3, 6, dtype="f4"), contract_lab.moving.window
    expected = x[:, :-1] - 2 * x[:, 1:]
    for shift in (3, np.int64(3), [3], np.int8([3, 3, 3])):
        found = window(x, [1, -2], shift, axes=[1, 0, (), 1, ()])
        same(found.sums, expected + 3)
        same(found.count, np.int32([5, 5, 5]))
    sums, count = window(x.T, [1, -2], np.int8([[0], [1]]), counts=False)
    same(sums, np.stack([expected.T, expected.T + 1], 1))
    assert count is None
    same(window(x, [1, -2], axis=-1).sums, expected)


def test_a_written_argument_is_moved_but_never_broadcast(contract_lab):
    total = np.zeros((2, 3), "f4")
    assert contract_lab.add_to_(total, [np.float32([1, 2]), [[10], [20]]], axis=0) is total
    same(total, np.float32([[11] * 3, [22] * 3]))
    with pytest.raises(ValueError, match="total is written"):
        contract_lab.add_to_(total[0], [total])
    with pytest.raises(TypeError, match="'total' must be"):
        contract_lab.add_to_([0.0], [[1.0]])
    same(total, np.float32([[11] * 3, [22] * 3]))


@pytest.mark.parametrize("axes", [[(1, 2), 0, 1], [(1, 2), 0, 0]])
def test_out_is_filled(contract_lab, axes):
    matrix, vector = normal(5, 2, 3), normal(3)
    expected = np.matvec(matrix, vector, axes=axes)
    out = np.empty(expected.shape)
    assert contract_lab.matvec(matrix, vector, axes=axes, out=out) is out
    same(out, expected)
    with pytest.raises(TypeError, match="dtype"):
        contract_lab.matvec(matrix, vector, axes=axes, out=out.astype("f4"))


def test_nothing_is_lost_in_an_out_that_overlaps_or_a_list_of_masked_arrays(contract_lab):
    repeated = np.lib.stride_tricks.as_strided(np.zeros(2), (2, 2), (0, 8))
    with pytest.raises(ValueError, match="out has elements that share memory"):
        contract_lab.matvec(normal(2, 2, 2), normal(2), axes=[(1, 2), 0, 0], out=repeated)
    with pytest.raises(TypeError, match="must be"):
        contract_lab.vecdot([np.ma.masked_equal([1.0, 2.0], 2)], np.ones(2))


def test_the_signature_shows_the_keywords(contract_lab):
    assert [*inspect.signature(contract_lab.vecdot).parameters][-2:] == ["axis", "axes"]


def test_an_axis_is_never_dropped_for_what_has_no_views(contract_lab):
    with pytest.raises(TypeError, match="a is Proxy"):
        torch.fx.symbolic_trace(lambda a, b: contract_lab.vecdot(a, b, axis=0))


def test_an_export_never_takes_a_view_for_a_constant(contract_lab, tmp_path):
    examples = [contract_lab.from_dlpack(each) for each in (normal(2, 3), normal(3))]
    with pytest.raises(RuntimeError, match="export"):
        ow.onnx.export(contract_lab.vecdot, examples, tmp_path / "model.onnx")


A, B = normal(3, 4, 1, dtype="f4"), normal(3, 2, dtype="f4")


def calls(vecdot, matvec):
    return [
        lambda a, b: vecdot(a, b, axis=0),
        lambda a, b: vecdot(a[..., 0], b[:, :1] * a[0, :, 0]) + vecdot(a[:, 0], b[:1, :1]),
        lambda a, b: matvec(a, b, axes=[(1, 0), 0, 1]),
    ]


def references(xp):
    return [
        lambda a, b: (a * b[:, None]).sum(0),
        lambda a, b: (a[..., 0] * b[:, :1] * a[0, :, 0]).sum(1) + a[:, 0, 0] * b[0, 0],
        lambda a, b: xp.einsum("nm,nk->km", a[..., 0], b),
    ]


@pytest.mark.parametrize("case", range(3))
def test_jaxs_transformations_see_the_same_function(contract_lab, case):
    def uses(f):
        gradient = jax.grad(lambda a, b: jax.numpy.sin(f(a, b)).sum(), (0, 1))
        mapped = jax.vmap(gradient, (None, 0))
        return f(*map(jax.numpy.asarray, (A, B))), jax.jit(mapped)(A, np.stack([B, -B]))

    ours = calls(contract_lab.vecdot, contract_lab.matvec)[case]
    jax.tree.map(same, uses(ours), uses(references(jax.numpy)[case]))


@pytest.mark.parametrize("case", range(3))
def test_pytorchs_transformations_see_the_same_function(contract_lab, case):
    def uses(f):
        a, b = (torch.from_numpy(each).requires_grad_() for each in (A, B))
        gradient = torch.func.grad(lambda a, b: f(a, b).sin().sum(), (0, 1))
        mapped = torch.vmap(gradient, (None, 0))(a, torch.stack([b, -b]))
        return torch.autograd.grad(f(a, b).sin().sum(), (a, b)), mapped

    ours = calls(contract_lab.vecdot, contract_lab.matvec)[case]
    torch.testing.assert_close(uses(ours), uses(references(torch)[case]))


@pytest.mark.parametrize("case", range(3))
def test_pytorchs_tracers_record_the_views(contract_lab, case):
    ours, theirs = calls(contract_lab.vecdot, contract_lab.matvec)[case], references(torch)[case]
    a, b = (torch.from_numpy(each).requires_grad_() for each in (A, B))

    class Model(torch.nn.Module):
        def forward(self, a, b):
            return ours(a, b)

    for traced in (
        compiled(ours, dynamic=True),
        make_fx(ours)(a, b),
        torch.export.export(Model(), (a, b)).module(),
    ):
        found, expected = traced(a, b), theirs(a, b)
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(
            *(torch.autograd.grad(y.sum(), (a, b)) for y in (found, expected))
        )


def test_compiled_code_passes_numbers_and_gets_named_results(contract_lab):
    def step(x, shift):
        found = contract_lab.moving.window(x, [1, -0.5], shift, axis=-1)
        return found.sums, found.count, contract_lab.vecdot(x, [0.1] * 4)

    x = torch.from_numpy(A[..., 0])
    function = compiled(step)
    for shift in (1, 2, 3):
        torch.testing.assert_close(function(x, shift), step(x, shift))


def test_numbers_join_each_frameworks_arrays(contract_lab):
    x = torch.ones(2, 3, requires_grad=True)
    contract_lab.vecdot([1, 2, 3], x).sum().backward()
    assert x.grad.tolist() == [[1, 2, 3]] * 2
    with pytest.raises(TypeError, match="must be"):
        contract_lab.vecdot([*x[0]], x)
    with pytest.raises(OverflowError):
        contract_lab.moving.window(x, [1], 128)
    gradient = jax.jit(jax.grad(lambda x: contract_lab.vecdot([1, 2, 3], x).sum()))
    assert gradient(np.ones((2, 3), "f4")).tolist() == [[1, 2, 3]] * 2
