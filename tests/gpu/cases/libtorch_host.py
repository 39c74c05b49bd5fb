"""The operators of `libvisitor.so`, without their package. A rehearsal runs these on the CPU."""

import os

import torch

DEVICE = os.environ["OPWRIGHT_VISIT_DEVICE"]
accelerator = getattr(torch, DEVICE)
torch.ops.load_library(os.environ["OPWRIGHT_VISIT_LIBRARY"])
ops = torch.ops.visitor


def test_a_device_with_no_index_is_the_current_one():
    result = ops.sevens(5, device=DEVICE)
    assert (result.device.type, result.tolist()) == (DEVICE, [7] * 5)


def test_a_kernel_allocates_and_runs_on_the_current_stream():
    with accelerator.stream(accelerator.Stream()):
        x = torch.zeros(1000, device=DEVICE)
        if DEVICE == "cuda":
            torch.cuda._sleep(2 * 10**8)
        assert set(ops.doubled_often(x.fill_(3), 4).tolist()) == {48}
