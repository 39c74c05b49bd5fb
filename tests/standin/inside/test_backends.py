"""Devices other than CUDA: Meta, and the backend in outside_backend.cpp."""

import ctypes
import itertools

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import download, extension, numbered, upload

DEVICES = ["cpu", "cuda:1", "hip:0", "hip:1", "xla:0", "xla:1"]
TYPES = ["CPU", "CUDA", "HIP", "XLA", "MSNPU", "MKLDNN", "OpenGL", "OpenCL", "IDEEP", "Meta"]
extension.key_or_error.restype = ctypes.c_char_p


@pytest.mark.parametrize(("here", "there"), list(itertools.permutations(DEVICES, 2)))
def test_tensors_move_between_any_two_devices(here, there):
    values = numbered((3, 4))
    x = upload(values, here)
    assert x.to(there).device == ow.device(there)
    assert np.array_equal(download(x.to(there)), values)
    assert np.array_equal(download(x.permute(1, 0).to(there, ow.int16)), values.T)


@pytest.mark.parametrize("kind", ["hip", "xla"])
def test_an_absent_index_is_the_backends_current_device(kind):
    x = ow.full((2,), 3, device=kind)
    assert (x.device, x.tolist()) == (ow.device(kind, 1), [3, 3])
    assert x.to(kind) is x
    assert x.to(f"{kind}:0") is not x
    assert x.to(ow.float16).device == x.device
    with pytest.raises(RuntimeError, match=f"{kind}:2"):
        x.to(f"{kind}:2")


def test_a_guard_changes_any_backends_device_for_its_scope():
    assert [extension.hip_device_under_guard(index) for index in (0, -1)] == [0, 1]


def test_strides_are_kept_only_where_they_are_supported():
    transposed = ow.ones((2, 3)).permute(1, 0)
    assert (transposed.to("hip").stride(), transposed.to("xla").stride()) == ((1, 3), (2, 1))
    channels_last = ow.ones((2, 4, 5, 3)).permute(0, 3, 1, 2)
    assert channels_last.to("xla").stride() == (60, 1, 15, 3)


def test_a_write_into_a_view_leaves_the_gaps_alone():
    x = ow.zeros((5,), device="hip:0")
    x.as_strided((2,), (2,), 1).copy_(ow.ones((2,), dtype=ow.int8, device="hip:1"))
    assert x.tolist() == [0, 1, 0, 1, 0]


def test_a_device_type_with_no_backend_is_named():
    with pytest.raises(RuntimeError, match="OpenCL"):
        ow.ones((1,)).to("opencl")


@pytest.mark.parametrize("here", DEVICES)
def test_meta_takes_a_shape_from_anywhere_and_gives_no_data(here):
    shape_only = ow.ones((2, 3), device=here).permute(1, 0).to("meta", ow.float16)
    assert (shape_only.shape, shape_only.stride()) == ((3, 2), (1, 3))
    assert (shape_only.dtype, shape_only.data_ptr()) == (ow.float16, 0)
    with pytest.raises(NotImplementedError, match="no data"):
        shape_only.to(here)


@pytest.mark.parametrize("device", TYPES)
@pytest.mark.parametrize(
    ("sparse", "quantized", "prefix", "supported"),
    [
        (False, False, "", TYPES),
        (True, False, "Sparse", ["CPU", "CUDA", "HIP"]),
        (False, True, "Quantized", ["CPU", "CUDA"]),
        (True, True, None, []),
    ],
)
def test_each_layout_and_device_has_a_key_or_an_error_that_names_both(
    device, sparse, quantized, prefix, supported
):
    answer = extension.key_or_error(device.lower().encode(), sparse, quantized).decode()
    if device in supported:
        assert answer == prefix + device
    else:
        assert "not supported" in answer
        assert device.lower() in answer
        assert ("sparse" if sparse else "strided") in answer
        assert ("quantized" in answer) == quantized
