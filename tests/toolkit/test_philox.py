"""Philox gives the published numbers, on any device and with any number of threads."""

import numpy as np
import pytest

# The known answers that its authors give for philox4x32-10: counter, key and result.
VECTORS = [
    ("00000000 " * 4, "00000000 " * 2, "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
    ("ffffffff " * 4, "ffffffff " * 2, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
    (
        "243f6a88 85a308d3 13198a2e 03707344",
        "a4093822 299f31d0",
        "d16cfe09 94fdcceb 5001e420 24126ea1",
    ),
]


def words(text):
    return np.array([int(word, 16) for word in text.split()], np.uint32)


@pytest.fixture
def draw(kit, device):
    def rows(shape, dtype, seed=5, stream=0, block=0):
        out = device.put(np.zeros(shape, dtype))
        kit.philox(out, seed, stream, block)
        return device.get(out)

    return rows


@pytest.mark.parametrize(("counter", "key", "expected"), VECTORS)
def test_the_known_answers(draw, counter, key, expected):
    block, stream = words(counter).view(np.int64)
    found = draw((1, 4), np.uint32, words(key).view(np.int64)[0], stream, block)
    np.testing.assert_array_equal(found[0], words(expected))


def test_a_stream_runs_on_into_its_next_block(draw):
    whole = draw((3, 12), np.uint32, block=2**32 - 1)
    np.testing.assert_array_equal(whole[2, 4:], draw((1, 8), np.uint32, stream=2, block=2**32)[0])


def test_uniform_numbers_are_the_leading_bits(draw):
    bits = draw((1000, 6), np.uint32).astype(np.uint64)
    np.testing.assert_array_equal(draw((1000, 6), np.float32), (bits >> 8) / 2**24)
    pairs = bits[:, ::2] << 32 | bits[:, 1::2]
    np.testing.assert_array_equal(draw((1000, 3), np.float64), (pairs >> 11) / 2**53)
