"""The stand-in runs correct CUDA, and catches what a GPU would."""

import os
import signal

import pytest

from tests.cuda.support import extension, printed_by
from tests.scratch import run_python

DOUBLED_SUM = 2 * sum(range(3 * 128))


def calling(program):
    return f"import ctypes; print(ctypes.CDLL({extension._name!r}).{program}())"


def test_shared_memory_shuffles_barriers_and_atomics_work():
    assert extension.reduce() == DOUBLED_SUM


def test_a_missing_barrier_gives_a_wrong_answer():
    assert extension.reduce_without_barrier() != DOUBLED_SUM


def test_work_waits_until_something_waits_for_it():
    assert extension.read_without_waiting() == 0


def test_a_host_access_to_device_memory_ends_the_process():
    result = run_python(calling("read_from_host"))
    assert result.returncode == -signal.SIGSEGV
    assert "the host touched device memory" in result.stderr


@pytest.mark.parametrize(
    ("program", "error"),
    [
        ("use_other_devices_memory", 700),
        ("use_other_devices_stream", 400),
        ("use_after_free", 700),
        ("write_past_end", 700),
        ("misalign", 716),
        ("launch_empty_grid", 9),
        ("wait_at_different_barriers", 719),
        ("allocate_while_capturing", 900),
    ],
)
def test_a_fault_ends_in_cudas_error(program, error):
    assert printed_by(calling(program)) == [str(error)]


def test_a_fault_is_raised_by_every_later_call_and_spares_the_process():
    lines = printed_by(f"""
        import opwright as ow
        x = ow.ones((2,), device="cuda:1")
        {calling("use_after_free")}
        for work in (x.cpu, x.clone, ow.cuda.synchronize):
            try:
                work()
            except RuntimeError as error:
                print(error)
        del x
    """)
    assert ["illegal memory access" in line for line in lines[1:]] == [True] * 3


def test_importing_makes_no_cuda_call():
    code = "import opwright as ow; ow.ones((1,)).to(ow.float16); ow.cuda.Event()\n"
    check = calling("standin_is_initialized") + "\n"
    assert printed_by(code + check + "ow.cuda.is_available()\n" + check) == ["0", "1"]


def test_a_missing_driver_is_named():
    code = "import opwright as ow; print(ow.cuda.is_available()); ow.ones((1,)).cuda()"
    result = run_python(code, env={**os.environ, "STANDIN_NO_DRIVER": "1"})
    assert result.stdout == "False\n"
    assert "RuntimeError" in result.stderr
    assert "no NVIDIA driver" in result.stderr


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"STANDIN_DRIVER": "12040"}, "supports CUDA 12.4 and this extension needs 13.0: update"),
        (
            {"STANDIN_LAUNCH_ERROR": "209"},
            "compute capability is 7.5: build it again with cuda_architectures = [75]",
        ),
        ({"STANDIN_LAUNCH_ERROR": "222"}, "too old to compile its PTX from CUDA 13.0: update"),
    ],
)
def test_a_driver_or_card_that_cannot_run_the_build_is_named_with_the_remedy(settings, advice):
    code = "import opwright as ow; ow.ones((1,)).cuda().to(ow.float16)"
    assert advice in run_python(code, env={**os.environ, **settings}).stderr
