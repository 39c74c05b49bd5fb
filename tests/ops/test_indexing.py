"""Reading and writing through subscripts, against PyTorch."""

import random

import numpy as np
import pytest
import torch

import opwright as ow
from tests.ops.reference import DTYPES, assert_same, assert_same_strides, counting, pair

s_ = np.s_
MASK = np.array([[True, False, True], [False, False, True]])

VIEWS = [
    s_[1], s_[-1, 2], s_[1, 2, 3], s_[:], s_[()], s_[...], s_[..., 1], s_[0, ..., -1], s_[None],
    s_[:, None], s_[..., None], s_[None, 1, None], s_[:, 1:], s_[:, -2:, ::3], s_[:, 5:2],
    s_[-99:99], s_[:, :: 2**62], s_[: 2**70], s_[np.int64(1)], s_[:, np.int32(1) :],
    s_[np.array(1)],
]  # fmt: skip
COPIES = [
    s_[[1, 0, 1]], s_[[-1]], s_[[]], s_[:, [2, 0]], s_[[0, 1], [1, 2]], s_[[0, 1], :, [1, 2]],
    s_[0, :, [1, 2]], s_[[0], :, 1], s_[:, 0, None, [1, 2]], s_[:, [0], ..., [1, 2]],
    s_[:, [0], None, [1, 2]], s_[np.array([[0], [1]]), np.array([0, 2])], s_[[True, False]],
    s_[np.array([1, 0], np.int32)], s_[MASK], s_[MASK, 1:], s_[MASK, [0, 1, 3]], s_[~MASK & MASK],
    s_[..., counting(3, 4) % 3 == 0], s_[counting(2, 3, 4) > 9], s_[True], s_[False],
    s_[True, :, [0, 1]], s_[False, [0]], s_[np.array(True)], s_[[5], []],
]  # fmt: skip


def converted(subscript, convert):
    if isinstance(subscript, tuple):
        return tuple(converted(item, convert) for item in subscript)
    return convert(subscript) if isinstance(subscript, np.ndarray) else subscript


def for_torch(subscript):
    return converted(subscript, torch.tensor)


def random_subscript(rng, shape):
    items, dim = [], 0
    while dim < len(shape) and rng.random() < 0.9:
        size = shape[dim]
        bounds = [None, *range(-size - 1, size + 2)]
        item = rng.choice(
            [
                None,
                rng.randrange(-size, size),
                slice(rng.choice(bounds), rng.choice(bounds), rng.choice([None, 1, 2])),
                slice(None),
                np.array([rng.randrange(-size, size) for _ in range(rng.choice([1, 2]))]),
                np.array([[rng.randrange(size)]]),
                np.arange(size) == rng.randrange(size),
            ]
        )
        items.append(item)
        dim += item is not None
    return tuple(items)


@pytest.mark.parametrize("subscript", VIEWS, ids=str)
def test_basic_subscripts_give_views(subscript, device):
    ours, theirs = pair(counting(2, 3, 4), device)
    view, expected = ours[subscript], theirs[for_torch(subscript)]
    assert_same(view, expected, device)
    assert_same_strides(view, expected)
    view.fill_(-1), expected.fill_(-1)
    assert_same(ours, theirs, device)


@pytest.mark.parametrize("subscript", COPIES, ids=str)
def test_index_tensors_and_masks_give_copies(subscript, device):
    ours, theirs = pair(counting(2, 3, 4), device)
    for place in ("cpu", device):
        result = ours[converted(subscript, lambda array, to=place: ow.tensor(array, device=to))]
        assert_same(result, theirs[for_torch(subscript)], device)
        result.fill_(-1)
    assert_same(ours, theirs, device)


@pytest.mark.parametrize("subscript", VIEWS + COPIES, ids=str)
def test_assigning_a_number(subscript, device):
    ours, theirs = pair(counting(2, 3, 4), device)
    ours[subscript] = -7
    theirs[for_torch(subscript)] = -7
    assert_same(ours, theirs, device)


def test_random_subscripts_read_and_write_as_pytorch(device):
    rng = random.Random(4)
    for _ in range(300):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(0, 4))]
        order = rng.sample(range(len(shape)), len(shape))
        ours, theirs = (x.permute(order) for x in pair(counting(*shape), device))
        subscript = random_subscript(rng, theirs.shape)
        expected = theirs[for_torch(subscript)]
        assert_same(ours[subscript], expected, device)
        # Made from what was read, so that repeated indices are given equal values.
        ours[subscript] = ow.tensor(-expected - 1)
        theirs[for_torch(subscript)] = -expected - 1
        assert_same(ours, theirs, device)


