"""What a Tensor says about itself, and how its values become Python's."""

import inspect
import operator
import weakref

import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.samples import CASTABLE_NAMES, VIEWS, grid


def test_the_geometry_is_reported_as_pytorch_reports_it():
    arguments = (2, 3, 2, 2), (12, 1, 6, 3), 5
    ours = ow.zeros(40, dtype=ow.int16).as_strided(*arguments)
    theirs = torch.zeros(40, dtype=torch.int16).as_strided(*arguments)
    for name in ("shape", "ndim", "itemsize", "nbytes", "is_cpu", "is_cuda", "is_meta"):
        assert getattr(ours, name) == getattr(theirs, name)
    methods = ["size", "stride", "dim", "numel", "element_size", "storage_offset", "__len__"]
    for name in [*methods, "is_contiguous", "is_floating_point", "is_complex"]:
        assert getattr(ours, name)() == getattr(theirs, name)()
    assert (ours.size(-3), ours.stride(dim=2)) == (3, 6)
    assert ours.is_contiguous(memory_format=ow.channels_last)
    assert (ours.device, ours.layout) == (ow.device("cpu"), ow.strided)
    assert (ours.is_sparse, ours.is_quantized) == (False, False)


@pytest.mark.parametrize(
    ("use", "error"),
    [
        (lambda: ow.ones(2).size(1), IndexError),
        (lambda: ow.ones(()).stride(0), IndexError),
        (lambda: ow.ones(2).size(True), TypeError),
        (lambda: ow.ones(2).is_contiguous(ow.strided), TypeError),
        (lambda: len(ow.ones(())), TypeError),
        (lambda: iter(ow.ones(())), TypeError),
        (lambda: ow.ones(2).item(), ValueError),
        (lambda: bool(ow.ones(0)), ValueError),
        (lambda: operator.index(ow.ones(1)), TypeError),
        (lambda: float(ow.ones(1, dtype=ow.complex64)), TypeError),
        (lambda: ow.ones(1, device="meta").item(), RuntimeError),
        (lambda: ow.ones(1, device="meta").numpy(), TypeError),
        (lambda: ow.empty(1, dtype=ow.float8_e8m0fnu).tolist(), TypeError),
        (lambda: ow.ones(2).to_sparse().tolist(), TypeError),
        (lambda: ow.ones(2).to_sparse().stride(), RuntimeError),
        (lambda: ow.ones(2).to_sparse().nbytes, RuntimeError),
        (lambda: ow.ones(2) == 1, TypeError),
        (lambda: ow.ones(1) != ow.ones(2), TypeError),
        (ow.Tensor, TypeError),
        (lambda: object.__new__(ow.Tensor), TypeError),
        (lambda: type("Subclass", (ow.Tensor,), {}), TypeError),
        (lambda: ow.Tensor.tolist(np.ones(1)), TypeError),
    ],
)
def test_misuse_raises(use, error):
    with pytest.raises(error):
        use()


@pytest.mark.parametrize("name", CASTABLE_NAMES)
def test_tolist_gives_the_numbers_that_numpy_gives(name):
    for view in VIEWS.values():
        array = view(grid(name))
        assert repr(ow.from_dlpack(array).tolist()) == repr(array.tolist())


@pytest.mark.parametrize("value", [True, -3, 2**64 - 1, -2.75, 0.0])
def test_a_single_element_converts_as_its_number_does(value):
    x = ow.from_dlpack(np.array(value))
    assert repr(x.item()) == repr(value)
    for convert in (bool, int, float, complex, "{:.2f}".format, "{}".format):
        assert repr(convert(x)) == repr(convert(value))


def test_an_integer_tensor_is_an_index():
    assert "abc"[ow.full((1, 1), 2)] == "c"


@pytest.mark.parametrize("values", [[3], [3, 4]])
def test_bytes_are_the_elements_own(values):
    assert bytes(ow.tensor(values, dtype=ow.uint8)) == bytes(values)


def test_single_elements_are_compared_by_value():
    x = ow.tensor([1.0, 2.0, 1.0, float("nan")])
    assert [each == 1 for each in x] == [True, False, True, False]
    assert [each != x[0] for each in x] == [False, True, False, True]
    assert (2 in x, np.float32(2) in x, 3 in x) == (True, True, False)


def test_a_tensor_is_a_key_by_identity():
    x, y = ow.ones(2), ow.ones(2)
    assert {x: 1, y: 2, "other": 3}[y] == 2
    assert weakref.WeakKeyDictionary({x: 1, y: 2})[x] == 1
    assert x in [None, "other", x]


def test_any_nonzero_byte_is_true():
    assert ow.from_dlpack(np.array([0, 2, 128], np.uint8).view(bool)).tolist() == [0, 1, 1]


def test_a_quantized_tensor_gives_the_numbers_that_it_stands_for():
    scales, zero_points = torch.tensor([0.1, 0.3, 0.7]), torch.tensor([1, -2, 3])
    theirs = torch.from_numpy(grid())
    ours = ow.quantize_per_channel(ow.from_dlpack(theirs), scales, zero_points, 0, ow.qint8)
    assert ours.tolist() == ours.dequantize().tolist()


def test_iteration_gives_rows_where_the_package_can_index(guest):
    assert [row.tolist() for row in ow.from_dlpack(grid())] == grid().tolist()
    with pytest.raises(TypeError, match="tolist"):
        iter(guest.from_dlpack(grid()))


def test_a_weak_reference_dies_with_the_tensor():
    x = ow.ones(1)
    reference = weakref.ref(x)
    assert reference() is x
    del x
    assert reference() is None


def test_the_runtimes_methods_have_signatures():
    assert str(inspect.signature(ow.ones(1).size)) == "(dim=None)"
    assert str(inspect.signature(ow.from_dlpack)) == "(array, /, *, device=None, copy=None)"
