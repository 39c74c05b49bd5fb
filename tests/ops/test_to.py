"""`to` and its shorthands: call forms, aliasing and strides, against PyTorch."""

import random
import warnings

import numpy as np
import pytest
import torch

import opwright as ow

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "uint16", "uint32", "uint64"]
DTYPES += ["float8_e4m3fn", "float8_e5m2", "float16", "bfloat16", "float32", "float64"]
DTYPES += ["complex64", "complex128"]
FORMATS_BY_RANK = {4: ["channels_last"], 5: ["channels_last_3d"]}


def random_view(rng, dtype):
    """Values that every dtype holds exactly, permuted, sliced and sometimes expanded."""
    shape = [rng.choice([0, *[1, 2, 3, 4, 7] * 6]) for _ in range(rng.randrange(6))]
    values = torch.randint(9, shape, generator=torch.Generator().manual_seed(rng.randrange(2**31)))
    x = values.to(getattr(torch, dtype)).permute(rng.sample(range(len(shape)), len(shape)))
    if rng.random() < 0.5:
        x = x[tuple(slice(rng.randrange(2) * (n > 1), None, rng.choice([1, 2])) for n in x.shape)]
    if rng.random() < 0.3:
        x = x.expand([3 if n == 1 and rng.random() < 0.7 else n for n in x.shape])
    return x


def shared(x):
    result = ow.from_dlpack(x)
    # DLPack leaves the strides of dimensions that are never stepped along to the producer.
    return result.as_strided(x.shape, x.stride())


@pytest.mark.filterwarnings("ignore:.*imaginary part")
@pytest.mark.parametrize("seed", range(20))
def test_values_strides_and_aliasing_agree_with_pytorch(seed):
    rng = random.Random(seed)
    for _ in range(150):
        source = rng.choice(DTYPES)
        target = rng.choice([source, rng.choice(DTYPES)])
        theirs = random_view(rng, source)
        ours = shared(theirs)
        name = rng.choice(
            ["preserve_format", "contiguous_format", *FORMATS_BY_RANK.get(theirs.ndim, [])]
        )
        memory_format = getattr(torch, name)
        copy = rng.random() < 0.2
        case = (theirs.shape, theirs.stride(), source, target, name, copy)

        result = ours.to(getattr(ow, target), copy=copy, memory_format=getattr(ow, name))

        # PyTorch's `to` guesses whether a format is met; its `is_contiguous` knows.
        met = name == "preserve_format" or theirs.is_contiguous(memory_format=memory_format)
        same = met and source == target and not copy
        expected = theirs.to(getattr(torch, target), copy=True, memory_format=memory_format)
        assert (result is ours) == same, case
        assert result.dtype is getattr(ow, target), case
        assert result.shape == expected.shape, case
        assert result.stride() == (theirs if same else expected).stride(), case
        assert result.tolist() == expected.tolist(), case
        if theirs.numel():
            assert (result.data_ptr() == theirs.data_ptr()) == same, case


@pytest.mark.parametrize("seed", range(5))
def test_contiguity_agrees_with_pytorch(seed):
    rng = random.Random(seed)
    for _ in range(200):
        theirs = random_view(rng, "float32")
        ours = shared(theirs)
        assert ours.clone().stride() == theirs.clone().stride()
        for name in ["contiguous_format", *FORMATS_BY_RANK.get(theirs.ndim, [])]:
            expected = theirs.contiguous(memory_format=getattr(torch, name))
            result = ours.contiguous(memory_format=getattr(ow, name))
            assert (result is ours) == (expected is theirs)
            assert ours.is_contiguous(memory_format=getattr(ow, name)) == (expected is theirs)
            assert (result.stride(), result.tolist()) == (expected.stride(), expected.tolist())


@pytest.mark.parametrize(
    "call",
    [
        "x.to()",
        "x.to(m.float32)",
        "x.to(m.float16)",
        "x.to(m.float32, False, True)",
        "x.to(float)",
        "x.to('cpu')",
        "x.to('meta')",
        "x.to(m.device('cpu'), m.int8)",
        "x.to('cpu', m.float64, True)",
        "x.to('cpu', None, True, True)",
        "x.to(None, m.float64)",
        "x.to(device='meta', dtype=m.int16, non_blocking=True)",
        "x.to(dtype=None, copy=True)",
        "x.to(other)",
        "x.to(other, True, True)",
        "x.to(tensor=other)",
        "x.to(x)",
        "x.to(memory_format=m.preserve_format)",
        "x.cpu()",
        "x.cpu(memory_format=m.contiguous_format)",
        "x.type_as(other)",
        "x.type_as(x)",
        "x.clone()",
    ],
)
def test_call_form_means_what_it_does_in_pytorch(call):
    def outcome(m):
        x = m.ones(2, 3)
        result = eval(call, {"m": m, "x": x, "other": m.zeros(1, dtype=m.int32)})
        return result is x, str(result.dtype).split(".")[-1], str(result.device)

    assert outcome(ow) == outcome(torch)