@pytest.mark.parametrize("dtype", DTYPES)
def test_elements_of_every_width_are_moved(dtype, device):
    ours, theirs = pair(counting(3, 5), device, dtype)
    for x in (ours, theirs):
        x[[2, 0]] = x[[0, 1]]
        x[:, [1, 4]] = x[:, [0, 0]]
    assert_same(ours, theirs, device)


def test_long_masks_and_indices(device):
    values = np.random.default_rng(0).integers(-5003, 5003, 5003)
    ours, theirs = pair(values, device)
    assert_same(ours[values > 0], theirs[theirs > 0], device)
    assert_same(ours[ours], theirs[theirs], device)


@pytest.mark.parametrize("subscript", [s_[:2], s_[[0, 2]]], ids=str)
def test_assigned_values_are_broadcast_and_cast(subscript, device):
    ours, theirs = pair(counting(3, 2), device)
    ours[subscript] = ow.tensor([[[7, 8]]])
    theirs[subscript] = torch.tensor([[[7.0, 8.0]]])
    assert_same(ours, theirs, device)
    with pytest.raises(ValueError, match=r"\(3,\).*\(2, 2\)"):
        ours[subscript] = [1, 2, 3]


def test_one_value_fills_a_target_that_repeats_elements(device):
    x = ow.zeros(2, 1, device=device)
    x.expand(2, 3)[0] = 4
    x.expand(2, 3)[1].fill_(ow.tensor(5))
    assert x.cpu().tolist() == [[4], [5]]
    with pytest.raises(ValueError, match="no dimensions"):
        x.fill_(ow.ones(1))


def test_a_value_or_index_may_overlap_the_target(device):
    x = ow.tensor([1, 2, 3, 0], device=device)
    x[[1, 2, 3]] = x[:3]
    assert x.cpu().tolist() == [1, 1, 2, 3]
    x[x[1:]] = [9, 8, 7]
    assert x.cpu().tolist() == [1, 9, 8, 7]


def test_negative_strides_are_indexed_as_numpy_does():
    values = counting(4, 3)[::-1, ::-1]
    assert ow.from_numpy(values)[[3, 0], 1:].tolist() == values[[3, 0], 1:].tolist()


@pytest.mark.parametrize(
    ("subscript", "message"),
    [
        (s_[2], "index 2 .* dimension 0 .* size 2"),
        (s_[0, -4], "index -4 .* dimension 1 .* size 3"),
        (s_[0, None, [0, 3]], "index 3 .* dimension 1 .* size 3"),
        (s_[[-3]], "index -3"),
        (s_[[-(2**63)]], "index -9223372036854775808"),
        (s_[0, 0, 0], "too many"),
        (s_[MASK, 0], "too many"),
        (s_[..., 0, ...], "only one"),
        (s_[MASK.T], r"mask .*\(3, 2\).*\(2, 3\)"),
        (s_[[0, 1], [0, 1, 2]], r"\(2,\).*\(3,\)"),
        (s_[np.array([0.0])], "float64"),
        (s_[np.array([2**64 - 1], np.uint64)], "18446744073709551615 is out of range"),
        ((None,) * 63, "64"),
    ],
    ids=str,
)
def test_bad_subscripts_raise_and_write_nothing(subscript, message, device):
    ours, theirs = pair(counting(2, 3), device)
    with pytest.raises(IndexError, match=message):
        ours[subscript]
    with pytest.raises(IndexError, match=message):
        ours[subscript] = -1
    assert_same(ours, theirs, device)


@pytest.mark.parametrize("step", [0, -1])
def test_a_step_must_be_positive(step):
    with pytest.raises(ValueError, match="step"):
        ow.zeros(3)[::step]


@pytest.mark.parametrize("subscript", [s_[0], s_[[0]]], ids=str)
def test_read_only_memory_is_not_written(subscript):
    values = counting(3)
    values.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        ow.from_numpy(values)[:][subscript] = 5
    assert values[0] == 0


def test_meta_tensors_give_shapes_unless_a_mask_decides_them():
    x = ow.empty(2, 3, 4, device="meta")
    assert x[:, [0, 2], 1:].shape == (2, 2, 3)
    assert x[MASK].shape == (3, 4)
    with pytest.raises(RuntimeError, match="meta"):
        x[ow.empty(2, dtype=bool, device="meta")]


@pytest.mark.parametrize("index", [np.array([1, 0], np.uint64), np.array(1, np.uint64), [[], []]])
def test_unsigned_and_nested_empty_indices_select_as_in_numpy(index, device):
    array = np.arange(6).reshape(2, 3)
    result = ow.tensor(array, device=device)[index]
    assert (result.shape, result.tolist()) == (array[index].shape, array[index].tolist())
