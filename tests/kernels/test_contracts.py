"""What `dtypes`, `tensors` and `requires` accept, allocate and say."""

import itertools
import re

import numpy as np
import pytest


def f32(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float32)


def refused(error, message):
    return pytest.raises(error, match=re.escape(message))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("leading", [(), (3,), (2, 0), (2, 1, 3)])
def test_the_instance_for_each_dtype_runs(lab, dtype, leading):
    x, weight = f32(*leading, 8).astype(dtype), f32(8).astype(dtype)
    exact = x.astype(float) / np.sqrt((x.astype(float) ** 2).mean(-1, keepdims=True) + 1e-6)
    result = lab.rms_norm(x, weight)
    assert result.dtype == dtype
    np.testing.assert_allclose(result, exact * weight, rtol=4 * np.finfo(dtype).eps)


@pytest.mark.parametrize(
    ("x", "weight", "error", "message"),
    [
        (
            f32(2, 768),
            f32(512),
            ValueError,
            "weight has shape (512,), expected (d,) where d = 768, from x.shape[-1]",
        ),
        (np.array(1, np.float32), f32(4), ValueError, "x has shape (), expected (..., d)"),
        (f32(4), f32(1, 4), ValueError, "weight has shape (1, 4), expected (d,)"),
        (
            np.zeros(4, np.int32),
            f32(4),
            TypeError,
            "x has dtype int32, expected T in [float32, float16, float64]",
        ),
        (
            f32(4),
            np.zeros(4),
            TypeError,
            "weight has dtype float64, expected T = float32, from x.dtype",
        ),
        (
            f32(4, 4).T,
            f32(4),
            ValueError,
            "x has shape (4, 4) and strides (1, 4), expected it to be contiguous",
        ),
        (
            f32(6),
            f32(6),
            ValueError,
            "requires d % 4 == 0, which is false where d = 6, from x.shape[-1]",
        ),
    ],
)
def test_a_violation_says_what_was_expected_and_why(lab, x, weight, error, message):
    with refused(error, f"rms_norm(): {message}"):
        lab.rms_norm(x, weight)


@pytest.mark.parametrize("eps", [0.0, -1.0, float("nan")])
def test_a_requirement_may_use_a_float(lab, eps):
    with refused(ValueError, "requires eps > 0, which is false where eps = "):
        lab.rms_norm(f32(4), f32(4), eps=eps)


def test_variables_declared_together_allow_only_their_combinations(lab):
    def call(*dtypes, function=lab.type_sizes):
        return function(*(lab.blank([1], dtype=dtype) for dtype in dtypes))

    assert call("float16", "uint8", "int64") == "2 1 8"
    assert call("float64", "float8_e8m0fnu") == "8 1 4"
    assert call("float16", "float16", "int64") == "specialised"
    assert call("complex128", "int16", function=lab.type_sizes_wide) == "16 2 1"
    with refused(TypeError, "expected B in [float8_e8m0fnu] where A = float64, from a.dtype"):
        call("float64", "uint8")


def test_a_name_is_solved_for(lab):
    assert lab.halves(f32(2, 7)).shape == (2, 3)
    assert lab.halves(f32(1)).shape == (0,)
    for size in (0, 6):
        with refused(ValueError, f"expected (..., 2 * d + 1), but no whole d gives {size}"):
            lab.halves(f32(size))


def test_alternative_shapes_may_depend_on_a_later_tensor(lab):
    assert lab.heads(f32(5, 12), f32(9, 4)).shape == (5, 3, 4)
    assert lab.heads(f32(5, 3, 4), f32(9, 4)).shape == (5, 3, 4)
    assert lab.heads(f32(5, 0), f32(9, 0)).shape == (5, 0, 0)
    with refused(ValueError, "d = 5, from table.shape[1], but no whole h gives 12"):
        lab.heads(f32(5, 12), f32(9, 5))
    with refused(ValueError, "q has shape (5, 3, 4), expected (n, h * d) or (n, h, d)"):
        lab.heads(f32(5, 3, 4), f32(9, 5))
    with refused(ValueError, "q has shape (5, 12), expected (n, h * d)"):
        lab.heads(f32(5, 12), f32(9, 0))


def test_an_optional_tensor_is_checked_only_when_present(lab):
    for scale in (None, f32(5), f32(1), np.zeros((5, 2), np.int8)):
        assert lab.heads(f32(5, 4), f32(1, 4), scale).shape == (5, 1, 4)
    with refused(ValueError, "scale has shape (2,), expected (n,) or (1,) where n = 5"):
        lab.heads(f32(5, 4), f32(1, 4), f32(2))
    with refused(TypeError, "scale has dtype float64, expected float32 or int8"):
        lab.heads(f32(5, 4), f32(1, 4), np.zeros(5))
    with refused(ValueError, "requires k < 3"):
        lab.heads(f32(5, 4), f32(1, 4), np.zeros((5, 3), np.int8))


def test_results_are_sized_and_typed_by_arguments(lab):
    result = lab.sized([2, 1], 7, 2, dtype="int16")
    assert (result.shape, result.dtype) == ((2, 1, 14, 3, 1, 4, 2), lab.int16)
    assert lab.sized([], 1, 1).dtype == lab.float32


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], 2**62, 4), "overflows int64"),
        (([], 1, 0), "divides by zero"),
        (([], -1, 1), "negative"),
        (([-2], 1, 1), "negative"),
    ],
)
def test_a_size_that_cannot_be_is_a_value_error(lab, arguments, message):
    with refused(ValueError, message):
        lab.sized(*arguments)


