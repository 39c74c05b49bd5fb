"""Calls that mix frameworks: whose stream runs them, who allocates, and how long arguments live."""

import gc
import itertools

import pytest

import opwright as ow
from tests.cuda.frameworks import JUNK, KINDS, SIZE
from tests.cuda.support import ON_STANDIN, two_devices

MUTABLE = ["ours", "torch", "cupy"]
CAPTURING = ["torch", "cupy"]
mixtures = pytest.mark.parametrize(
    ("target", "source"), [(a, b) for a, b in itertools.product(MUTABLE, KINDS) if a != b]
)


@pytest.fixture
def pair(framework, target, source):
    """Two frameworks on streams of their own, and an array of the first, which is busy."""
    first, second = framework(target), framework(source)
    first.switch_stream()
    second.switch_stream()
    first.stall()
    return first, second, first.full(0)


@mixtures
def test_a_call_waits_for_each_arguments_framework(pair):
    first, second, result = pair
    second.stall()
    ow.copy_(result, second.full(2))
    assert first.value_of(result) == 2


@mixtures
@pytest.mark.parametrize("passed", [lambda x: x, ow.from_dlpack], ids=["itself", "wrapped"])
def test_a_temporary_lives_until_the_kernel_ends(pair, passed):
    first, second, result = pair
    ow.copy_(result, passed(second.full(2)))
    second.reuse_freed_memory()
    assert second.value_of(second.full(3)) == 3
    assert first.value_of(result) == 2


@mixtures
def test_an_argument_may_be_overwritten_as_soon_as_the_call_returns(pair):
    first, second, result = pair
    x = second.full(2)
    ow.copy_(result, x)
    if second.is_mutable:
        second.fill(x, JUNK)
    else:
        x = second.donate(x, JUNK)
    assert (second.value_of(x), first.value_of(result)) == (JUNK, 2)


@pytest.mark.parametrize("name", ["torch", "cupy", "jax"])
def test_a_temporary_lives_until_from_dlpack_has_copied_it(framework, name):
    theirs, ours = framework(name), framework("ours")
    theirs.switch_stream()
    ours.stall()
    copy = ow.from_dlpack(theirs.full(2), copy=True)
    theirs.reuse_freed_memory()
    assert (theirs.value_of(theirs.full(3)), ours.value_of(copy)) == (3, 2)


def test_jax_can_donate_an_array_that_a_call_has_read(framework):
    jax, parameters = framework("jax"), framework("jax").full(2)
    result = ow.full((SIZE,), 0.0, device="cuda")
    framework("ours").stall()
    result.copy_(parameters)
    assert jax.value_of(jax.donate(parameters, 3)) == 3
    assert set(result.tolist()) == {2}


@pytest.mark.parametrize("name", KINDS)
def test_a_result_is_of_the_arguments_kind_and_ready_for_its_stream(framework, name):
    theirs = framework(name)
    framework("ours").switch_stream()
    theirs.switch_stream()
    theirs.stall()
    x = theirs.full(2)
    result = ow.to(x, copy=True)
    assert (type(result), theirs.value_of(result)) == (type(x), 2)


@pytest.mark.parametrize("name", CAPTURING)
def test_a_call_on_one_frameworks_arrays_leaves_our_stream_and_memory_alone(framework, name):
    theirs, ours = framework(name), framework("ours")
    theirs.switch_stream()
    ow.to(theirs.full(1), copy=True)
    for _ in range(3):
        ours.stall()
    before = ow.cuda.memory_allocated()
    result = ow.to(theirs.full(2), copy=True)
    assert theirs.value_of(result) == 2
    assert ow.cuda.memory_allocated() == before
    assert not ow.cuda.current_stream().query()


@pytest.mark.parametrize("name", CAPTURING)
def test_our_tensor_made_on_their_stream_is_ready_for_ours_and_safe_from_them(framework, name):
    theirs, ours = framework(name), framework("ours")
    theirs.switch_stream()
    theirs.stall()
    made = ow.tensor(theirs.full(2))
    ours.stall()
    result = made.clone()
    del made
    theirs.reuse_freed_memory()
    assert (theirs.value_of(theirs.full(3)), ours.value_of(result)) == (3, 2)


@pytest.mark.parametrize("name", CAPTURING)
@pytest.mark.parametrize("source", MUTABLE)
def test_a_captured_call_is_replayed_whoever_owns_its_arguments(framework, name, source):
    theirs, owner = framework(name), framework(source)
    x, result = owner.full(1), theirs.full(0)
    ow.copy_(result, x)
    ow.cuda.synchronize()
    _, replay = theirs.capture(lambda: ow.copy_(result, x))
    owner.fill(x, 7)
    ow.cuda.synchronize()
    replay()
    assert theirs.value_of(result) == 7


