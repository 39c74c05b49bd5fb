"""PyTorch's tensors go in without a copy, and what its C table would let through is caught."""

import gc
import weakref

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing._internal.two_tensor import TwoTensor

import opwright as ow
from tests.python.samples import CASTABLE_NAMES, OPAQUE_NAMES, output_of
from tests.pytorch.support import needs_torchscript


class Labelled(torch.Tensor):
    pass


def freed(offset):
    whole = torch.empty(offset + 2)
    view = whole[offset:]
    whole.untyped_storage().resize_(0)
    return view


def misaligned_tensor():
    data = bytearray(b"\0" + np.array([1, 2], np.float32).tobytes())
    return torch.frombuffer(data, dtype=torch.float32, offset=1)


@pytest.mark.parametrize("name", [*CASTABLE_NAMES, *OPAQUE_NAMES, "float4_e2m1fn_x2"])
def test_a_tensor_is_shared_both_ways(name):
    theirs = torch.empty(4, 6, dtype=getattr(torch, name))[1:, ::2]
    ours = ow.from_dlpack(theirs)
    assert ours.dtype is getattr(ow, name)
    for back in (torch.from_dlpack(ours), ow.permute(theirs, (0, 1))):
        assert (back.dtype, back.shape, back.stride()) == (theirs.dtype, (3, 3), (6, 2))
        assert back.data_ptr() == theirs.data_ptr()


@pytest.mark.parametrize(
    ("fault", "make"),
    [
        ("conjugated", lambda: torch.tensor([1 + 2j]).conj()),
        ("negated", lambda: torch.tensor([1 + 2j, 3j]).conj().imag),
        ("conjugated", lambda: torch.tensor([1 + 2j]).conj()._neg_view()),
        ("misaligned", misaligned_tensor),
    ],
)
def test_a_kernel_never_sees_what_conversions_resolve_by_a_copy(guest, fault, make):
    with pytest.raises(ValueError, match=fault):
        guest.address(make())
    with pytest.raises(ValueError, match=fault):
        ow.from_dlpack(make())
    assert ow.to(make(), ow.complex128).tolist() == make().resolve_conj().resolve_neg().tolist()


@pytest.mark.parametrize(
    "make",
    [
        lambda: freed(0),
        lambda: freed(1 << 24),
        lambda: torch._efficientzerotensor(2),
        lambda: torch._to_functional_tensor(torch.ones(2)),
        lambda: torch.ones(2, device="meta"),
        lambda: torch.ones(2).to_sparse(),
        lambda: TwoTensor(torch.ones(2), torch.ones(2)),
        lambda: FakeTensorMode().from_tensor(torch.ones(2)),
    ],
)
def test_a_tensor_with_no_storage_is_refused(make):
    with pytest.raises((TypeError, ValueError), match="storage"):
        ow.from_dlpack(make())


@pytest.mark.parametrize("dtype", [torch.complex32, torch.uint4, torch.int2])
@pytest.mark.filterwarnings("ignore:ComplexHalf")
def test_a_dtype_that_we_lack_is_refused(dtype):
    with pytest.raises(TypeError, match="unsupported dtype"):
        ow.from_dlpack(torch.empty(2, dtype=dtype))


def test_a_subclass_with_storage_can_be_shared():
    theirs = torch.ones(2).as_subclass(Labelled)
    assert ow.from_dlpack(theirs).data_ptr() == theirs.data_ptr()


@pytest.mark.parametrize("make", [torch.nn.Parameter, torch.Tensor.requires_grad_])
def test_a_gradient_is_never_dropped_silently(make):
    theirs = make(torch.ones(2))
    for use in (ow.from_dlpack, ow.zeros(2).copy_):
        with pytest.raises(RuntimeError, match="requires grad"):
            use(theirs)
        with torch.no_grad():
            assert use(theirs).tolist() == [1, 1]


def test_calls_that_need_pytorch_are_handed_to_it():
    def halve(x):
        return ow.to(x, ow.float16)

    x = torch.ones(2, 3)
    assert type(halve(x.as_subclass(Labelled))) is Labelled
    assert halve(x.clone().requires_grad_()).grad_fn is not None
    assert halve(x.to_sparse()).is_sparse
    assert halve(x.to("meta")).is_meta
    assert torch.vmap(halve)(x).dtype == torch.float16
    assert torch.func.functionalize(halve)(x).dtype == torch.float16
    assert make_fx(halve)(x)(2 * x).tolist() == (2 * x).tolist()
    with forward_ad.dual_level():
        assert forward_ad.unpack_dual(halve(forward_ad.make_dual(x, x))).tangent is not None


@needs_torchscript
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_jit_trace_does_not_freeze_the_result():
    traced = torch.jit.trace(lambda x: ow.to(x, ow.float16), torch.ones(1), check_trace=False)
    assert traced(torch.full((1,), 5.0)).tolist() == [5]


def test_a_write_bumps_the_version_so_that_autograd_notices(guest):
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    assert guest.increment_(x) is x
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert guest.increment_(torch.ones(1)).tolist() == [2]


@pytest.mark.parametrize("share", [ow.from_dlpack, lambda x: ow.permute(x, (0,))])
def test_a_shared_storage_outlives_a_swap_of_the_tensors_data(share):
    theirs = torch.full((4,), 3.0)
    storage = weakref.ref(theirs.untyped_storage())
    shared = share(theirs)
    theirs.data = torch.zeros(1)
    assert storage() is not None
    assert shared.tolist() == [3] * 4
    del shared
    gc.collect()
    assert storage() is None


def test_results_that_would_crash_pytorch_are_copied(guest):
    assert guest.reversed(torch.arange(3)).tolist() == [2, 1, 0]


def test_a_result_on_meta_is_a_meta_tensor():
    result = ow.to(torch.ones(2, 3).T, "meta", ow.int8)
    assert (result.is_meta, result.dtype, result.stride()) == (True, torch.int8, (1, 3))


def test_a_pytorch_without_the_exchange_table_works_alike():
    code = """
        import torch, opwright as ow
        del torch.Tensor.__dlpack_c_exchange_api__
        x = torch.nn.Parameter(torch.arange(4.0))
        with torch.no_grad():
            print(ow.to(x[::2], ow.int8), ow.fill_(x, 1)._version)
        print(ow.clone(torch.tensor([1j]).conj()).imag.item())
    """
    assert output_of(code) == "tensor([0, 2], dtype=torch.int8) 1\n-1.0"


def test_a_lazy_bit_is_seen_on_a_tensor_that_has_been_passed_without_it(guest):
    x = torch.ones(2, dtype=torch.complex64)
    for set_bit in (torch._C._set_neg, torch._C._set_conj):
        assert guest.address(x) == guest.address(x) == x.data_ptr()
        set_bit(x, True)
        with pytest.raises(ValueError, match="lazily"):
            guest.address(x)
        set_bit(x, False)
