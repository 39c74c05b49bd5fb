"""One kernel serves the functional, in-place and `out=` forms of an operator."""

import numpy as np
import pytest


def test_a_structured_kernel_serves_its_delegates(lab):
    x, out = np.arange(3.0), np.zeros(6)[::2]
    assert lab.shift(x, 1).tolist() == [1, 2, 3]
    assert lab.shift(x, 2, out=out) is out
    assert lab.shift_(x, 3) is x
    assert (out.tolist(), x.tolist()) == ([2, 3, 4], [3, 4, 5])


def test_a_structured_operator_may_have_several_results(lab):
    result = lab.bounds(np.array([2.0, -1.0, 5.0]))
    assert (result.low.tolist(), result.high.tolist()) == ([-1], [5])


def test_the_shape_function_checks_arguments_and_serves_meta(lab, meta):
    assert lab.shift(meta(7), 1).shape == (7,)
    with pytest.raises(ValueError, match="must be a vector"):
        lab.shift(np.zeros((2, 2)), 1)


@pytest.mark.parametrize(
    "call",
    [
        lambda lab, out: lab.shift(np.zeros(3), 1, out=out),
        lambda lab, out: lab.reversed(np.zeros(3), out=out),
    ],
)
def test_out_is_never_resized_or_cast(lab, call):
    with pytest.raises(ValueError, match=r"out has shape \(2,\), expected \(3,\)"):
        call(lab, np.zeros(2))
    with pytest.raises(TypeError, match="out has dtype float32, expected float64"):
        call(lab, np.zeros(3, np.float32))


def test_autogen_copies_a_result_that_views_its_own_out(lab):
    x = np.arange(5.0)
    assert lab.reversed(x, out=x) is x
    assert x.tolist() == [4, 3, 2, 1, 0]


def test_autogen_of_an_in_place_operator_leaves_self_alone(lab):
    x, other = np.array([5.0, 7.0]), np.array([1.0, 2.0])
    lab.subtract(x, other, out=other)
    assert (x.tolist(), other.tolist()) == ([5, 7], [4, 5])


def test_autogen_fills_a_list_or_none_of_it(lab):
    inputs, outs = [np.ones(1), np.ones(2)], [np.zeros(1), np.zeros(2)]
    with pytest.raises(ValueError, match="out has 1 tensors, expected 2"):
        lab.negate_all(inputs, out=outs[:1])
    with pytest.raises(ValueError, match="shape"):
        lab.negate_all(inputs, out=[outs[0], np.zeros(3)])
    assert not outs[0].any()
    lab.negate_all(inputs, out=outs)
    assert [each.tolist() for each in (*inputs, *outs)] == [[1], [1, 1], [-1], [-1, -1]]
