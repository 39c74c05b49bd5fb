"""Arrays that are known only through DLPack: JAX, another package, and any producer."""

import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

import opwright as ow
from tests.python.exchange.structures import DELETER, Producer, sizes
from tests.python.samples import read_only


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [[0, 1, 2], [3, 4, 5]]),
        ({"minor": 99, "byte_offset": 8}, [[2, 3, 4], [5, 6, 7]]),
        ({"strides": sizes(-4, 1), "byte_offset": 16}, [[4, 5, 6], [0, 1, 2]]),
        ({"data": None, "shape": sizes(2, 0)}, [[], []]),
        ({"ndim": 0, "shape": None}, 0),
        ({"device_type": 3}, [[0, 1, 2], [3, 4, 5]]),
    ],
)
def test_every_legal_description_is_read_and_deleted_once(fields, expected):
    producer = Producer(**fields)
    tensor = ow.from_dlpack(producer)
    assert (tensor.tolist(), len(producer.deletions)) == (expected, 0)
    del tensor
    assert len(producer.deletions) == 1


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"major": 2}, BufferError, "DLPack 2"),
        ({"device_type": 8}, BufferError, "device type 8"),
        ({"lanes": 4}, TypeError, "4 lanes"),
        ({"data": None, "byte_offset": 8}, ValueError, "no storage"),
        ({"byte_offset": 1}, ValueError, "misaligned"),
        ({"ndim": -1}, ValueError, "-1 dimensions"),
        ({"shape": None}, ValueError, "no shape"),
        ({"shape": sizes(-2, 3), "strides": sizes(3, 1)}, ValueError, "negative size"),
        ({"strides": sizes(2**62, 1)}, ValueError, "too large"),
    ],
)
def test_a_bad_description_is_refused_and_deleted_once(fields, error, cause):
    producer = Producer(**fields)
    with pytest.raises(error, match=cause):
        ow.from_dlpack(producer)
    assert len(producer.deletions) == 1


def test_a_deleter_may_be_null():
    producer = Producer(deleter=DELETER())
    assert ow.clone(producer).tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("flags", [1, 2], ids=["read-only", "a copy"])
def test_a_write_that_is_forbidden_or_would_be_lost_is_refused(flags):
    producer = Producer(flags=flags)
    with pytest.raises(ValueError, match="read-only"):
        ow.fill_(producer, 9)
    assert list(producer.values) == list(range(8))


def test_a_producer_from_before_versions_is_read_and_written():
    class Old:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, stream=None):
            return array.__dlpack__(stream=stream)

    array = np.zeros(2)
    ow.fill_(Old(), 3)
    assert array.tolist() == [3, 3]


def test_a_result_comes_from_the_producers_array_namespace():
    class Foreign(Producer):
        def __array_namespace__(self):
            return np

    assert type(ow.clone(Foreign())) is np.ndarray
    assert type(ow.clone(Producer())) is ow.Tensor


def test_jax_arrays_go_in_without_a_copy_and_come_back(guest):
    array = jnp.arange(3.0)
    assert guest.address(array) == array.unsafe_buffer_pointer()
    results = guest.twice(array), guest.reversed(array), ow.to(array, jnp.bfloat16)
    assert all(isinstance(result, jax.Array) for result in results)
    assert [result.tolist() for result in results] == [[0, 2, 4], [2, 1, 0], [0, 1, 2]]
    assert ow.expand(array, (2, 3)).tolist() == [[0, 1, 2]] * 2


def test_a_jax_array_is_never_written_nor_a_result_narrowed(guest):
    array = jnp.zeros(2)
    with pytest.raises(ValueError, match="read-only"):
        guest.increment_(array)
    with pytest.raises(TypeError, match="jax_enable_x64"):
        ow.to(array, ow.float64)


def test_a_traced_jax_array_is_refused_where_its_data_is_needed():
    with pytest.raises(TypeError, match="being traced has no data"):
        jax.jit(ow.from_dlpack)(jnp.zeros(2))
    with pytest.raises(NotImplementedError, match=r"JAX cannot trace opwright\.clone"):
        jax.jit(ow.clone)(jnp.zeros(2))


def test_another_packages_tensor_is_shared_as_it_is_and_comes_back(guest):
    ours = ow.from_dlpack(np.arange(3, dtype=np.float32)[::-1])
    assert guest.address(ours) == ours.data_ptr()
    assert guest.increment_(ours) is ours
    assert type(guest.twice(ours)) is ow.Tensor
    assert guest.twice(ours).tolist() == [6, 4, 2]
    assert type(ow.clone(guest.from_dlpack(ours))) is guest.Tensor
    assert not guest.from_dlpack(ow.from_dlpack(read_only(np.ones(1)))).numpy().flags.writeable


@pytest.mark.parametrize("share", [np.asarray, torch.from_numpy, ow.from_dlpack])
def test_a_long_chain_of_views_is_released_without_overflowing_the_stack(guest, share):
    root = np.ones(2)
    reference = weakref.ref(root)
    view = share(root)
    del root
    for _ in range(100_000):
        view = guest.alias(view)
    assert view.tolist() == [1, 1]
    del view
    assert reference() is None
