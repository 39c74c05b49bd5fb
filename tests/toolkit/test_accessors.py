"""Accessors, accumulator types and the dtype switch."""

import numpy as np
import pytest


@pytest.mark.parametrize(
    ("dtype", "wide"), [("float16", "float32"), ("float64", "float64"), ("int8", "int64")]
)
@pytest.mark.parametrize("weighted", [True, False])
def test_an_accessor_follows_any_strides(kit, device, dtype, wide, weighted):
    rng = np.random.default_rng(0)
    x = rng.integers(-100, 100, (300, 4, 10)).astype(dtype).transpose(1, 2, 0)[::-1, ::2]
    weight = rng.integers(0, 9, 600).astype(dtype)[::2]
    sums = device.get(kit.weighted_rows(device.put(x), device.put(weight) if weighted else None))
    assert sums.dtype == wide
    np.testing.assert_array_equal(sums, (x.astype(wide) * (weight if weighted else 1)).sum(-1))


@pytest.mark.parametrize(
    ("shape", "dtype", "error", "message"),
    [
        ((2, 3), "float64", ValueError, r"accessor has rank 3, but the tensor has shape \(2, 3\)"),
        (
            (1, 1, 1),
            "float32",
            TypeError,
            "does not take dtype float32, only float16, float64, int8",
        ),
    ],
)
def test_another_rank_or_dtype_is_refused(kit, device, shape, dtype, error, message):
    with pytest.raises(error, match=message):
        kit.weighted_rows(device.put(np.ones(shape, dtype)), None)


def test_an_accessor_does_not_misread_another_dtype(kit):
    with pytest.raises(TypeError, match="another dtype than this tensor's int32"):
        kit.element(np.ones((1, 1), np.int32), 0, 0)


@pytest.mark.parametrize(("row", "column", "size"), [(2, 0, 2), (-1, 0, 2), (0, 3, 3), (1, -1, 3)])
def test_a_debug_build_checks_each_index(kit, row, column, size):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    assert kit.element(x, 1, 2) == 5
    with pytest.raises(IndexError, match=f"is outside a dimension of size {size}"):
        kit.element(x, row, column)


def test_sums_are_kept_in_a_wide_type(kit):
    widened = {"bool": "int64", "uint8": "int64", "int32": "int64"}
    widened |= {"float8_e5m2": "float32", "bfloat16": "float32"}
    for name in [*widened, "uint64", "float32", "float64", "complex64"]:
        assert kit.accumulator(name) == getattr(kit, widened.get(name, name))
