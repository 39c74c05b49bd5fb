"""The generated CPU loop agrees with NumPy however its operands lie in memory."""

import ml_dtypes
import numpy as np
import pytest

VIEWS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1, ::-3],
    "short rows": lambda x: x.T[:, :3],
    "short dense rows": lambda x: x[:, :1600].reshape(7, 32, 50)[..., :45],
    "permuted": lambda x: x[:, :1591].reshape(7, 37, 43).transpose(0, 2, 1),
    "offset": lambda x: x[1:, 1:],
    "repeated": lambda x: np.broadcast_to(x[:, :1], x.shape),
    "scalar": lambda x: x[0, 0, ...],
    "empty": lambda x: x[:0],
}


def values(dtype, *shape):
    return (np.random.default_rng(1).standard_normal(shape) * 9).astype(dtype)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64])
def test_small_floats_compute_in_float32_and_round_once(lab, dtype, view):
    x = VIEWS[view](values(dtype, 7, 1601))
    wide = x.astype(np.promote_types(np.float32, dtype))
    result = lab.softsign(x)
    assert (result.dtype, result.shape, result.flags.c_contiguous) == (x.dtype, x.shape, True)
    assert result.tobytes() == np.asarray(wide / (1 + abs(wide))).astype(dtype).tobytes()


@pytest.mark.threaded
def test_a_large_loop_is_split_without_gaps(lab):
    x = values(np.float32, 701, 1003).T
    np.testing.assert_array_equal(lab.softsign(x), x / (1 + abs(x)))


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_each_instruction_set_gives_the_same_bits(lab_project, isa):
    code = """
        import numpy as np, kernel_lab
        x = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
        wide = x.astype(np.float32)
        print(np.array_equal(kernel_lab.softsign(x), (wide / (1 + wide)).astype(np.float16)))
    """
    assert lab_project.python(code, OPWRIGHT_CPU=isa) == "True"


def test_inputs_of_several_dtypes_broadcast(lab):
    x, limit = values(np.float32, 5, 1, 700), values(np.int16, 3, 1)
    mask = np.array([0, 2, 128, 1] * 175, np.uint8)
    result = lab.exceeds(x, limit, mask.view(bool), 0.5)
    np.testing.assert_array_equal(result.view(np.uint8), (mask != 0) & (x > limit + 0.5))


def test_shapes_that_do_not_broadcast_are_named(lab):
    with pytest.raises(ValueError, match=r"limit has shape \(3,\).* broadcast with \(2,\), from x"):
        lab.exceeds(values(np.float32, 2), values(np.int16, 3), np.ones(1, bool))


@pytest.mark.parametrize("dtype", [np.float16, np.int32])
def test_in_place_writes_through_a_strided_view(lab, dtype):
    whole, x = values(dtype, 6, 1400), values(dtype, 700)
    expected = whole.copy()
    expected[:, ::2] = whole[:, ::2].astype(np.float32) + 3 * x.astype(np.float32)
    view = whole[:, ::2]
    assert lab.axpy_(view, x, 3) is view
    np.testing.assert_array_equal(whole, expected)


def test_in_place_writes_through_a_transposed_view(lab):
    whole, x = values(np.float16, 45, 67), values(np.float16, 67, 45)
    expected = whole + x.T
    lab.axpy_(whole.T, x)
    np.testing.assert_array_equal(whole, expected)


def test_an_output_is_never_broadcast(lab):
    with pytest.raises(ValueError, match=r"self has shape \(3,\)"):
        lab.axpy_(values(np.int32, 3), values(np.int32, 2, 3))
    repeated = np.lib.stride_tricks.as_strided(values(np.int32, 1), (3,), (0,))
    with pytest.raises(ValueError, match="one place"):
        lab.axpy_(repeated, values(np.int32, 3))


def test_an_output_may_be_an_input_but_not_straddle_one(lab):
    x = values(np.float32, 100)
    expected = x / (1 + abs(x))
    np.testing.assert_array_equal(lab.softsign(x, out=x), expected)
    shifted = x[:-1] / (1 + abs(x[:-1]))
    np.testing.assert_array_equal(lab.softsign(x[:-1], out=x[1:]), shifted)


def test_meta_broadcasts_too(lab, meta):
    result = lab.exceeds(meta(4, 1), meta(5, dtype="int16"), meta(dtype="bool"))
    assert (result.shape, result.dtype) == ((4, 5), lab.bool)


@pytest.mark.parametrize(
    ("name", "dtype", "arguments", "expected"),
    [
        ("clipped", np.float16, (), lambda x: np.clip(2 * x, -10, 10)),
        ("width", np.float16, (), lambda x: np.full_like(x, 4)),
        ("width", np.float64, (), lambda x: np.full_like(x, 8)),
        ("damped", np.float64, (3.0,), lambda x: x / (1 + abs(x)) * 3),
        ("square", np.float64, (), lambda x: x * x),
        ("cube", np.float64, (), lambda x: x * (x * x)),
    ],
)
def test_a_scalar_function_may_be_any_function_in_any_file(lab, name, dtype, arguments, expected):
    x = values(dtype, 100)
    np.testing.assert_array_equal(getattr(lab, name)(x, *arguments), expected(x), strict=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("rectified", 1.1), ("magnitude", 1.1), ("looked_up", 1), ("erf", -1.1), ("closure", 3 * 1.1)],
)
def test_names_mean_what_they_do_in_the_authors_file(lab, name, expected):
    assert getattr(lab, name)(np.full(100, 1.1)).tolist() == [expected] * 100


def test_an_exact_overload_is_preferred_to_a_template(lab):
    assert lab.overloaded(np.full(1, 2, np.float32), 3).item() == 6
    assert lab.overloaded(np.full(1, 2, np.float64), 3).item() == 5


def test_template_parameters_are_deduced_as_in_a_direct_call(lab):
    x = np.ones(1, np.float32)
    assert lab.per_pair(np.full(1, 7, np.int64), x).item() == 3
    assert lab.per_pair32(np.full(1, 7, np.int32), x).item() == 3
    assert lab.per_three(np.full(1, 7, np.int64), x).item() == 2


def test_a_double_is_rounded_once_to_a_small_float(lab):
    x = np.array([1 + 2**-11 + 2**-30, -65520 + 2**-20, 2**-25 + 2**-60, np.inf, np.nan])
    np.testing.assert_array_equal(lab.narrowed(x), x.astype(np.float16))


def test_the_loops_share_the_files_variables_which_are_initialised_once(lab):
    lab.set_gain(5)
    assert lab.gained(np.full(1, 1.1)).item() == 5.5
    assert lab.times_registered() == 1
    np.testing.assert_array_equal(lab.remembered(np.arange(1.0, 10**6)), np.arange(10**6 - 1))
