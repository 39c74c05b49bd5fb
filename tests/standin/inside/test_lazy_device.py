"""PyTorch's current device can differ from the driver's, and its allocator may then switch."""

import pytest

import opwright as ow
from tests.cuda.frameworks import opened


@pytest.fixture
def theirs(monkeypatch):
    """PyTorch has put off going back from device 1 to device 0, and would go at its next chance."""
    with opened("torch") as theirs:
        theirs.x = theirs.full(2, device=1)
        with monkeypatch.context() as patch:
            patch.setattr(theirs.mock, "started", {1})
            with theirs.torch.cuda.device(1):
                pass
        assert (theirs.torch.cuda.current_device(), ow.cuda.current_device()) == (0, 1)
        yield theirs
        theirs.mock.set_device(0)


def test_its_allocator_moves_neither_our_kernel_nor_its_own_current_device(theirs):
    halved = ow.to(theirs.x, theirs.torch.float16)
    assert theirs.torch.cuda.current_device() == 0
    assert theirs.value_of(ow.to(halved, theirs.torch.float32)) == 2


def test_a_device_with_no_index_is_its_current_one(theirs):
    result = ow.to(theirs.x, "cuda", theirs.torch.float16)
    assert result.device.index == 0
    assert theirs.value_of(ow.to(result, theirs.torch.float32)) == 2
