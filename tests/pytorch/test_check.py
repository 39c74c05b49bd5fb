"""`opwright.testing.check` passes a right kernel, and finds each kind of fault."""

from importlib.util import find_spec

import numpy as np
import pytest
import torch

from opwright.testing import check
from tests.standin import build_package

MATRIX = np.arange(12.0).reshape(3, 4)
KERNEL_CHECKS = ("bounds", "inputs", "results", "strides")
REVERSE, SECOND = ("gradcheck", "func.grad"), "second derivatives"


@pytest.fixture(autouse=True)
def without_jax(monkeypatch):
    """Its checks have tests of their own."""
    if find_spec("jax"):
        monkeypatch.setattr("opwright._checks.jax.check_with_jax", lambda *_: ())


def test_right_kernels_pass_and_the_arguments_are_left_alone(traced):
    x = torch.randn(6, requires_grad=True)
    before = x.tolist()
    assert check(traced.faulty, MATRIX, "none") == (*KERNEL_CHECKS, "opcheck")
    assert check(traced.scale, x, x, from_=x) == (*KERNEL_CHECKS, "opcheck", *REVERSE, SECOND)
    assert check(traced.scale_, x, 2.0) == (*KERNEL_CHECKS, "opcheck")
    for operator in (traced.scale, traced.exponential):
        assert check(operator, x, out=torch.empty(6)) == (*KERNEL_CHECKS, "opcheck")
    assert check(traced.mean, MATRIX[0]) == KERNEL_CHECKS
    assert x.tolist() == before


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (
            "scribbles",
            r"changed an input.*x differs in 1 of 12 elements; at \(0, 2\), 2.0 became 3",
        ),
        ("skips", r"unwritten.*result differs in 1 of 12 elements; at \(0, 0\)"),
        ("accumulates", "reads memory that it has not written"),
        ("overruns", "writes out of bounds: just after result$"),
        ("underruns", "writes out of bounds: just before result$"),
        ("overruns an argument", "writes out of bounds: just after x$"),
        ("overruns a temporary", "just outside a temporary"),
        ("overruns working space", "just outside a temporary"),
        ("overruns on a worker", "just outside a temporary"),
        ("takes a maximum", "reads memory that it has not written"),
        ("reads too far", "reads memory that it has not written"),
        ("counts", "gives other results when it is called again"),
        ("column stride", r"ignores the strides of x \(every second element\)"),
        ("row stride", r"ignores the strides of x \(gaps between rows\)"),
        ("unsigned stride", r"ignores the strides of x \(reversed\)"),
    ],
)
def test_a_faulty_kernel_is_caught(traced, fault, message):
    with pytest.raises(AssertionError, match=message):
        check(traced.faulty, MATRIX, fault=fault)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("wrong_gradient", "fails gradcheck in torch.float64"),
        ("wrong_gradient32", "fails gradcheck in torch.float32"),
        ("wrong_second", "wrong second derivative.*as x moves"),
        ("wrong_fake", "fails opcheck"),
        ("wrong_tangent", "wrong tangent in torch.float64: as x moves, that of result"),
        ("wrong_batchable", "is not batchable"),
    ],
)
def test_a_faulty_registration_is_caught(traced, name, message):
    with pytest.raises(AssertionError, match=message):
        check(getattr(traced, name), torch.randn(4))


def test_any_refusal_of_strides_is_right(traced, monkeypatch):
    monkeypatch.setattr("opwright._checks.pytorch.check_routes", lambda call: None)
    assert "strides" in check(traced.faulty, MATRIX, "refuses strides")


def test_the_gradient_of_a_large_tensor_is_checked_as_closely(traced, monkeypatch):
    monkeypatch.setattr("opwright._checks.pytorch.check_routes", lambda call: None)
    x = torch.linspace(-2, 2, 200_000)
    for operator in (traced.wrong_gradient, traced.wrong_gradient32):
        with pytest.raises(AssertionError, match="has a wrong gradient for x"):
            check(operator, x)
    assert "gradcheck" in check(traced.scale, x, x, from_=x)


@pytest.mark.slow
def test_right_transformations_pass(traced):
    x, weight = torch.randn(2, 3), torch.randn(3)
    passed = (*KERNEL_CHECKS, "opcheck", *REVERSE, "tangents", SECOND)
    assert check(traced.weigh, x, weight, weight) == (*passed, "batchable")
    assert check(traced.gain_, x) == (*passed, "batchable")
    assert check(traced.multiply_, weight, weight) == passed
    assert check(traced.add_all, [x, x, x]) == passed
    assert check(traced.count_up, 3) == (*KERNEL_CHECKS, "opcheck")


def test_a_second_derivative_is_checked_only_where_it_has_formulas(traced, monkeypatch):
    monkeypatch.setattr("opwright._checks.pytorch.check_routes", lambda call: None)
    x = torch.randn(3)
    assert check(traced.square, x)[-3:] == ("func.grad", "tangents", "batchable")
    assert "func.grad" in check(traced.times, x, x)
    with pytest.raises(AssertionError, match="wrong second derivative"):
        check(traced.square_linearly, x)


def test_a_fault_with_empty_tensors_is_the_kernels(traced):
    with pytest.raises(AssertionError, match="with empty tensors, faulty on cpu writes out of"):
        check(traced.faulty, MATRIX, "overruns when empty")


def test_a_route_that_gives_other_values_is_caught(traced):
    with torch.library._scoped_library("traced", "FRAGMENT") as library:
        torch.library.register_vmap("traced::not_", lambda info, axes, x: (-x, 0), lib=library)
        with pytest.raises(AssertionError, match="between a plain call and vmap: result differs"):
            check(traced.not_, torch.ones(3))


def test_a_faulty_cuda_kernel_is_caught(project):
    code = f"""
        import sys
        sys.path.insert(0, {str(build_package(project.root, "traced"))!r})
        sys.modules["torch"] = sys.modules["jax"] = None
        import numpy, traced
        from opwright.testing import check
        for fault in ("none", "cuda differs", "cuda skips"):
            try:
                print(check(traced.faulty, numpy.arange(12.0).reshape(3, 4), fault))
            except AssertionError as error:
                print(error)
    """
    right, differs, skips = project.python(code).splitlines()
    assert right == str((*KERNEL_CHECKS, "devices"))
    assert "CPU and CUDA disagree" in differs
    assert "on cuda leaves part of a result unwritten" in skips


def test_another_function_is_refused():
    with pytest.raises(TypeError, match="not a function that Opwright generated"):
        check(np.add, 1, 2)
