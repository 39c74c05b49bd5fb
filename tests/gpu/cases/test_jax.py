"""JAX's compiler and donation around an operator. A rehearsal runs these on the CPU."""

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
