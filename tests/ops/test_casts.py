"""The shorthands for a change of dtype, and autocast's two casts, against PyTorch."""

import itertools

import pytest
import torch

import opwright as ow
from tests.ops.reference import FLOATS, assert_same, assert_same_strides, counting, name_of, pair


@pytest.mark.parametrize(
    "method",
    ["float", "half", "bfloat16", "double", "int", "long", "short", "char", "byte", "bool"],
)
def test_a_method_named_for_a_dtype_casts_to_it(method, device):
    ours, theirs = (x.transpose(0, 1) for x in pair(counting(2, 3) * 1.7, device))
    result, expected = getattr(ours, method)(), getattr(theirs, method)()
    assert_same(result, expected, device)
    assert_same_strides(result, expected)
    assert getattr(result, method)() is result
    assert getattr(ours, method)(memory_format=ow.contiguous_format).is_contiguous()


def test_type_casts_and_stays_on_the_device(device):
    ours, theirs = pair(counting(3), device)
    assert ours.type(ow.float32) is ours
    assert_same(ours.type(dtype=ow.int8, non_blocking=True), theirs.type(torch.int8), device)


@pytest.mark.parametrize("dtype", [*FLOATS, "int32"])
@pytest.mark.parametrize("enabled", list(itertools.product([False, True], repeat=2)), ids=str)
def test_autocast_changes_only_its_own_dtypes_on_an_enabled_device(dtype, enabled, device):
    ours, theirs = pair(counting(3) / 3, device, dtype)
    dtypes = ow.float16, ow.bfloat16
    # PyTorch's tensor is on the CPU, so it is given our device's settings in the CPU's place.
    side = int(device == "cpu")
    reduced = getattr(torch, name_of(dtypes[side]))
    for result, expected in [
        (
            ours._autocast_to_reduced_precision(*enabled, *dtypes),
            theirs._autocast_to_reduced_precision(False, enabled[side], reduced, reduced),
        ),
        (
            ours._autocast_to_full_precision(*enabled),
            theirs._autocast_to_full_precision(False, enabled[side]),
        ),
    ]:
        assert_same(result, expected, device)
        assert (result is ours) == (expected is theirs)


def test_autocast_leaves_other_devices_alone():
    x = ow.empty(2, device="meta")
    assert x._autocast_to_reduced_precision(True, True, ow.float16, ow.float16) is x
