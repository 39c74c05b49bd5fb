"""Views that rearrange or repeat dimensions, against PyTorch."""

import pytest
import torch

import opwright as ow


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x.permute(2, 0, 1),
        lambda x: x.permute([-1, 1, 0]),
        lambda x: x.transpose(0, -1),
        lambda x: x.transpose(1, 1),
        lambda x: x.expand(2, 5, 4),
        lambda x: x.expand(1, 3, 1, -1, 0, -1),
        lambda x: x.as_strided((3, 2), (1, 2)),
        lambda x: x.as_strided((2,), (3,), 4),
        lambda x: x.as_strided((0,), (1,), 100),
        lambda x: x.as_strided((), (), 7).transpose(0, -1).expand(1, 2),
        lambda x: x.as_strided((1,), (1,), 2).as_strided((6,), (1,)),
    ],
)
def test_a_view_matches_pytorch_and_shares_memory(view):
    base = torch.arange(8.0).reshape(2, 1, 4)
    ours, theirs = view(ow.from_dlpack(base)), view(base)
    base += 1
    assert (ours.shape, ours.stride()) == (theirs.shape, theirs.stride())
    assert ours.tolist() == theirs.tolist()


def test_a_view_keeps_its_memory_alive():
    view = ow.full((1000,), 3).as_strided((2,), (999,))
    others = [ow.zeros(1000, dtype=ow.int64) for _ in range(4)]
    assert view.tolist() == [3, 3]
    assert view.data_ptr() not in [other.data_ptr() for other in others]


@pytest.mark.parametrize(
    ("view", "error", "message"),
    [
        (lambda x: x.as_strided((7,), (1,)), ValueError, "outside its storage of 6 elements"),
        (lambda x: x.as_strided((1,), (1,), 6), ValueError, "outside its storage"),
        (lambda x: x.as_strided((1,), (1,), -1), ValueError, "outside its storage"),
        (lambda x: x.as_strided((1,), (1,), 2**62), ValueError, "outside its storage"),
        (lambda x: x.as_strided((5,), (2**60,)), ValueError, "too large"),
        (lambda x: x.as_strided((2,), (-1,), 3), ValueError, "negative stride"),
        (lambda x: x.permute(0), ValueError, "each dimension"),
        (lambda x: x.permute(1, -1), ValueError, "repeats dimension 1"),
        (lambda x: x.transpose(0, 2), IndexError, "expected -2 to 1"),
        (lambda x: x.expand(3), ValueError, "cannot be broadcast"),
        (lambda x: x.expand(4, 3), ValueError, "cannot be broadcast"),
        (lambda x: x.expand(-1, 2, 3), ValueError, "negative size"),
        (lambda x: x.expand(2**60, 2, 3), ValueError, "too large"),
    ],
)
def test_a_bad_view_gets_a_clear_error(view, error, message):
    with pytest.raises(error, match=message):
        view(ow.zeros(2, 3))
