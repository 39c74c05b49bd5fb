"""Each run of a call site is the call that it was given."""

import importlib
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

RUNS = 20


def vector(seed, size=3):
    return np.random.default_rng(seed).integers(1, 9, size).astype("f4")


def test_each_run_reads_its_own_buffers_even_if_the_first_had_one_twice(hosted):
    weigh, first = jax.jit(hosted.weigh), jax.numpy.asarray(vector(0))
    kept = [(weigh(first, first), first**3)]
    for seed in range(RUNS):
        x, weight = vector(seed), vector(seed + RUNS)
        kept.append((weigh(x, weight), x * x * weight))
    for actual, expected in kept:
        np.testing.assert_array_equal(actual, expected)


def test_sites_keep_their_own_numbers(hosted):
    count = 30
    sites = jax.jit(lambda x, w: [hosted.weigh(x, w, by=by) for by in range(count)])
    for seed in range(RUNS):
        x, weight = vector(seed), vector(seed + 1)
        np.testing.assert_array_equal(sites(x, weight), np.outer(range(count), x * x * weight))


def test_one_exported_program_serves_changing_shapes(hosted):
    spec = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), "f4")
    allowed = importlib.import_module("hosted.jax").disabled_checks
    program = jax.export.export(jax.jit(hosted.running_sum), disabled_checks=allowed)(spec)
    for seed in range(RUNS):
        x = vector(seed, 1 + seed % 3)
        np.testing.assert_array_equal(program.call(x), np.cumsum(x))


def test_a_result_that_has_to_be_copied_is_copied_every_time(hosted):
    to_last = jax.jit(hosted.to_last)
    for seed in range(3):
        image = vector(seed, (1, 2, 3, 4))
        np.testing.assert_array_equal(to_last(image), image)


def test_a_kernels_error_arrives_from_a_later_run(hosted):
    root = jax.jit(hosted.root)
    for _ in range(RUNS):
        assert root(np.array([4], "f4")) == 2
    # A function that JAX has run before reports through its quick path, as a ValueError.
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="-4 has no root"):
        root(np.array([-4], "f4")).block_until_ready()
    assert root(np.array([9], "f4")) == 3


def test_a_tensor_that_the_kernel_keeps_stays_valid_and_is_not_the_next(hosted):
    recall = jax.jit(lambda x: hosted.recall(x + 1) * 1)
    seen = [recall(np.array([n, 10 * n], "f4")).tolist() for n in (1, 2, 3, 4)]
    assert seen[1:] == [[3, 11, 2], [4, 21, 3], [5, 31, 4]]


def test_threads_run_one_site_at_once(hosted):
    running_sum = jax.jit(hosted.running_sum)
    inputs = [vector(seed, 1000) for seed in range(RUNS)]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(running_sum, inputs)), np.cumsum(inputs, 1))
