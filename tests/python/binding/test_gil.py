"""When a kernel runs without the GIL."""

import numpy as np
import pytest

SMALL, LARGE = np.zeros(4), np.zeros(2**20)


def ever(call):
    """Whether a kernel finds the GIL held, given more than enough calls to be judged quick."""
    return any(call() for _ in range(1000))


def test_a_quick_operator_keeps_it_until_an_argument_or_an_allocation_is_large(ops):
    assert ever(lambda: ops.holds_gil(SMALL))
    assert not ops.holds_gil(LARGE)
    assert not ops.holds_gil(SMALL, allocate=2**20)
    assert ops.holds_gil(SMALL)


def test_an_operator_that_is_slow_with_no_large_argument_releases_it(ops):
    assert not any(ops.slow_holds_gil() for _ in range(40))


def test_a_view_of_a_large_tensor_keeps_it_unless_it_allocates(ops):
    assert ever(lambda: ops.view_holds_gil(LARGE) is not None)
    assert ops.view_holds_gil(LARGE, allocate=2**20) is None


def test_the_schema_has_the_last_word(ops):
    assert ops.always_holds_gil(LARGE)
    assert not ever(ops.never_holds_gil)


def test_an_error_raised_without_it_reaches_python(ops):
    with pytest.raises(ValueError, match="n < 100"):
        ops.tripled(np.zeros(2**20, np.float32))
