"""Copies between any two layouts put each element in its place and touch nothing else."""

import ctypes
import itertools
import mmap

import numpy as np
import pytest

import opwright as ow

# No cast at each element size, then casts that widen, narrow and take two steps.
PAIRS = [
    *[(name, name) for name in ("u1", "f2", "f4", "c8", "c16")],
    ("u1", "f4"),
    ("f4", "f2"),
    ("f8", "f2"),
    ("i1", "c16"),
    ("c16", "u1"),
]
every_pair = pytest.mark.parametrize(("source", "target"), PAIRS)
pytestmark = pytest.mark.filterwarnings("ignore:.*imaginary part")


def numbers(shape, dtype):
    """Values that every dtype holds, repeating with a prime period that no tile shares."""
    period = np.random.default_rng(0).integers(1, 128, 10007).astype(dtype)
    return np.resize(period, shape)


def check_copy(values, target, view=lambda array: array, shape=None):
    """Copy into `view` of a zeroed array, and compare the whole of it with NumPy's result."""
    actual, expected = (np.zeros(shape or values.shape, target) for _ in range(2))
    view(expected)[...] = values
    ow.copy_(view(actual), values)
    assert np.array_equal(actual.view(np.uint8), expected.view(np.uint8)), values.strides


def random_view(rng, shape):
    """A larger shape, and a function that takes a permuted, sliced view of `shape` out of it."""
    order = rng.permutation(len(shape))
    steps = rng.choice([1, 1, 1, 1, -1, 2, 3], len(shape))
    margins = rng.choice([0, 0, 1], len(shape))
    larger = np.abs(steps) * shape + margins
    cuts = tuple(slice(m, None, s) for m, s in zip(margins, np.abs(steps), strict=True))
    flips = tuple(slice(None, None, sign) for sign in np.sign(steps))
    return tuple(larger[order]), lambda array: array.transpose(np.argsort(order))[cuts][flips]


@every_pair
def test_transposes_of_every_size_around_a_block(source, target):
    sizes = (2, 3, 4, 5, 8, 15, 16, 17, 32, 33, 70, 512)
    for shape in itertools.product(sizes, sizes):
        check_copy(numbers(shape, source).T, target)


@every_pair
def test_every_permutation_of_four_dimensions(source, target):
    for shape in ((2, 3, 37, 41), (3, 64, 8, 16), (300, 2, 2, 3)):
        values = numbers(shape, source)
        for order in itertools.permutations(range(4)):
            check_copy(values.transpose(order), target)


@every_pair
def test_random_views_on_both_sides(source, target):
    rng = np.random.default_rng(2)
    for _ in range(100):
        shape = rng.choice([1, 2, 3, 4, 7, 16, 33, 130, 700, 9000], rng.integers(1, 5))
        while shape.prod() > 30000:
            shape[shape.argmax()] //= 3
        source_shape, source_view = random_view(rng, shape)
        target_shape, target_view = random_view(rng, shape)
        check_copy(source_view(numbers(source_shape, source)), target, target_view, target_shape)


@every_pair
def test_broadcast_sources(source, target):
    for shape in ((), (70,), (50, 1), (3, 1, 1), (3, 1, 70)):
        check_copy(np.broadcast_to(numbers(shape, source), (3, 50, 70)), target)


@pytest.fixture(scope="module")
def fenced_page():
    """A page between two that fault when touched."""
    pages = np.frombuffer(mmap.mmap(-1, 3 * mmap.PAGESIZE), np.uint8).reshape(3, -1)
    for fence in pages[::2]:
        address = ctypes.c_void_p(fence.ctypes.data)
        assert ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
    return pages[1]


@every_pair
def test_vector_loops_read_nothing_beyond_the_source(fenced_page, source, target):
    page = fenced_page.view(source)
    page[:] = numbers(page.shape, source)
    for count in (7, 16, 32, 33, 64):
        for step in (1, 2, 3, 4):
            span = (count - 1) * step + 1
            for part in (page[:span], page[-span:]):
                check_copy(part[::step], target)
                check_copy(part[::-step], target)
            for part in (page[: count * step], page[-count * step :]):
                check_copy(part.reshape(count, step).T, target)
                check_copy(part.reshape(step, count).T, target)


# Each result has just over the 8 MiB from which it is written past the caches.
LARGE_SOURCES = {
    "contiguous": lambda n, dtype: numbers(n + 1, dtype)[1:],
    "transposed": lambda n, dtype: numbers((2048, n // 2048 + 1), dtype).T,
    "transposed, odd": lambda n, dtype: numbers((2051, n // 2051 + 1), dtype).T,
    "to channels last": lambda n, dtype: numbers((3, n // 3 + 1), dtype).T,
    "from channels last": lambda n, dtype: numbers((n // 3 + 1, 3), dtype).T,
    "every second": lambda n, dtype: numbers(2 * n, dtype)[::2],
    "cropped": lambda n, dtype: numbers((n // 99 + 1, 101), dtype)[:, 1:-1],
    "filled": lambda n, dtype: np.broadcast_to(numbers((), dtype), n),
}


@pytest.mark.threaded
@pytest.mark.parametrize("layout", LARGE_SOURCES)
@pytest.mark.parametrize(("source", "target"), [("u1", "u1"), ("u1", "f4"), ("f8", "c8")])
def test_large_results(layout, source, target):
    values = LARGE_SOURCES[layout](2**23 // np.dtype(target).itemsize + 5, source)
    assert np.array_equal(ow.contiguous(ow.to(values, np.dtype(target))), values)
    check_copy(values, target, lambda array: array[3:-3].reshape(values.shape), (values.size + 6,))


@pytest.mark.threaded
def test_a_large_strided_target_keeps_its_gaps():
    values = numbers((1031, 1033), "f4").T
    check_copy(values, "f8", lambda array: array[:, ::2], (1033, 2062))
    check_copy(values, "f8", lambda array: array[:, 1:-1], (1033, 1033))


def test_complex_data_aligned_only_to_its_parts():
    values = numbers((1100, 1000), "c8").T
    memory = np.zeros(2 * values.size + 2, "f4")
    target = memory[1:-1].view("c8").reshape(values.shape)
    ow.copy_(target, values)
    assert np.array_equal(target, values)
    assert memory[0] == memory[-1] == 0
    assert np.array_equal(ow.contiguous(target.T), values.T)


@pytest.mark.parametrize(("source", "target"), [("u1", "u1"), ("i1", "f4"), ("f8", "f4")])
def test_a_large_copy_in_order_into_memory_that_is_in_use(source, target):
    values = numbers(2**24 // np.dtype(source).itemsize + 6, source)[1:]
    memory = np.ones(values.size + 6, target)
    ow.copy_(memory[3:-3], values)
    assert np.array_equal(memory[3:-3], values)
    assert memory[2] == memory[-3] == 1
