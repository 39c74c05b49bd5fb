"""Sparse COO tensors, against PyTorch."""

import pickle

import numpy as np
import pytest
import torch

import opwright as ow
from tests.ops.reference import DTYPES, assert_same, counting, pair

pytestmark = pytest.mark.filterwarnings("ignore:Sparse invariant checks")


def assert_same_sparse(ours, theirs, device):
    assert (ours.layout, tuple(ours.shape)) == (ow.sparse_coo, theirs.shape)
    assert (ours.sparse_dim(), ours.dense_dim()) == (theirs.sparse_dim(), theirs.dense_dim())
    assert ours._nnz() == theirs._nnz()
    assert_same(ours._indices(), theirs._indices(), device)
    assert_same(ours._values(), theirs._values(), device)
    assert_same(ours.to_dense(), theirs.to_dense(), device)


@pytest.mark.parametrize(
    "arguments",
    [
        ([[0, 1, 0], [2, 0, 2]], [1.0, 2.0, 3.0]),
        ([[0, 1], [2, 0]], [1, 2], (4, 5)),
        ([[2, 0, 2]], [[1, 2], [3, 4], [5, 6]]),
        (np.array([[1, 0]], np.int32), np.array([1.5, 2.5]), [3]),
        ([[0]], 3.0),
        ([[], []], []),
        (np.zeros((0, 2), int), [1.0, 2.0], ()),
        ((2, 3),),
        ((),),
    ],
    ids=str,
)
def test_the_three_forms(arguments, device):
    ours = ow.sparse_coo_tensor(*arguments, device=device)
    assert_same_sparse(ours, torch.sparse_coo_tensor(*arguments), device)


def test_indices_follow_the_values(device):
    values = ow.tensor([1.0, 2.0], device=device)
    x = ow.sparse_coo_tensor(ow.tensor([[1, 0]], dtype=ow.int16), values)
    assert (x._indices().dtype, x._indices().device) == (ow.int64, values.device)
    assert x._values().data_ptr() == values.data_ptr()


@pytest.mark.parametrize("dtype", DTYPES)
def test_duplicates_add_in_order(dtype, device):
    rng = np.random.default_rng(1)
    indices = rng.integers(0, 5, (2, 700))
    ours, theirs = pair(rng.integers(0, 100, (700, 2)), device, dtype)
    expected = torch.zeros(5, 5, 2, dtype=theirs.dtype)
    for (row, column), value in zip(indices.T, theirs, strict=True):
        expected[row, column] += value
    assert_same(ow.sparse_coo_tensor(indices, ours).to_dense(), expected, device)


@pytest.mark.parametrize("block", [(), (3,), (2, 2)], ids=str)
def test_to_dense_follows_the_strides_of_indices_and_values(block, device):
    rng = np.random.default_rng(4)
    indices = (x.transpose(0, 1) for x in pair(rng.integers(0, 9, (1300, 3)), device))
    values = (x.transpose(0, -1)[::2] for x in pair(rng.integers(0, 99, (*block, 2600)), device))
    ours, theirs = zip(indices, values, strict=True)
    expected = torch.sparse_coo_tensor(*theirs).to_dense()
    assert_same(ow.sparse_coo_tensor(*ours).to_dense(), expected, device)


@pytest.mark.parametrize("sparse_dim", [(), (1,), (2,), (3,)])
def test_to_sparse_keeps_what_is_not_zero(sparse_dim, device):
    values = counting(7, 9, 11) * (np.random.default_rng(2).random((7, 9, 11)) < 0.05)
    values[0, 0, :2] = -0.0, np.nan
    ours, theirs = (x.permute(2, 0, 1) for x in pair(values, device))
    assert_same_sparse(ours.to_sparse(*sparse_dim), theirs.to_sparse(*sparse_dim), device)


@pytest.mark.parametrize("values", [3.0, 0.0, [], [[0, 0]], [0, 1j], [True, False]], ids=str)
def test_to_sparse_of_small_tensors(values, device):
    ours, theirs = pair(values, device)
    assert_same_sparse(ours.to_sparse(), theirs.to_sparse(), device)


def test_a_tensor_already_in_the_layout_is_returned():
    dense = ow.ones(2)
    sparse = dense.to_sparse()
    assert dense.to_dense() is dense
    assert sparse.to_sparse() is sparse


def test_to_dense_casts_the_sums(device):
    x = ow.sparse_coo_tensor([[0, 0]], [0.5, 0.5], device=device)
    assert_same(x.to_dense(ow.int8), torch.ones(1, dtype=torch.int8), device)


def test_to_changes_dtype_and_device_but_not_layout(device):
    arguments = [[0, 2]], [1.5, 2.5], (4,)
    ours, theirs = ow.sparse_coo_tensor(*arguments), torch.sparse_coo_tensor(*arguments)
    moved = ours.to(device, ow.float64)
    assert_same_sparse(moved, theirs.double(), device)
    assert_same_sparse(pickle.loads(pickle.dumps(moved.clone())), theirs.double(), device)
    with pytest.raises((RuntimeError, ValueError), match=r"sparse_coo.*strided"):
        moved.to(layout=ow.strided)


def test_factories_keep_the_layout(device):
    ours, theirs = (x.to_sparse(1) for x in pair(counting(2, 3), device))
    assert_same_sparse(ow.zeros_like(ours), torch.zeros_like(theirs), device)
    assert_same_sparse(ours.new_zeros(4), theirs.new_zeros(4), device)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([[0, 3]], [1, 2], (3,)), ValueError, "index 3 .* dimension 0 .* size 3"),
        (([[0], [-1]], [1]), ValueError, "index -1 .* dimension 1"),
        (([[2**63 - 1]], [1]), ValueError, "index 9223372036854775807"),
        (([0, 1], [1, 2]), ValueError, r"\(2,\)"),
        (([[0, 1]], [1, 2, 3]), ValueError, r"\(3,\), expected \(2,\)"),
        (([[0]], [[1, 2]], (1, 3)), ValueError, r"\(1, 3\)"),
        (([[0], [0]], [1], (3,)), ValueError, r"\(3,\)"),
        (((2, -1),), ValueError, "-1"),
    ],
    ids=str,
)
def test_inconsistent_parts_are_refused(arguments, error, message, device):
    with pytest.raises(error, match=message):
        ow.sparse_coo_tensor(*arguments, device=device)


@pytest.mark.parametrize("index", [2, -1, 2**62])
def test_indices_changed_after_construction_are_checked_again(index, device):
    x = ow.sparse_coo_tensor([[0] * 600] * 2, [1.0] * 600, (3, 2), device=device)
    x._indices()[1, -1:].fill_(index)
    with pytest.raises(ValueError, match=f"index {index} .* dimension 1"):
        x.to_dense()


@pytest.mark.parametrize(
    "use", [lambda x: x[0], lambda x: x.view(-1), lambda x: x.reshape(-1), lambda x: x.view(int)]
)
def test_operators_on_strides_refuse_a_sparse_tensor(use):
    with pytest.raises((TypeError, NotImplementedError), match=r"(?i)sparse"):
        use(ow.ones(2).to_sparse())


def test_indices_given_as_python_floats_are_exact():
    x = ow.sparse_coo_tensor([[2.0**24 + 1, 2**53 + 1]], [1.0, 2.0])
    assert x._indices().tolist() == [[2**24 + 1, 2**53 + 1]]
