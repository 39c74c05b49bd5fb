"""JAX's compiler and donation around an operator. A rehearsal runs these on the CPU."""

import importlib
import os

import pytest
import visitor

jax = pytest.importorskip("jax")
if os.environ["OPWRIGHT_VISIT_DEVICE"] == "cuda" and jax.default_backend() != "gpu":
    pytest.skip("JAX was built without CUDA", allow_module_level=True)

SIZE = 2**20


def full(value):
    return jax.numpy.full(SIZE, value, "float32")


def values(array):
    return {float(array.min()), float(array.max())}


def test_an_array_that_an_eager_call_has_read_can_be_donated():
    parameters = full(3)
    result = visitor.gain(parameters)
    updated = jax.jit(lambda x: x + 1, donate_argnums=0)(parameters)
    assert (values(result), values(updated), parameters.is_deleted()) == ({6}, {4}, True)


def test_a_call_under_jit_is_in_order_with_xlas_own_work():
    step = jax.jit(lambda x: visitor.gain(x + 1, 3.0) - 2, donate_argnums=0)
    x = full(0)
    for _ in range(5):
        x = step(x)
    assert values(x) == {121}


def test_a_write_under_jit_changes_only_a_donated_buffer():
    gain_ = importlib.import_module("visitor.jax").gain_
    kept, donated = full(3), full(3)
    assert values(jax.jit(gain_)(kept)) == {6}
    assert values(jax.jit(gain_, donate_argnums=0)(donated)) == {6}
    assert (values(kept), donated.is_deleted()) == ({3}, True)


def test_a_kernel_allocates_under_jit():
    assert values(jax.jit(lambda x: visitor.doubled_often(x, 4))(full(3))) == {48}


def test_a_gradient_under_jit():
    assert values(jax.jit(jax.grad(lambda x: visitor.gain(x, 3.0).sum()))(full(1))) == {3}
