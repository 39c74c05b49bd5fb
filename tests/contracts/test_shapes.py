"""Alternatives, runs, expressions, lists and instances."""

import math
import re

import numpy as np
import pytest
import torch

from tests.contracts.routes import Refusal, Trace, compiled, everywhere, fake


@pytest.fixture
def lab(contract_lab):
    return contract_lab


def shape_of(function, **arguments):
    [result] = everywhere(function, **arguments)
    return result.shape


def test_alternatives_of_one_rank_are_told_apart_by_their_sizes(lab):
    function = compiled(lambda x: torch.ones(lab.either_way(x).shape), dynamic=True)
    for shape, size in [((3, 5), 5), ((3, 6), 6), ((4, 3), 4), ((3, 3), 3), ((3, 7), 7)]:
        assert shape_of(lab.either_way, x=torch.ones(shape)) == (size,)
        assert function(torch.ones(shape)).shape == (size,)


@pytest.mark.parametrize("size", range(6))
def test_an_alternative_that_cannot_be_solved_gives_way_to_the_next(lab, size):
    assert shape_of(lab.pairs, x=torch.ones(size)) == (size // 2,)


def test_an_alternative_gives_way_when_a_later_tensor_disagrees(lab):
    a = torch.ones(2, 5)
    assert shape_of(lab.agreeing, a=a, b=torch.ones(2)) == (2, 5)
    assert shape_of(lab.agreeing, a=a, b=torch.ones(5, 1)) == (5, 2)
    assert everywhere(lab.agreeing, a=a, b=torch.ones(3)) == (
        ValueError,
        "agreeing(): b has shape (3,), expected (n,) or (n, 1) where n = 2, from a.shape[0]",
    )


def test_a_contract_without_a_choice_adds_no_guard(lab):
    trace = Trace(lab.typed, {"a": torch.ones(4), "b": torch.ones(4)})
    assert (trace.environment.guards, trace.environment.replacements) == ([], {})


def test_an_absent_dtype_is_that_of_the_first_tensor(lab):
    a, b = torch.ones(2), torch.ones(2, dtype=torch.int64)
    assert everywhere(lab.typed, a=a, b=b)[0].dtype == torch.float32
    with pytest.raises(TypeError, match="out has dtype int64, expected float32"):
        lab.typed(a, b, out=b.clone())


def test_a_requirement_may_ask_whether_a_tensor_is_there(lab):
    x = torch.ones(2)
    assert everywhere(lab.grouped, x=x, bias=None, g=2).kind is ValueError
    assert shape_of(lab.grouped, x=x, bias=x.clone(), g=2) == (2,)


@pytest.mark.parametrize("dim", range(-3, 3))
def test_an_argument_may_name_the_axis(lab, dim):
    x = torch.arange(24).reshape(4, 3, 2).permute(2, 0, 1)
    assert torch.equal(lab.total(x, dim), x.sum(dim))
    assert shape_of(lab.total, x=x, dim=dim) == x.sum(dim).shape


@pytest.mark.parametrize(("shape", "dim"), [((2, 3), 2), ((2, 3), -3), ((), 0)])
def test_an_axis_out_of_range_is_an_index_error(lab, shape, dim):
    message = f"total(): dim = {dim} is out of range for x, which has shape {shape}"
    assert everywhere(lab.total, x=torch.ones(shape), dim=dim) == (IndexError, message)


def test_each_dispatch_key_has_its_own_dtypes(lab):
    call = {"x": torch.ones(2, dtype=torch.float16), "dim": 0}
    message = "total(): x has dtype float16, expected T in [float32, int64] on CPU"
    assert fake(lab.total, call) == Trace(lab.total, call).outcome == Refusal(TypeError, message)
    with pytest.raises(TypeError, match=re.escape(message)):
        lab.total(**call)
    with torch._subclasses.FakeTensorMode():
        assert lab.total(torch.empty(2, dtype=torch.float16, device="cuda"), 0).is_cuda
        with pytest.raises(TypeError, match="on CUDA"):
            lab.total(torch.empty(2, dtype=torch.int64, device="cuda"), 0)
    assert "T may be float32, float16 on CUDA" in lab.total.__doc__


def test_an_elementwise_operator_may_too(lab):
    assert lab.narrow_on_cpu(np.array([3.0])).tolist() == [1.5]
    with pytest.raises(TypeError, match=r"T in \[float64\] on CPU"):
        lab.narrow_on_cpu(np.ones(1, np.float16))


def test_expressions_mean_what_they_do_in_python(lab):
    x = torch.ones(5, 7)
    assert shape_of(lab.resized, x=x, size=[2, 3], scale=1.5) == (7, 4, 3, 2, 6)
    assert shape_of(lab.resized, x=x, size=[4], scale=1.5, rows=2) == (2, 4, 4, 1, 4)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"size": []}, "has an index out of range"),
        ({"scale": float("nan")}, "overflows int64"),
        ({"x": torch.ones(5, 7).T}, "requires x.stride(-1) == 1, which is false"),
    ],
)
def test_an_expression_that_fails_is_a_value_error(lab, changes, words):
    call = {"x": torch.ones(5, 7), "size": [2], "scale": 1.0} | changes
    kind, message = everywhere(lab.resized, **call)
    assert kind is ValueError
    assert words in message


def test_the_instance_for_each_value_runs(lab):
    for dtype in (np.float32, np.float64):
        for width in (2, 3, 4):
            for silu in (False, True):
                weight = np.ones((5, width), dtype)
                assert lab.instance(weight, silu, 9) == f"{weight.itemsize} {width} {silu} 9 5"
    message = "requires width in [2, 3, 4], which is false where width = 1, from weight.shape[1]"
    with pytest.raises(ValueError, match=re.escape(message)):
        lab.instance(np.ones((5, 1)))


def test_a_line_holds_for_each_element_of_a_list(lab):
    table = torch.arange(12.0).reshape(3, 4)
    rows = [table[0, :3], table[:, 1], table[2, 1:]]
    assert torch.equal(lab.stack_rows(rows), torch.stack(rows))
    assert shape_of(lab.stack_rows, rows=rows) == (3, 3)
    assert everywhere(lab.stack_rows, rows=[rows[0], table[0]]) == (
        ValueError,
        "stack_rows(): rows[1] has shape (4,), expected (d,) where d = 3, from rows[0].shape[0]",
    )
    with pytest.raises(ValueError, match="is empty or None"):
        lab.stack_rows([])


def test_a_shape_function_serves_tracers(lab):
    assert shape_of(lab.flip, self=torch.ones(3)) == (3,)
    assert everywhere(lab.flip, self=torch.ones(3, 3)) == (ValueError, "flip() takes a vector")
    function = compiled(lambda x: lab.flip(x) + 1, dynamic=True)
    for size in (3, 4):
        assert function(torch.arange(float(size))).tolist() == [*range(size, 0, -1)]


def test_a_shape_function_may_call_operators_and_read_what_data_there_is(lab):
    assert shape_of(lab.per_pair, self=torch.ones(6)) == (3, 7)


def test_floats_round_as_they_do_in_the_kernel(lab):
    assert shape_of(lab.thirds, x=torch.ones(10, 4), flag=True) == (math.ceil(10 * 0.1 * 3), 1)


def test_a_formula_gets_its_dimensions_whatever_the_requirements(lab):
    x = torch.ones(3, 4).T.requires_grad_()
    lab.by_columns(x).sum().backward()
    assert torch.equal(x.grad, torch.full((4, 3), 4.0))