@pytest.mark.parametrize("name", CAPTURING)
def test_a_captured_call_allocates_its_result(framework, name):
    theirs = framework(name)
    x = theirs.full(1)
    result, replay = theirs.capture(lambda: ow.to(x, copy=True))
    theirs.fill(x, 7)
    replay()
    assert theirs.value_of(result) == 7


@pytest.mark.parametrize("name", CAPTURING)
def test_a_call_with_no_array_of_theirs_joins_the_capture(framework, name):
    theirs, ours = framework(name), framework("ours")
    ours.full(1).clone()
    dropped = [ow.empty(2**20, device="cuda")]
    result, replay = theirs.capture(lambda: (dropped.clear(), ours.full(7).clone())[1])
    result.fill_(0)
    ow.cuda.synchronize()
    replay()
    ow.cuda.synchronize()
    assert ours.value_of(result) == 7


@pytest.mark.parametrize("name", CAPTURING)
def test_a_graph_keeps_a_temporary_of_a_framework_that_shows_no_stream(framework, name):
    theirs, jax = framework(name), framework("jax")
    result, temporary = theirs.full(0), [jax.full(7)]
    assert jax.value_of(temporary[0]) == 7
    _, replay = theirs.capture(lambda: ow.copy_(result, temporary.pop()))
    jax.reuse_freed_memory()
    ow.cuda.synchronize()
    replay()
    assert theirs.value_of(result) == 7


@pytest.mark.parametrize("name", CAPTURING)
def test_what_a_graph_keeps_goes_with_it(framework, name):
    theirs, jax = framework(name), framework("jax")
    result, x = theirs.full(0), jax.full(7)
    assert jax.value_of(x) == 7
    replay = theirs.capture(lambda: ow.copy_(result, x))[1]
    replay()
    del replay
    gc.collect()
    for _ in range(2):  # The graph ends with its last launch.
        ow.cuda.synchronize()
    assert jax.value_of(jax.donate(x, 8)) == 8


def test_pinned_memory_is_not_reused_while_pytorch_copies_from_it(framework):
    theirs = framework("torch")
    theirs.switch_stream()
    theirs.stall()
    uploaded = theirs.upload(theirs.torch.from_dlpack(ow.full((SIZE,), 7.0, pin_memory=True)))
    for _ in range(300):  # More than are ever held back.
        ow.full((SIZE,), 0.0, pin_memory=True).numpy()
    assert theirs.value_of(uploaded) == 7


def test_a_reversed_cupy_array_is_read(framework):
    cupy = framework("cupy").cupy
    backwards = cupy.arange(5, dtype=cupy.float32)[::-1]
    assert ow.from_dlpack(backwards).tolist() == [4, 3, 2, 1, 0]
    assert ow.to(backwards, copy=True).tolist() == [4, 3, 2, 1, 0]


def test_a_result_for_pytorch_is_a_tensor_from_its_allocator(framework):
    theirs = framework("torch")
    result = ow.to(theirs.full(2), theirs.torch.float16)
    assert (result.dtype, result.shape, result._base) == (theirs.torch.float16, (SIZE,), None)
    assert result.is_from_the_allocator if ON_STANDIN else result.untyped_storage().resizable()


def test_a_registered_kernel_with_no_tensor_argument_is_hosted_by_pytorch(framework):
    theirs = framework("torch")
    theirs.switch_stream()
    framework("ours").stall()
    result = ow._C._find_overload("full", True)([SIZE], 7.0, None, None, "cuda")
    assert theirs.value_of(result) == 7
    assert result.is_from_the_allocator if ON_STANDIN else result.untyped_storage().resizable()


def test_pytorch_running_out_of_memory_raises_its_own_error(framework):
    theirs = framework("torch")
    x = theirs.full(1)
    vast = theirs.mock.repeated(x, 2**40) if ON_STANDIN else x[:1].expand(2**40)
    with pytest.raises(theirs.torch.OutOfMemoryError):
        ow.empty_like(vast)
    assert theirs.value_of(ow.to(theirs.full(2), copy=True)) == 2


@two_devices
@pytest.mark.parametrize("name", KINDS)
def test_a_call_on_another_device_leaves_the_current_one(framework, name):
    theirs = framework(name)
    theirs.switch_stream(1)
    assert theirs.value_of(ow.to(theirs.full(2, device=1), copy=True)) == 2
    assert ow.cuda.current_device() == 0
