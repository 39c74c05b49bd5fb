"""Arrays going in, and what comes back: its kind, its identity, and `out=`."""

import pickle
import sys

import numpy as np
import pytest
import torch


@pytest.fixture(params=["numpy", "torch", "ours"])
def array(request, ops):
    makers = {"numpy": np.asarray, "torch": torch.from_numpy, "ours": ops.from_dlpack}
    return lambda *values: makers[request.param](np.array(values, np.float32))


def test_a_result_is_the_first_tensor_arguments_kind(ops, array):
    x, others = array(1), [np.zeros(1), torch.zeros(1)]
    assert type(ops.choose(x, others, 9)) is type(x)
    assert type(ops.choose(None, [x, *others], 9)) is type(x)
    assert ops.choose(x, others, 9).tolist() == [0, 1]


def test_with_no_tensor_argument_the_result_is_ours(ops):
    assert type(ops.choose(None, [], 0)) is ops.Tensor


def test_a_result_that_is_an_argument_is_the_same_object(ops, array):
    arrays = [array(i) for i in range(200)]
    assert ops.choose(np.zeros(1), arrays, 150) is arrays[150]


def test_a_mutated_argument_is_written_in_place(ops, array):
    x = array(1, 2)
    assert ops.add_one_(x) is x
    assert x.tolist() == [2, 3]


def test_read_only_memory_is_refused_and_left_alone(ops):
    x = np.zeros(2, np.float32)
    x.flags.writeable = False
    for argument in (x, ops.from_dlpack(x)):
        with pytest.raises(ValueError, match=r"add_one_\(\): .*self.* read-only"):
            ops.add_one_(argument)
    assert not x.any()


def test_only_a_mutated_torch_tensor_has_its_version_bumped(ops):
    x, out = torch.zeros(2), torch.zeros(2)
    ops.tripled(x, out=out)
    assert (x._version, out._version) == (0, 1)


def test_out_receives_the_result(ops, array):
    out = array(0, 0)
    assert ops.tripled(np.float32([1, 2]), out=out) is out
    assert out.tolist() == ops.tripled(array(1, 2), out=None).tolist() == [3, 6]


def test_several_results_share_one_out(ops, array):
    out = array(0), array(0)
    result = ops.signs(array(2), out=out)
    assert result.same is out[0]
    assert result.negated is out[1]
    assert [each.tolist() for each in out] == [[2], [-2]]
    with pytest.raises(TypeError, match="'out' must be a tuple"):
        ops.signs(array(2), out=out[:1])


def test_named_results_are_a_named_tuple_that_pickles(ops):
    result = pickle.loads(pickle.dumps(ops.signs(np.float32([2]))))
    assert result._asdict() == {"same": [2], "negated": [-2]}
    assert repr(result).startswith("signs(same=")


def test_only_an_argument_that_accepts_a_copy_gets_one(ops):
    native = np.float32([1, 2])
    swapped = native.astype(native.dtype.newbyteorder())
    assert ops.resolved(native) is native
    assert (ops.resolved(swapped).dtype, ops.resolved(swapped).tolist()) == (native.dtype, [1, 2])
    with pytest.raises((TypeError, ValueError), match=r"tripled\(\): argument 'x' "):
        ops.tripled(swapped)


def test_data_is_built_in_the_named_dtype_and_comes_back_as_ours(ops):
    assert ops.as_data([0.1], ops.float64).tolist() == [0.1]
    assert ops.as_data([[1, 2]]).dtype is ops.int64
    assert type(ops.as_data(np.zeros(1))) is ops.Tensor


def test_calls_keep_no_reference_whether_or_not_they_fail(ops, array):
    x, size = array(1), 10**6 + 1
    before = sys.getrefcount(x), sys.getrefcount(size)
    for _ in range(20):
        ops.choose(x, [x] * 100, 0)
        ops.signs(x)
        ops.tripled(array(1), out=x)
        ops.tripled(x, out=x)
        with pytest.raises(ValueError, match="out has shape"):
            ops.tripled(array(1, 2), out=x)
        ops.echo_sizes(size, size)
        with pytest.raises(OverflowError):
            ops.choose(x, [x], 2**70)
        with pytest.raises(TypeError):
            ops.echo_sizes(size, size, [x])
    assert (sys.getrefcount(x), sys.getrefcount(size)) == before
