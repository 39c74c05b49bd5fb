"""The CUDA suite passes on the stand-in, and fails there when a safeguard is taken out."""

import pytest

from tests.scratch import REPOSITORY
from tests.standin import Mutation
from tests.standin.suite import SUITE, run_on_standin

COPIES = REPOSITORY / "csrc/cuda/copies.cpp"
MEMORY = REPOSITORY / "csrc/cuda/device_memory.cpp"
BACKEND = REPOSITORY / "csrc/cuda/backend.cpp"
PINNED = REPOSITORY / "csrc/cuda/pinned_memory.cpp"
RANDOM = "test_random_programs.py"
FAULTS = {
    Mutation("hold", BACKEND, "detail::keep_alive(tensor, stream);", "(void)stream;"): RANDOM,
    Mutation("order", BACKEND, "Backend::wait_stream(waiter, awaited);"): RANDOM,
    Mutation("donation", BACKEND, "OPWRIGHT_CUDA_CHECK(cudaStreamSynchronize(native(stream)));"): (
        "test_frameworks.py::test_an_argument_may_be_overwritten_as_soon_as_the_call_returns"
    ),
    Mutation(
        "join", BACKEND, "return detail::is_capturing(stream);", "return !stream.device.is_cuda();"
    ): ("test_frameworks.py::test_a_call_with_no_array_of_theirs_joins_the_capture"),
    Mutation(
        "context",
        BACKEND,
        "set_current_context(reinterpret_cast<void*>(saved));",
        "saved != 0 ? set_current_context(reinterpret_cast<void*>(saved)) : set_device(0);",
    ): "test_process.py::test_work_on_one_device_makes_no_context_on_another",
    Mutation("guard", COPIES, "const DeviceGuard guard(stream.device);"): (
        "test_transfers.py::test_work_runs_on_its_tensors_device_whichever_is_current"
    ),
    Mutation("wait_before_copy", COPIES, "Event(receiver).block(sender);"): (
        "test_transfers.py::test_a_copy_waits_for_earlier_work_on_the_receiving_device"
    ),
    Mutation("wait_after_copy", COPIES, "Event(sender).block(receiver);"): (
        "test_transfers.py::test_the_receiving_device_waits_for_a_copy"
    ),
    Mutation("keep_alive", COPIES, "keep_alive(dst.is_cpu() ? dst : src, stream);"): (
        "test_transfers.py::test_a_non_blocking_upload_keeps_its_source_alive"
    ),
    Mutation("exposed", PINNED, "if (!memory.is_exposed) return", "return"): (
        "test_frameworks.py::test_pinned_memory_is_not_reused_while_pytorch_copies_from_it"
    ),
    Mutation("other_users", MEMORY, "other_users.empty() && "): (
        "test_memory.py::test_a_block_is_not_reused_while_another_stream_reads_it[1000]"
    ),
}


def test_the_cuda_suite_passes():
    result = run_on_standin(*SUITE, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("mutation", FAULTS, ids=lambda mutation: mutation.name)
def test_a_test_fails_without_its_safeguard(mutation):
    test = f"tests/cuda/{FAULTS[mutation]}"
    # In CI, pytest would spend minutes on a full diff of two long lists.
    result = run_on_standin(
        "--assert=plain", "-x", test, mutation=mutation, capture_output=True, text=True
    )
    assert f"FAILED {test}" in result.stdout, result.stdout + result.stderr
