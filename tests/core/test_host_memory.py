"""CPU memory is aligned, reused, bounded and given back."""

import os
from pathlib import Path

import pytest

import opwright as ow

MIB = 2**20
LIMIT = 256 * MIB


@pytest.fixture(autouse=True)
def _start_empty():
    ow.empty_cache()


def block(size):
    return ow.empty(size, dtype=ow.uint8)


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_blocks_of_every_size_are_aligned_and_apart():
    sizes = [*range(1, 200), *(2**k + d for k in range(8, 23) for d in (-1, 0, 1))]
    blocks = sorted((block(size) for size in sizes), key=ow.Tensor.data_ptr)
    assert {b.data_ptr() % 64 for b in blocks} == {0}
    assert all(
        blocks[i].data_ptr() + len(blocks[i]) <= b.data_ptr() for i, b in enumerate(blocks[1:])
    )


def test_a_freed_block_serves_a_request_of_nearly_its_size():
    address = block(4 * MIB).data_ptr()
    assert ow.memory_cached() == 4 * MIB
    again = block(4 * MIB - 1000)
    assert (again.data_ptr(), ow.memory_cached()) == (address, 0)


def test_the_cache_drops_its_oldest_blocks_to_stay_within_its_bound():
    for size in range(8, 130, 8):
        newest = block(size * MIB).data_ptr()
        assert size * MIB <= ow.memory_cached() <= LIMIT
    assert block(128 * MIB).data_ptr() == newest


def test_the_cache_holds_a_bounded_number_of_blocks():
    blocks = [block(2**16) for _ in range(1000)]
    del blocks
    assert ow.memory_cached() == 128 * 2**16


def test_a_block_beyond_the_bound_empties_the_cache_and_never_enters_it():
    block(MIB)
    block(LIMIT + 1)
    assert ow.memory_cached() == 0


def test_empty_cache_returns_memory_to_the_system():
    ow.ones(64 * MIB, dtype=ow.uint8)
    before = resident_bytes()
    ow.empty_cache()
    assert ow.memory_cached() == 0
    assert before - resident_bytes() > 60 * MIB


@pytest.mark.parametrize("size", [2**50, 2**63 - 1])
def test_a_failed_allocation_is_a_memory_error(size):
    with pytest.raises(MemoryError, match=f"{size} bytes"):
        block(size)