def test_a_transposed_tensor_is_really_made_contiguous():
    x = ow.zeros(2, 3).transpose(0, 1)
    assert x.to(memory_format=ow.contiguous_format).stride() == (2, 1)


def test_cpu_zero_is_the_cpu():
    x = ow.zeros(2)
    assert x.to("cpu:0") is x
    with pytest.raises(RuntimeError, match="cpu:1"):
        x.to("cpu:1")


def test_to_copy_always_copies():
    x = ow.ones(3)
    for result in (x._to_copy(), ow._to_copy(x, dtype=ow.float32, layout=ow.strided)):
        assert result.data_ptr() != x.data_ptr()
        assert result.tolist() == [1, 1, 1]


def test_a_change_of_layout_is_refused_naming_both():
    with pytest.raises(RuntimeError, match="strided to sparse_coo"):
        ow.ones(3).to(layout=ow.sparse_coo)


def test_channels_last_needs_its_rank():
    with pytest.raises(ValueError, match="channels_last needs a tensor of 4 dimensions, not 2"):
        ow.ones(2, 3).to(memory_format=ow.channels_last)


def test_cuda_refuses_another_device():
    with pytest.raises(RuntimeError, match="Invalid device, must be cuda device"):
        ow.ones(1).cuda("cpu")


@pytest.mark.parametrize("argument", [True, 1.5, [1], b"cpu"])
def test_an_argument_that_is_no_dtype_device_or_tensor_is_a_type_error(argument):
    with pytest.raises(TypeError, match=r"to\(\)"):
        ow.ones(1).to(argument)


def test_complex_to_real_warns_and_keeps_the_real_part():
    x = ow.full((2,), 3 - 4j)
    with pytest.warns(UserWarning, match="imaginary part"):
        assert x.to(ow.float64).tolist() == [3, 3]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert x.to(ow.bool).tolist() == [True, True]
        with pytest.raises(UserWarning):
            x.to(ow.int8)


@pytest.mark.parametrize(
    ("call", "values"),
    [
        (lambda x, **kwargs: x.to(ow.int8, **kwargs), [1, 1]),
        (lambda x, **kwargs: x.to("cpu", **kwargs), [1, 1]),
        (lambda x, **kwargs: x.copy_(ow.zeros(2), **kwargs), [0, 0]),
    ],
)
def test_async_still_works_with_one_warning(call, values):
    with pytest.warns(DeprecationWarning, match="non_blocking") as caught:
        assert call(ow.ones(2), **{"async": True}).tolist() == values
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(TypeError, match="non_blocking"):
        call(ow.ones(2), non_blocking=True, **{"async": True})


def test_async_reaches_the_cuda_kernel():
    with (
        pytest.warns(DeprecationWarning, match="non_blocking"),
        pytest.raises(RuntimeError, match="must be cuda device"),
    ):
        ow.ones(1).cuda("cpu", **{"async": True})


def test_arrays_come_back_in_kind():
    array = np.linspace(-2, 2, 24, dtype=np.float32).reshape(2, 3, 4).transpose(2, 0, 1)[::-1]
    result = ow.to(array, np.float16)
    assert type(result) is np.ndarray
    np.testing.assert_array_equal(result, array.astype(np.float16), strict=True)
    assert ow.to(array, "float32") is array

    tensor = torch.from_numpy(array.copy())
    torch.testing.assert_close(ow.to(tensor, torch.bfloat16), tensor.bfloat16(), rtol=0, atol=0)
    assert ow.to(tensor, "cpu") is tensor


def test_a_string_that_names_the_wrong_thing_is_quoted():
    with pytest.raises(TypeError, match="must be a dtype or None, not 'flaot16'"):
        ow.ones(1).to(dtype="flaot16")
    with pytest.raises(TypeError, match="must be a device or None, not 'float16'"):
        ow.ones(1).to(device="float16")