def test_division_is_pythons(lab):
    values = [-(2**63), -7, -6, -1, 0, 1, 3, 7, 2**63 - 1]
    for a, b in itertools.product(values, values):
        if (a, b) == (-(2**63), -1):
            with refused(ValueError, "overflows"):
                lab.arithmetic(a, b, 0, 0, 0)
        elif b == 0:
            lab.arithmetic(a, b, 0, 0, 0)
        else:
            lab.arithmetic(a, b, a // b, a % b, -(-a // b))
            with refused(ValueError, "which is false"):
                lab.arithmetic(a, b, (a // b) ^ 1, a % b, -(-a // b))


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ({"mode": "exact"}, {"mode": "slow"}),
        ({"dtype": "float16", "limit": 1}, {"dtype": "float16"}),
        ({"limit": 10}, {"limit": 11}),
        ({"value": -0.25}, {"value": -1}),
    ],
)
def test_requirements_may_use_any_plain_argument(lab, good, bad):
    lab.options(**good)
    with refused(ValueError, "options(): requires"):
        lab.options(**bad)


def aligned_zeros(rows, columns):
    block = np.zeros(rows * columns + 8, np.float32)
    start = -block.ctypes.data % 16 // 4
    return block[start : start + rows * columns].reshape(rows, columns)


def test_a_mutable_argument_is_written_in_place_and_returned(lab):
    cache, rows = aligned_zeros(4, 8)[:, :3], f32(2, 3)
    assert lab.scatter_rows(cache, rows, np.array([3, 0])) is cache
    np.testing.assert_array_equal(cache[[3, 0]], rows)
    assert not cache[1:3].any()


def test_modifiers_are_enforced(lab, meta):
    cache, slots = aligned_zeros(4, 8), np.array([0, 1])
    with refused(ValueError, "cache has strides (8, 2), expected (_, 1)"):
        lab.scatter_rows(cache[:, ::2], f32(2, 4), slots)
    with refused(ValueError, "rows has strides (9, 1), expected (d, 1) where d = 8"):
        lab.scatter_rows(cache, f32(2, 9)[:, :8], slots)
    with refused(ValueError, "cache starts 4 bytes past a multiple of 16"):
        lab.scatter_rows(cache[:, 1:], f32(2, 7), slots)
    with refused(RuntimeError, "slots is on meta, expected cpu"):
        lab.scatter_rows(meta(4, 8), meta(2, 8), meta(2, dtype="int64"))
    assert lab.scatter_rows(meta(4, 8), meta(2, 8), slots).is_meta
    lab.scatter_rows(cache, f32(1, 9)[:, :8], slots[:1])


def test_a_kernels_own_check_is_a_value_error(lab):
    with refused(ValueError, "there is no slot 9"):
        lab.scatter_rows(aligned_zeros(1, 4), f32(1, 4), np.array([9]))


def test_zeroed_results_start_from_zero_even_when_supplied(lab):
    x = np.array([0, 1, 1, 5])
    out = (np.full(3, 9), np.array(9))
    for counts, total in (lab.histogram(x, 3), lab.histogram(x, 3, out=out), out):
        assert (counts.tolist(), total.item()) == ([1, 2, 1], 7)


def test_a_result_marked_cpu_stays_there(lab, meta):
    x, out = meta(4, dtype="int64"), (meta(3, dtype="int64"), lab.blank([], dtype="int64"))
    for counts, total in (lab.histogram(x, 3), lab.histogram(x, 3, out=out)):
        assert (counts.is_meta, total.is_cpu) == (True, True)


def test_out_is_filled_and_returned(lab):
    x, weight, out = f32(2, 4), f32(4), np.empty((2, 4), np.float32)
    assert lab.rms_norm(x, weight, out=out) is out
    np.testing.assert_array_equal(out, lab.rms_norm(x, weight))


def test_an_unfit_out_is_refused(lab):
    x, weight = f32(4, 4), f32(4)
    with refused(ValueError, "out has shape (3, 4), expected (..., d) where ... = (4,), from x"):
        lab.rms_norm(x, weight, out=f32(3, 4))
    with refused(TypeError, "out has dtype float64"):
        lab.rms_norm(x, weight, out=np.zeros((4, 4)))
    with refused(ValueError, "contiguous"):
        lab.rms_norm(x, weight, out=f32(4, 4).T)


def test_out_may_be_an_input(lab):
    x, weight = f32(4, 4), f32(4)
    expected = lab.rms_norm(x, weight)
    np.testing.assert_array_equal(lab.rms_norm(x, weight, out=x), expected)


def test_meta_gives_shapes_without_a_kernel(lab, meta):
    result = lab.rms_norm(meta(2**20, 2**20, dtype="float16"), meta(2**20, dtype="float16"))
    assert (result.shape, result.dtype, result.is_meta) == ((2**20, 2**20), lab.float16, True)
    with refused(ValueError, "weight has shape"):
        lab.rms_norm(meta(4), meta(8))


def test_the_kernel_returns_what_depends_on_the_data(lab, meta):
    x = f32(20)
    kept, mask, count = lab.positives(x)
    np.testing.assert_array_equal(kept, x[x > 0])
    np.testing.assert_array_equal(mask, x > 0)
    assert count == (x > 0).sum()
    with refused(TypeError, "result0 has dtype int32, expected float32"):
        lab.positives(x, cheat=True)
    with refused(NotImplementedError, "Meta"):
        lab.positives(meta(3))
