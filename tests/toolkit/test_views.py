"""Views, against PyTorch's of the same name."""

import random

import numpy as np
import pytest
import torch

LISTED = ("view", "reshape", "permute", "expand")


def random_numbers(rng, how, x):
    def some(count):
        return [rng.randint(-4, 4) for _ in range(count)]

    if how in ("view", "reshape"):
        return rng.choice([[-1], [2, -1], [*x.shape[:-2], -1], [1, *x.shape], [3, 2, -1], [5]])
    if how == "permute":
        return rng.choice([rng.sample(range(x.dim()), x.dim()), some(x.dim())])
    if how == "expand":
        return [2] * rng.randrange(2) + [rng.choice([-1, 3, size]) for size in x.shape]
    return some({"narrow": 3, "select": 2, "transpose": 2, "squeeze": rng.randrange(2)}.get(how, 1))


@pytest.mark.parametrize("how", [*LISTED, "narrow", "select", "transpose", "squeeze", "unsqueeze"])
def test_a_view_has_pytorchs_elements_and_refusals(kit, how):
    rng, outcomes = random.Random(0), set()
    for _ in range(300):
        shape = rng.choices([0, 1, 2, 3, 4], [1, 4, 4, 4, 4], k=rng.randrange(5))
        x = torch.randn(shape).permute(rng.sample(range(len(shape)), len(shape)))
        numbers = random_numbers(rng, how, x)
        try:
            expected = getattr(x, how)(*([numbers] if how in LISTED else numbers))
        except (RuntimeError, IndexError):
            outcomes.add("refused")
            with pytest.raises((ValueError, IndexError)):
                kit.viewed(x, how, numbers)
            continue
        outcomes.add("taken")
        found = kit.viewed(x, how, numbers)
        assert torch.equal(found, expected), (x.shape, numbers)
        if x.numel() and expected.numel():
            assert found.stride() == expected.stride(), (x.shape, x.stride(), numbers)
            assert found.data_ptr() == expected.data_ptr() or how == "reshape"
    assert outcomes == {"refused", "taken"}


def test_only_reshape_copies_and_only_when_it_must(kit):
    x = np.arange(6.0).reshape(2, 3)
    assert np.shares_memory(kit.viewed(x, "reshape", [3, 2]), x)
    assert not np.shares_memory(kit.viewed(x.T, "reshape", [6]), x)
    with pytest.raises(ValueError, match=r"reshape\(\) would copy it"):
        kit.viewed(x.T, "view", [6])


@pytest.mark.parametrize(("start", "length"), [(1, 2), (-2, 2), (4, 0)])
def test_a_reversed_array_can_be_narrowed(kit, start, length):
    x = np.arange(4.0)[::-1]
    np.testing.assert_array_equal(kit.viewed(x, "narrow", [0, start, length]), x[start:][:length])


@pytest.mark.parametrize(
    "numbers", [[0, 2**63 - 1, 2**63 - 1], [0, -(2**63), 1], [0, 1, 2**63 - 1]]
)
def test_a_huge_range_does_not_wrap_into_the_tensor(kit, numbers):
    with pytest.raises(IndexError, match="do not fit dimension 0 of shape"):
        kit.viewed(np.ones(4), "narrow", numbers)


def test_the_same_bytes_as_another_dtype(kit):
    x = np.arange(6.0).reshape(2, 3)
    np.testing.assert_array_equal(kit.viewed(x, "bytes", []), x.view(np.uint8))
