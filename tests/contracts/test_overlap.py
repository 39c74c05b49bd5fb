"""A call goes as if every input were read before anything is written."""

import itertools
import random

import numpy as np
import pytest
import torch
from numpy.lib.stride_tricks import as_strided

from tests.contracts.routes import compiled, everywhere, fake


@pytest.fixture
def lab(contract_lab):
    return contract_lab


def random_view(rng, block):
    """A view of `block`, and the position of each byte of each of its elements."""
    elements = block.view(rng.choice([np.uint8, np.int16, np.float64]))
    shape = [rng.randint(1, 4) for _ in range(rng.randrange(4))]
    strides = [rng.choice([-1, 1, 1]) * rng.randint(0, 24) * elements.itemsize for _ in shape]
    view = as_strided(elements[elements.size // 2 + rng.randrange(8) :], shape, strides)
    starts = (view.ctypes.data + np.dot(index, strides) for index in np.ndindex(*shape))
    return view, [start + byte for start in starts for byte in range(view.itemsize)]


def test_sharing_is_found_exactly(lab):
    rng, block = random.Random(0), np.zeros(4096, np.uint8)
    outcomes = set()
    for _ in range(3000):
        (x, read), (a, first), (b, second) = (random_view(rng, block) for _ in range(3))
        written = first + second
        if len(set(written)) < len(written):
            with pytest.raises(ValueError, match="several elements in one place|both are written"):
                lab.address_of_input(x, a, b)
            outcomes.add("refused")
        else:
            is_copied = lab.address_of_input(x, a, b) != x.ctypes.data
            assert is_copied == bool(set(read) & set(written))
            outcomes.add(is_copied)
    assert outcomes == {"refused", True, False}


def test_large_slices_that_interleave_share_nothing(lab):
    qkv = np.empty((64, 512, 3, 8, 16), np.uint8)
    flat = qkv.reshape(-1)
    slices = [qkv[:, :, part].transpose(0, 2, 1, 3) for part in range(3)]
    for views in (slices, [flat[::4], flat[1::6], flat[2::12]]):
        for x, a, b in itertools.permutations(views):
            assert lab.address_of_input(x, a, b) == x.ctypes.data


def test_in_place_spares_the_copy_only_for_the_very_same_elements(lab):
    x = np.zeros((4, 4), np.uint8)
    assert lab.address_in_place(x, x[:]) == x.ctypes.data
    assert lab.address_in_place(x, x.T) != x.ctypes.data
    assert lab.address_of_input(x, x) != x.ctypes.data


def test_an_argument_that_repeats_its_elements_cannot_be_written(lab):
    message = "gain_(): x has strides (0,), which put several elements in one place"
    assert everywhere(lab.gain_, x=torch.ones(1).expand(3), by=2.0) == (ValueError, message)


def test_written_arguments_that_share_are_refused_while_tracing_too(lab):
    x = torch.ones(6)
    call = {"targets": [x[:2], x[4:], x[1:3]], "sources": [x, x, x]}
    message = "add_all_(): targets[2] overlaps targets[0] in memory, and both are written"
    assert fake(lab.add_all_, call) == (ValueError, message)
    with pytest.raises(ValueError, match=r"targets\[2\] overlaps targets\[0\]"):
        lab.add_all_(**call)


def test_an_input_is_read_before_it_is_overwritten(lab):
    def flip(x):
        lab.flip_into(x.clone(), x)

    calls = [lambda x: lab.flip_into(x, x), lab.flip_, lambda x: lab.flip(x, out=x)]
    for call in (*calls, compiled(flip, backend="inductor")):
        x = torch.arange(6.0)
        call(x)
        assert x.tolist() == [5, 4, 3, 2, 1, 0]


def test_elementwise_takes_any_views_of_one_buffer(lab):
    for pick in (lambda b: (b[:, :2], b[:, 2:]), lambda b: (b[1:], b[:-1]), lambda b: (b, b[0])):
        ours, theirs = (np.arange(16, dtype=np.float32).reshape(4, 4) for _ in range(2))
        y, x = pick(theirs)
        y += 2 * x
        lab.axpy_(*pick(ours))
        np.testing.assert_array_equal(ours, theirs)


def test_the_elements_of_lists_are_kept_apart(lab):
    table = np.arange(300, dtype=np.float32).reshape(100, 3)
    order = np.random.default_rng(0).permutation(100)
    expected = table + table[order]
    lab.add_all_(list(table), [table[row] for row in order])
    np.testing.assert_array_equal(table, expected)
