"""Nothing counts elements or bytes in 32 bits."""

import numpy as np

import opwright as ow

ROWS, COLUMNS = 2**16 + 1, 2**15 + 3


def test_a_cast_of_more_than_2_to_the_31_elements():
    # Untouched zeros take no memory.
    values = np.zeros(ROWS * COLUMNS, np.uint8)
    marks = [0, 2**31 - 1, 2**31, values.size - 1]
    values[marks] = 7
    result = ow.to(values, bool)
    assert result[marks].all()
    assert np.count_nonzero(result) == len(marks)


def test_a_transpose_of_more_than_2_to_the_31_elements():
    values = np.zeros((ROWS, COLUMNS), np.uint8)
    values[-1] = np.arange(COLUMNS) % 251
    values[:100, -1] = np.arange(100)
    result = ow.contiguous(values.T)
    assert result.flags.c_contiguous
    assert np.array_equal(result[:, -1], values[-1])
    assert np.array_equal(result[-1], values[:, -1])
