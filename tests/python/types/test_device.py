"""The device type, against PyTorch's."""

import pickle

import numpy as np
import pytest
import torch

import opwright as ow


@pytest.mark.parametrize("given", [("cpu",), ("cpu:0",), ("cuda",), ("cuda", 1), ("meta",)])
def test_a_device_reads_and_prints_as_pytorchs(given):
    ours, theirs = ow.device(*given), torch.device(*given)
    assert (str(ours), repr(ours)) == (str(theirs), repr(theirs))
    assert (ours.type, ours.index) == (theirs.type, theirs.index)
    assert ow.device(theirs) == ow.device(ours) == pickle.loads(pickle.dumps(ours)) == ours


def test_devices_are_equal_only_with_the_same_type_and_index():
    devices = [ow.device(text) for text in ("cpu", "cuda", "cuda:0", "cuda:1", "hip:1") * 2]
    assert len(set(devices)) == 5
    assert ow.device(1) == ow.device(type="cuda", index=np.int64(1)) != "cuda:1"


def test_a_large_index_is_kept():
    assert ow.device("cuda:257").index == 257


@pytest.mark.parametrize(
    "given",
    [("cuda:1x",), ("cuda:",), ("gpu",), ("float32",), (-1,), ("cuda", 2**40), ("cuda:0", 0)],
)
def test_a_malformed_device_is_a_runtime_error(given):
    with pytest.raises(RuntimeError, match="device"):
        ow.device(*given)


@pytest.mark.parametrize("given", [(), (True,), (1.0,), (None,), ("cuda", True), ("cuda", "1")])
def test_an_argument_of_the_wrong_type_is_a_type_error(given):
    with pytest.raises(TypeError):
        ow.device(*given)
