"""Dtypes, layouts and memory formats, and what may stand for them."""

import copy
import pickle

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.samples import CASTABLE_NAMES, OPAQUE_NAMES, grid

ALIASES = ["short", "int", "long", "half", "float", "double", "cfloat", "cdouble"]
OTHERS = ["qint8", "strided", "sparse_coo", "channels_last", "preserve_format"]


@pytest.mark.parametrize("name", [*CASTABLE_NAMES, *OPAQUE_NAMES, "float4_e2m1fn_x2", *ALIASES])
def test_a_dtype_describes_itself_as_pytorchs_does(name):
    ours, theirs = getattr(ow, name), getattr(torch, name)
    assert repr(ours) == repr(theirs).replace("torch", "opwright")
    for attribute in ("itemsize", "is_floating_point", "is_complex"):
        assert getattr(ours, attribute) == getattr(theirs, attribute)
    assert ow.empty(1, dtype=theirs).dtype is ow.empty(1, dtype=name).dtype is ours


@pytest.mark.parametrize("name", CASTABLE_NAMES + OPAQUE_NAMES)
def test_numpys_dtypes_and_scalar_types_stand_for_ours(name):
    dtype = grid(name).dtype
    assert ow.empty(1, dtype=dtype).dtype is getattr(ow, name)
    assert ow.empty(1, dtype=dtype.type).dtype is getattr(ow, name)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        *[(bool, "bool"), (int, "int64"), (float, "float64"), (complex, "complex128")],
        *[(np.longlong, "int64"), (jnp.bfloat16, "bfloat16")],
    ],
)
def test_other_types_stand_for_a_dtype(given, name):
    assert ow.empty(1, dtype=given).dtype is getattr(ow, name)


@pytest.mark.parametrize(
    "given",
    [
        *[torch.complex32, np.longdouble, np.dtype(">f4"), np.dtype("U1"), ml_dtypes.int4],
        *[np.floating, "float32\0", "\ud800", str, torch.strided],
    ],
    ids=ascii,
)
def test_a_dtype_that_we_lack_is_a_type_error(given):
    with pytest.raises(TypeError):
        ow.empty(1, dtype=given)


def test_pytorchs_layouts_and_memory_formats_stand_for_ours():
    x = ow.empty(2, 3, 4, 5, layout=torch.strided, memory_format=torch.channels_last)
    assert x.layout is ow.strided
    assert x.stride() == (60, 1, 15, 3)
    with pytest.raises(TypeError, match="sparse_csr"):
        ow.empty(1, layout=torch.sparse_csr)


@pytest.mark.parametrize("name", ["bool", "float16", *OTHERS])
def test_a_constant_stays_the_same_object_when_pickled_or_copied(name):
    constant = getattr(ow, name)
    assert pickle.loads(pickle.dumps(constant)) is copy.deepcopy(constant) is constant
    with pytest.raises(TypeError):
        type(constant)()


def test_two_packages_constants_are_equal_and_interchangeable(guest):
    assert repr(guest.float16) == "guest.float16"
    assert {ow.float16: 1, ow.strided: 2}[guest.float16] == 1
    assert guest.float16 != ow.bfloat16
    assert len({guest.device("cuda:1"), ow.device("cuda", 1)}) == 1
    assert ow.empty(1, dtype=guest.int8, device=guest.device("meta")).dtype is ow.int8
    assert pickle.loads(pickle.dumps(guest.strided)) is guest.strided
