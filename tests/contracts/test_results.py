"""Layouts that are met by a copy, and results that are optional, ordered, bounded or returned."""

import itertools

import numpy as np
import pytest
import torch

from tests.contracts.routes import compiled, everywhere


@pytest.fixture
def lab(contract_lab):
    return contract_lab


def numbered(*shape):
    return torch.arange(float(np.prod(shape))).reshape(shape)


@pytest.mark.parametrize("order", [*itertools.permutations(range(3))])
def test_a_result_is_dense_in_the_order_of_its_model(lab, order):
    x = numbered(4, 6, 10)[::2, ::2, ::2].permute(order)
    assert torch.equal(lab.twice(x), 2 * x)
    assert everywhere(lab.twice, x=x)[0].strides == torch.empty_like(x).stride()


@pytest.mark.parametrize("shape", [(2, 3, 4, 5), (1, 3, 4, 5), (2, 3, 1, 5), (2, 3, 4, 1)])
def test_channels_last_is_kept_even_where_an_axis_has_one_element(lab, shape):
    expected = torch.empty(shape, memory_format=torch.channels_last)
    assert everywhere(lab.twice, x=expected)[0].strides == expected.stride()
    assert everywhere(lab.to_channels_last, x=numbered(*shape))[0].strides == expected.stride()
    assert torch.equal(lab.to_channels_last(numbered(*shape)), 2 * numbered(*shape))


def test_out_must_have_the_order_of_the_result(lab):
    x, out = numbered(2, 3).T, torch.empty(2, 3).T
    assert lab.twice(x, out=out) is out
    assert torch.equal(out, 2 * x)
    with pytest.raises(ValueError, match=r"out has strides \(2, 1\), expected \(1, 3\)"):
        lab.twice(x, out=torch.empty(3, 2))


@pytest.mark.parametrize(("pitch", "inner"), [(4, 1), (128, 1), (1, 3), (-4, 1), (2, 5)])
def test_a_copy_has_the_strides_and_alignment_that_are_asked_for(lab, pitch, inner):
    x = np.arange(40, dtype=np.float32).reshape(4, 10)[1:, 1::2][:, :4]
    address, strides, last = lab.seen_as(x, pitch)
    assert (address % 256, strides, last) == (0, [pitch, inner], x[-1, -1])


def test_nothing_is_copied_that_already_fits(lab):
    block = np.zeros(200, np.float32)
    x = block[-block.ctypes.data % 256 // 4 :][:12].reshape(3, 4)
    assert lab.seen_as(x, 4).address == x.ctypes.data


def test_what_no_copy_could_meet_is_refused(lab):
    with pytest.raises(ValueError, match=r"expected \(pitch, _\) where pitch = 0"):
        lab.seen_as(np.ones((3, 4), np.float32), 0)


def test_an_optional_result_is_there_when_its_condition_holds(lab):
    x, bias = numbered(2), torch.ones(3)
    assert lab.biased(x, None).dbias is None
    assert lab.biased(x, bias).dbias.tolist() == [7, 0, 0]
    assert everywhere(lab.biased, x=x, bias=None)[1] is None
    assert everywhere(lab.biased, x=x, bias=bias)[1].shape == (3,)


def test_out_has_none_for_a_result_that_is_absent(lab):
    x, dx, dbias = numbered(2), torch.empty(2), torch.ones(3)
    assert lab.biased(x, None, out=(dx, None)) == (dx, None)
    assert lab.biased(x, torch.ones(3), out=(dx, dbias)).dbias is dbias
    assert (dx.tolist(), dbias.tolist()) == ([0, 2], [7, 0, 0])
    with pytest.raises(ValueError, match="out1 is a tensor, expected None: bias is not None is"):
        lab.biased(x, None, out=(dx, dbias))
    with pytest.raises(ValueError, match="out1 is None, expected a tensor"):
        lab.biased(x, torch.ones(3), out=(dx, None))


def test_a_bound_is_enforced_and_known_to_the_compiler(lab):
    x = numbered(3, 2)
    with pytest.raises(ValueError, match=r"result has shape \(4, 2\), expected \(\? <= n, d\)"):
        lab.first_rows(x, 4)

    def function(x):
        kept = lab.first_rows(x, 2)
        return kept + 1 if kept.shape[0] <= x.shape[0] else kept

    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        for dynamic in (False, True):
            assert torch.equal(compiled(function, dynamic=dynamic)(x), x[:2] + 1)


def test_a_returned_result_is_given_the_declared_strides(lab):
    x, out = numbered(2, 3), torch.empty(3, 2)
    assert torch.equal(lab.transposed(x), x.T)
    assert everywhere(lab.transposed, x=x)[0].strides == (2, 1)
    assert lab.transposed(x, out=out) is out
    assert torch.equal(out, x.T)
    with pytest.raises(ValueError, match=r"result has shape \(3, 2\), expected \(m, n\)"):
        lab.misshapen(x)


def test_a_result_aliases_an_argument_only_if_the_schema_says_so(lab):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    first, second, [third] = lab.same(x)
    for a, b in itertools.combinations([x, first, second, third, lab.transposed(x.T)], 2):
        assert not np.shares_memory(a, b)
    assert first.tolist() == second.tolist() == third.T.tolist() == x.tolist()
    assert np.shares_memory(lab.alias(x), x)


@pytest.mark.parametrize("dynamic", [False, True])
def test_out_compiles_and_is_judged_as_in_a_plain_call(lab, dynamic):
    def function(x, bias, dx, dbias):
        lab.biased(x, bias, out=(dx, dbias))

    x, dx = numbered(4), torch.empty(4)
    compiled(function, dynamic=dynamic)(x, None, dx, None)
    assert torch.equal(dx, 2 * x)
    with pytest.raises(Exception, match="out1 overlaps out0|out0 overlaps out1"):
        compiled(function, dynamic=dynamic)(x, torch.ones(4), dx, dx)
