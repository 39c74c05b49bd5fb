"""`torch.vmap`, against a loop over the examples."""

import re

import pytest
import torch
from torch import vmap
from torch.testing import assert_close

from tests.pytorch.support import Calls, compiled, doubles


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_batchable_operator_is_called_once_for_any_axis(traced, axis):
    x, weight = doubles(3, 3, 3), doubles(3, seed=1)
    with Calls() as calls:
        result = vmap(traced.weigh, (axis, None))(x, weight)
    assert_close(result, x.movedim(axis, 0) * weight)
    assert calls.names == ["weigh"]


def test_a_batch_of_weights_takes_a_call_each(traced):
    x, weights = doubles(2, 3), doubles(3, 4, seed=1)
    with Calls() as calls:
        result = vmap(traced.weigh, (None, 1))(x, weights)
    assert_close(result, x * weights.T[:, None])
    assert calls.names == ["weigh"] * 4


def test_an_elementwise_operator_broadcasts_each_example(traced):
    a, b = doubles(4), doubles(4, 4, seed=1)
    assert_close(vmap(traced.add, (0, None))(a, b), a[:, None, None] + b)
    assert_close(vmap(vmap(traced.add, (0, None)), (None, 1))(a, b), a[:, None] + b.T[:, None])


def test_several_results_and_lists_are_stacked(traced):
    x = doubles(2, 3)
    assert_close(tuple(vmap(traced.with_total)(x)), (x, x.sum(1)))
    assert_close(vmap(lambda x: traced.multiples(x, 2, 1.0))(x), [x, 2 * x])
    assert_close(vmap(lambda row: traced.both(row, offset=x[0]).minus)(x), x - x[0])


@pytest.mark.parametrize("prepare", [lambda f: f, compiled], ids=["eager", "compiled"])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_written_argument_is_written(traced, axis, prepare):
    def step(x, y):
        traced.gain_(x, 3.0)
        return traced.multiply_(y, x.contiguous())

    x, y = doubles(3, 3), doubles(3, 3, seed=1)
    totals, expected = y.sum(1 - axis), (3 * x, 3 * x * y)
    assert_close(prepare(vmap(step, axis))(x, y), totals)
    assert_close((x, y), expected)


def test_every_example_cannot_write_to_one_tensor(traced):
    with pytest.raises(RuntimeError, match="every example would write to the same 'x'"):
        vmap(traced.multiply_, (None, 0))(doubles(3), doubles(2, 3))


def test_an_example_is_held_to_the_contract(traced):
    with pytest.raises(ValueError, match=r"x has shape \(\), expected"):
        vmap(traced.weigh, (0, None))(doubles(3), doubles(3))
    with pytest.raises(ValueError, match="weight has shape"):
        vmap(traced.weigh, (0, None))(doubles(2, 3), doubles(2))


LAYOUTS = {
    "strided": lambda: doubles(3, 2, 8)[..., ::2],
    "transposed": lambda: doubles(3, 4, 2).mT,
    "padded": lambda: doubles(3, 2, 5)[..., :4],
    "expanded": lambda: doubles(3, 1, 4).expand(3, 2, 4),
}


@pytest.mark.parametrize("prepare", [lambda f: f, compiled], ids=["eager", "compiled"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_refused_as_in_a_plain_call(traced, layout, prepare):
    batch = LAYOUTS[layout]()
    for function in (traced.gain, traced.shift, traced.gain_):
        with pytest.raises(ValueError, match="contiguous") as plain:
            function(batch[0])
        with pytest.raises(Exception, match=re.escape(str(plain.value))):
            prepare(vmap(function))(batch)


def test_a_tensor_that_is_not_mapped_is_judged_too(traced):
    with pytest.raises(ValueError, match=r"weight .*contiguous"):
        vmap(traced.weigh, (0, None))(doubles(2, 3), doubles(6)[::2])


def test_only_the_first_example_has_to_be_aligned(traced):
    batch = doubles(10)[:9].view(3, 3)
    assert_close(vmap(traced.aligned_copy)(batch), batch)
    with pytest.raises(ValueError, match="aligned"):
        vmap(traced.aligned_copy)(batch[1:])


@pytest.mark.parametrize("name", ["gain", "shift"], ids=["one call", "a call each"])
@pytest.mark.parametrize("axes", [(1, 1), (3, 0), (1, 2), (2, 2)], ids=str)
def test_the_gaps_that_mapped_axes_leave_do_not_count(traced, name, axes):
    def twice_mapped(function):
        return vmap(vmap(function, axes[1]), axes[0])

    x = doubles(2, 3, 4, 5).narrow(axes[0], 1, 1 + axes[1] % 2)
    oracle = (lambda x: 2 * x) if name == "gain" else (lambda x: x + 1)
    assert_close(twice_mapped(getattr(traced, name))(x), twice_mapped(oracle)(x))


def test_an_empty_batch_has_results_of_the_right_shape(traced):
    assert vmap(traced.gain)(doubles(0, 3)).shape == (0, 3)
    assert [each.shape for each in vmap(traced.with_total)(doubles(0, 3))] == [(0, 3), (0,)]


@pytest.mark.parametrize("is_batched", [True, False])
def test_a_random_operator_follows_the_randomness_setting(traced, is_batched):
    ones = torch.ones(3, 1)

    def draw(x):
        return traced.draw(x if is_batched else ones[0])

    with pytest.raises(RuntimeError, match="randomness='different' or 'same'"):
        vmap(draw)(ones)
    assert vmap(draw, randomness="different")(ones).unique().numel() == 3
    if is_batched:
        with pytest.raises(RuntimeError, match="`Generator"):
            vmap(draw, randomness="same")(ones)
    else:
        assert vmap(draw, randomness="same")(ones).unique().numel() == 1


def test_no_example_reads_what_an_earlier_one_wrote(traced):
    x = doubles(3, 4)
    expected = x * x[0]
    torch.vmap(traced.multiply_, (0, None))(x, x[0])
    assert_close(x, expected)
    with pytest.raises(RuntimeError, match="every example would write to the same 'x'"):
        torch.vmap(traced.multiply_)(x[0].expand(3, 4), expected)
