"""What each type of parameter takes, and the value that the kernel then sees."""

import enum

import ml_dtypes
import numpy as np
import pytest
import torch


class Seven:
    def __index__(self):
        return 7


class Count(enum.IntEnum):
    SEVEN = 7


@pytest.mark.parametrize(
    "value", [7, Seven(), Count.SEVEN, np.uint8(7), np.array(7), torch.tensor(7)]
)
def test_int_and_float_take_anything_with_index(ops, value):
    assert (ops.echo_int(value), ops.echo_float(value)) == (7, 7.0)


@pytest.mark.parametrize("value", [True, np.True_, 7.0, "7", None, np.zeros(2), np.array(7.0)])
def test_int_refuses_other_things(ops, value):
    with pytest.raises(TypeError, match="argument 'value' must be int, not "):
        ops.echo_int(value)


@pytest.mark.parametrize("value", [-(2**63), -6, -5, -1, 0, 256, 257, 2**63 - 1])
def test_int_has_all_of_int64(ops, value):
    assert ops.echo_int(value) == value


@pytest.mark.parametrize("value", [-(2**63) - 1, 2**63, np.uint64(2**63)])
def test_int_overflows_past_int64(ops, value):
    with pytest.raises(OverflowError, match=r"echo_int\(\): argument 'value'"):
        ops.echo_int(value)


def test_an_error_inside_index_is_passed_on(ops):
    class Broken:
        def __index__(self):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        ops.echo_int(Broken())


def test_float_takes_numpy_floats_and_huge_ints(ops):
    assert ops.echo_float(ml_dtypes.bfloat16(1.5)) == 1.5
    assert [ops.echo_float(x) for x in (np.float16(-1), np.float64(0.1), 2**70)] == [
        -1,
        0.1,
        2.0**70,
    ]
    with pytest.raises(OverflowError):
        ops.echo_float(10**400)


@pytest.mark.parametrize("value", [True, 1j, "1"])
def test_float_refuses_other_things(ops, value):
    with pytest.raises(TypeError, match="must be float"):
        ops.echo_float(value)


def test_bool_takes_only_bools(ops):
    assert [ops.echo_bool(x) for x in (True, False, np.True_, np.False_)] == [True, False] * 2
    with pytest.raises(TypeError, match="must be bool, not int"):
        ops.echo_bool(1)


@pytest.mark.parametrize("value", [True, -3, 2**64 - 1, 0.1, 1 + 2j, np.True_, np.complex64(1j)])
def test_scalar_keeps_its_kind_and_range(ops, value):
    expected = value.item() if isinstance(value, np.generic) else value
    assert repr(ops.echo_scalar(value)) == repr(expected)


def test_complex_takes_real_numbers_too(ops):
    assert [repr(ops.echo_complex(x)) for x in (2, 0.5, 1j)] == ["(2+0j)", "(0.5+0j)", "1j"]


def test_text_arrives_whole(ops):
    assert ops.echo_str("a\0é😀") == "a\0é😀"


def test_defaults_have_the_schemas_values(ops):
    assert ops.echo_str() == ", "
    assert ops.echo_complex() == 1j
    assert ops.echo_dtype() is ops.int64
    assert ops.echo_device() is None
    assert ops.echo_formats() == (ops.strided, ops.contiguous_format)
    assert ops.echo_pair() == [3, 3]
    assert ops.echo_rows([], []) == ([], [], [True, False])


@pytest.mark.parametrize("sizes", [[2, 3], (2, 3), torch.Size([2, 3]), [np.int8(2), 3]])
def test_a_list_may_be_a_tuple(ops, sizes):
    assert ops.echo_sizes(sizes) == [2, 3]


def test_lists_nest_and_may_be_long(ops):
    rows = [[float(i)] * i for i in range(300)]
    assert ops.echo_rows(rows, ("a", "b"), [False]) == (rows, ["a", "b"], [False])


def test_a_lone_int_fills_a_list_of_fixed_size(ops):
    assert ops.echo_pair(5, True) == [-5, -5]


def test_the_wrong_item_of_a_list_is_named(ops):
    with pytest.raises(TypeError, match=r"'sizes\[1\]' must be int, not bool"):
        ops.echo_sizes((2, True))
    with pytest.raises(TypeError, match=r"'rows\[1\]\[0\]' must be float, not str"):
        ops.echo_rows([[1], ["2"]], [])


def test_a_list_that_changes_while_it_is_read_is_taken_as_it_was(ops):
    class Clearing:
        def __index__(self):
            sizes.clear()
            return 1

    sizes = [Clearing(), *range(1000, 1100)]
    assert ops.echo_sizes(sizes) == [1, *range(1000, 1100)]


def test_a_generator_is_pytorchs_or_numpys(ops):
    assert ops.is_seeded() is ops.is_seeded(generator=None) is False
    assert ops.is_seeded(generator=torch.Generator())
    assert ops.is_seeded(generator=np.random.default_rng())
    with pytest.raises(TypeError, match=r"must be a torch\.Generator or a numpy\.random\.Gen"):
        ops.is_seeded(generator=7)


@pytest.mark.parametrize(
    ("index", "seen"),
    [
        (np.s_[-2], "-2;"),
        (np.s_[()], ""),
        (np.s_[1:, :5:2, ::-1, 0::-1], "1::1;:5:2;::-1;0::-1;"),
        (np.s_[None, ..., np.int8(3)], "None;...;3;"),
        (np.s_[[0, 1], True, []], "int64(2,);bool();float32(0,);"),
        (np.s_[np.array(1, np.int32), range(3)], "int32();int64(3,);"),
    ],
)
def test_a_subscript_is_split_into_its_items(ops, index, seen):
    assert ops.echo_index(np.zeros(1), index) == seen


@pytest.mark.parametrize("index", [0.5, "a", 2**70])
def test_what_cannot_index_is_an_index_error(ops, index):
    with pytest.raises(IndexError):
        ops.echo_index(np.zeros(1), index)
