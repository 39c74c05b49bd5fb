"""A separate pybind11 module passes tensors through the caster."""

import importlib

import numpy as np
import pytest
import torch

import opwright as ow


@pytest.fixture
def mixed(guest):
    return importlib.import_module("guest.mixed")


@pytest.mark.parametrize("make", [np.asarray, torch.from_numpy, ow.from_dlpack])
def test_any_array_goes_in_and_the_packages_tensor_comes_out(guest, mixed, make):
    result = mixed.four_times(make(np.arange(3, dtype=np.float32)))
    assert type(result) is guest.Tensor
    assert result.tolist() == [0, 4, 8]


def test_nothing_is_copied_either_way(guest, mixed):
    array = np.arange(6.0)[::-2]
    result = mixed.same(guest.from_dlpack(array))
    assert (result.data_ptr(), result.stride()) == (array.ctypes.data, (-2,))


def test_other_objects_go_on_to_the_next_overload(mixed):
    assert mixed.same(3) == 3
    with pytest.raises(TypeError, match="incompatible function arguments"):
        mixed.same("text")


def test_the_safety_checks_apply(mixed):
    with pytest.raises(RuntimeError, match="requires grad"):
        mixed.same(torch.ones(1, requires_grad=True))
