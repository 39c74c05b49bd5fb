"""Positions, keywords, deprecations, the choice of overload, and the error when there is none."""

import sys
import warnings

import numpy as np
import pytest
import torch


def between(from_, new=10, *, step=1):
    return from_, new, step


def outcome(function, arguments, keywords):
    try:
        return function(*arguments, **keywords)
    except TypeError:
        return TypeError


@pytest.mark.parametrize("count", range(4))
def test_positions_and_keywords_follow_pythons_rules(ops, count):
    names = ("from_", "new", "step", "other")
    for chosen in range(2 ** len(names)):
        keywords = {name: 20 + i for i, name in enumerate(names) if chosen >> i & 1}
        call = range(count), keywords
        assert outcome(ops.between, *call) == outcome(between, *call)


def test_one_tuple_of_keywords_may_follow_any_number_of_positional_arguments(ops):
    for _ in range(3):
        assert ops.between(1, 2, step=3) == (1, 2, 3)
        assert ops.between(1, step=3) == (1, 10, 3)
        with pytest.raises(TypeError, match="missing"):
            ops.between(step=3)


def test_a_keyword_need_not_be_interned(ops):
    class Name(str):
        __slots__ = ()

    assert ops.between(1, **{"step ".strip(): 3, Name("new"): 2}) == (1, 2, 3)


def test_a_keyword_with_no_utf8_form_is_merely_unknown(ops):
    with pytest.raises(TypeError, match=r"unexpected keyword argument '\\ud800'"):
        ops.between(1, **{"\ud800": 1})


def test_pythons_reserved_words_work_with_and_without_an_underscore(ops):
    assert ops.between(**{"from": 4}) == ops.between(from_=4) == (4, 10, 1)
    assert getattr(ops, "lambda")(call=1) == ops.lambda_(1) == 1


def test_sizes_may_be_spread_out(ops):
    assert ops.echo_sizes(2, 3, scale=2) == [4, 6]
    assert ops.echo_sizes(2) == ops.echo_sizes(sizes=[2]) == [2]
    for arguments, keywords in [
        ((), {}),
        (([2], 3), {}),
        ((), {"sizes": 2}),
        ((2,), {"sizes": [2]}),
    ]:
        assert outcome(ops.echo_sizes, arguments, keywords) is TypeError


def test_sizes_are_not_spread_beside_another_positional_parameter(ops):
    with pytest.raises(TypeError, match="'negate' must be bool"):
        ops.echo_pair(2, 3)


@pytest.mark.parametrize("keyword", ["async", "async_"])
def test_a_deprecated_keyword_warns_once_at_the_callers_line(ops, keyword):
    with pytest.warns(DeprecationWarning, match=r"'async' .* 0\.1 .* 9\.0; use 'step'") as caught:
        result, line = ops.between(1, **{keyword: 5}), sys._getframe().f_lineno
    assert result == (1, 10, 5)
    assert [(each.filename, each.lineno) for each in caught] == [(__file__, line)]


def test_a_failed_call_gives_no_deprecation_warning(ops):
    with warnings.catch_warnings(action="error"):
        with pytest.raises(TypeError, match="multiple values for argument 'step'.*'async'"):
            ops.between(1, step=1, **{"async": 2})
        with pytest.raises(TypeError, match="must be int"):
            ops.between("1", **{"async": 2})


def test_a_deprecation_may_be_made_an_error(ops):
    with warnings.catch_warnings(action="error"), pytest.raises(DeprecationWarning):
        ops.between(1, **{"async": 2})


def test_an_old_argument_order_works_with_a_warning(ops):
    with warnings.catch_warnings(action="error"):
        assert ops.label(2, "a") == ops.label(text="a", count=2) == "2 a 0"
    with pytest.warns(
        DeprecationWarning, match=r"label\(text, count\).*label\(count, text, padding\)"
    ):
        assert ops.label("a", 2) == "2 a 0"


@pytest.mark.parametrize(
    ("arguments", "overload"),
    [
        ([np.array(1)], "tensor"),
        ([torch.tensor(1.0)], "tensor"),
        ([True], "flag"),
        ([np.True_], "flag"),
        ([1], "integer"),
        ([np.int32(1)], "integer"),
        ([1.0], "real"),
        ([np.float32(1)], "real"),
        ([1j], "scalar"),
        ([[1]], "sizes"),
        ([1, 2], "sizes"),
        (["cpu"], "device"),
        (["float16"], "dtype"),
        ([float], "dtype"),
    ],
)
def test_the_narrowest_overload_runs_whatever_the_file_order(ops, arguments, overload):
    assert ops.which(*arguments) == overload


@pytest.mark.parametrize(
    ("arguments", "keywords", "fault"),
    [
        ((), {}, "missing required argument 'from_'"),
        ((1, 2, 3), {}, "takes at most 2 positional arguments, but 3 were given"),
        ((1,), {"stpe": 1}, "unexpected keyword argument 'stpe'"),
        ((1, 2), {"new": 1}, "got multiple values for argument 'new'"),
        ((1,), {"step": None}, "argument 'step' must be int, not None"),
    ],
)
def test_an_error_gives_the_fault_and_the_signature(ops, arguments, keywords, fault):
    with pytest.raises(TypeError) as caught:
        ops.between(*arguments, **keywords)
    assert str(caught.value).splitlines() == [
        f"between(): {fault}. Expected:",
        "  between(int from_, int new=10, *, int step=1) -> (int, int, int)",
    ]


def test_an_error_is_about_the_nearest_overload_and_lists_them_all(ops, sample_entries):
    x = ops.ramp(1)
    with pytest.raises(TypeError, match="^to\\(\\): argument 'copy' must be bool") as caught:
        x.to(ops.float16, False, "yes")
    declared = sum(entry["func"].startswith("to.") for entry in sample_entries)
    assert str(caught.value).count("\n  to(") == declared


def test_self_need_not_come_first_in_a_method(ops):
    x, y = ops.ramp(1), ops.ramp(2)
    assert x.pick(True, y) is ops.pick(True, x, y) is x
    assert x.pick(other=y, take_self=False) is y


def test_a_binary_operator_gives_way_to_the_other_operand(ops):
    class Reflected:
        def __radd__(self, other):
            return "reflected"

    assert (ops.ramp(3) + 1, ops.ramp(3) + Reflected()) == (4, "reflected")
