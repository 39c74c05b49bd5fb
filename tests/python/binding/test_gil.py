"""When a kernel runs without the GIL."""

import numpy as np
import pytest

SMALL, LARGE = np.zeros(4), np.zeros(2**20)


def test_a_quick_operator_keeps_it_until_an_argument_or_an_allocation_is_large(ops):
    assert ops.holds_gil(SMALL)
    assert not ops.holds_gil(LARGE)
    assert not ops.holds_gil(SMALL, allocate=2**20)
    assert ops.holds_gil(SMALL)


def test_the_limit_is_8192_elements(ops):
    assert [ops.holds_gil(np.zeros(size)) for size in (8191, 8192)] == [True, False]


def test_the_time_that_earlier_calls_took_changes_nothing(ops):
    assert all(ops.slow_holds_gil() for _ in range(40))


def test_a_view_of_a_large_tensor_keeps_it_unless_it_allocates(ops):
    assert ops.view_holds_gil(LARGE) is not None
    assert ops.view_holds_gil(LARGE, allocate=2**20) is None


def test_the_schema_has_the_last_word(ops):
    assert ops.always_holds_gil(LARGE)
    assert not ops.never_holds_gil()


def test_an_error_raised_without_it_reaches_python(ops):
    with pytest.raises(ValueError, match="n < 100"):
        ops.tripled(np.zeros(2**20, np.float32))
