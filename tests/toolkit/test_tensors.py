"""Factories, fills and copies, against NumPy."""

import ml_dtypes
import numpy as np
import pytest

from tests.python.samples import CASTABLE_NAMES

DTYPES = {name: np.dtype(getattr(ml_dtypes, name, name)) for name in CASTABLE_NAMES}
LAYOUTS = {
    "contiguous": lambda x: x,
    "channels last": lambda x: x.transpose(0, 3, 1, 2),
    "gaps": lambda x: x[:, ::2, 1:, ::3],
    "reversed": lambda x: x[::-1, :, :, ::-1],
    "empty": lambda x: x[:, :0],
}
each_layout = pytest.mark.parametrize("lay_out", LAYOUTS.values(), ids=LAYOUTS)


def numbered(dtype="float32", shape=(2, 9, 21, 37)):
    return np.random.default_rng(0).integers(0, 120, shape).astype(DTYPES[dtype])


def strides(array):
    return (
        tuple(array.stride())
        if hasattr(array, "stride")
        else tuple(s // array.itemsize for s in array.strides)
    )


@pytest.mark.parametrize("dtype", ["bool", "bfloat16", "int64", "complex128"])
def test_factories_make_contiguous_tensors_on_the_calls_device(kit, device, dtype):
    x = device.put(np.ones((5, 3)).T)
    for how, value in (("full", 1), ("zeros", 0)):
        made = kit.made(x, how, dtype, 1)
        assert strides(made) == (5, 1)
        assert device.get(made).tobytes() == np.full((3, 5), value, DTYPES[dtype]).tobytes()


def test_a_like_factory_keeps_the_order_of_dimensions_and_drops_gaps(kit, device):
    x = device.put(np.ones((2, 4, 5, 6))[..., ::2].transpose(0, 3, 1, 2))
    assert strides(kit.made(x, "empty_like", "int8")) == (60, 1, 15, 3)
    zeros = kit.made(x, "zeros_like", "float32")
    assert strides(zeros) == (60, 1, 15, 3)
    np.testing.assert_array_equal(device.get(zeros), np.zeros((2, 3, 4, 5), "float32"), strict=True)


@each_layout
@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64", "complex128"])
def test_contiguous_copies_any_layout(kit, device, lay_out, dtype):
    x = lay_out(numbered(dtype))
    for form, axes in ((kit.contiguous_format, (0, 1, 2, 3)), (kit.channels_last, (0, 2, 3, 1))):
        found = device.get(kit.laid_out(device.put(x), form, False))
        assert found.transpose(axes).flags.c_contiguous
        np.testing.assert_array_equal(found, x)


def test_contiguous_copies_only_when_it_must_and_clone_always(kit, device):
    x = device.put(numbered())
    assert kit.laid_out(x, kit.contiguous_format, False) is x
    clone = kit.laid_out(x, kit.preserve_format, True)
    kit.fill_with(x, 0)
    np.testing.assert_array_equal(device.get(clone), numbered())


@each_layout
@pytest.mark.parametrize("dtype", ["uint8", "bfloat16", "float64", "complex128"])
def test_fill_sets_every_element(kit, device, lay_out, dtype):
    x = device.put(lay_out(numbered(dtype)))
    kit.fill_with(x, 200)
    assert (device.get(x) == 200).all()


def test_a_write_leaves_the_gaps_alone(kit, device):
    expected = numbered(shape=(3, 40, 40))
    whole = device.put(expected.copy())
    first, second, third = (
        kit.viewed(kit.viewed(whole, "select", [0, i]), "narrow", [1, 3, 30]) for i in range(3)
    )
    source = numbered(shape=(30, 40)).T
    kit.fill_with(first, -1)
    kit.plain_copy(second, device.put(source))
    kit.copy_into(third, device.put(np.arange(30)))
    expected[0, :, 3:33], expected[1, :, 3:33], expected[2, :, 3:33] = -1, source, np.arange(30)
    np.testing.assert_array_equal(device.get(whole), expected)


@pytest.mark.filterwarnings("ignore:casting complex")
@pytest.mark.parametrize("source", CASTABLE_NAMES)
def test_every_pair_of_dtypes_casts(kit, device, source):
    x = numbered(shape=(5, 70)) % 9
    for lay_out in (np.asarray, np.transpose):
        given = lay_out(x.astype(DTYPES[source]))
        for name, dtype in DTYPES.items():
            expected = given.real.astype(np.float32).astype(dtype)
            found = device.get(kit.made(device.put(given), "cast", name))
            assert (found.dtype, found.tobytes()) == (dtype, expected.tobytes()), name


def test_a_cast_rounds_once_and_saturates(kit, device):
    x = np.random.default_rng(0).standard_normal(1000) * 300
    x[0] = 1 + 2.0**-11 + 2.0**-40  # Through float32 this would be a tie, and round down.
    np.testing.assert_array_equal(
        device.get(kit.made(device.put(x), "cast", "float16")), x.astype("f2")
    )
    found = device.get(kit.made(device.put(x), "cast", "int8"))
    np.testing.assert_array_equal(found, x.clip(-128, 127).astype(np.int8))


def test_an_overlapping_source_is_read_first(kit, device):
    x = device.put(np.arange(2500.0).reshape(50, 50))
    kit.copy_into(x, kit.viewed(x, "transpose", [0, 1]))
    np.testing.assert_array_equal(device.get(x), np.arange(2500.0).reshape(50, 50).T)


@pytest.mark.threaded
def test_a_copy_that_is_threaded_and_bypasses_the_cache(kit):
    x = numbered(shape=(1501, 1500)).T
    np.testing.assert_array_equal(kit.laid_out(x, kit.contiguous_format, False), x)
    kit.copy_into(wider := np.zeros(x.shape), x)
    np.testing.assert_array_equal(wider, x)


def test_faulty_writes_are_refused(kit, device):
    x = device.put(np.ones((2, 3), np.uint8))
    with pytest.raises(OverflowError):
        kit.fill_with(x, 256)
    with pytest.raises(ValueError, match="broadcast"):
        kit.copy_into(x, device.put(np.ones(2)))
    with pytest.raises(ValueError, match="several elements share one place"):
        kit.copy_into(kit.viewed(x, "expand", [2, 2, 3]), x)
    assert (device.get(x) == 1).all()


@pytest.mark.parametrize("how", ["fill", "copy"])
def test_read_only_memory_is_not_written(kit, how):
    with pytest.raises(ValueError, match=rf"{how}\(\): dst is read-only"):
        kit.write_to_input(np.frombuffer(b"12345678"), how)
