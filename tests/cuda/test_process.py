"""Starting CUDA late, forking and exiting."""

from tests.cuda.support import printed_by, two_devices
from tests.scratch import run_python

IN_A_CHILD = """
import os
import opwright as ow

def in_a_child(function):
    if os.fork() == 0:
        try:
            print(function(), flush=True)
        except RuntimeError as error:
            print(error, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0
"""


def test_a_child_forked_before_first_use_can_use_cuda():
    code = """
x = ow.ones((2,)).to(ow.float16)
x.is_pinned(), ow.cuda.empty_cache(), ow.cuda.Event(), ow.device("cuda")
in_a_child(lambda: x.cuda().tolist())
"""
    assert printed_by(IN_A_CHILD + code) == ["[1.0, 1.0]"]


def test_a_child_forked_afterwards_is_told_why_not_and_harms_nothing():
    code = """
held = [ow.ones((2,), device="cuda"), ow.cuda.Stream(), ow.cuda.current_stream().record_event()]
in_a_child(lambda: ow.ones((2,)).cuda())
in_a_child(lambda: held[0].cpu())
in_a_child(lambda: held[0].fill_(2))
in_a_child(lambda: held[2].query())
in_a_child(lambda: (held.clear(), ow.cuda.is_available(), ow.ones((1,)).tolist()))
print(held[0].tolist())
"""
    *refusals, cpu_only, parent = printed_by(IN_A_CHILD + code)
    assert ["forked" in line and "'spawn'" in line for line in refusals] == [True] * 4
    assert (cpu_only, parent) == ("(None, False, [1.0])", "[1.0, 1.0]")


def test_exiting_with_work_in_flight_is_quiet():
    result = run_python("""
        import opwright as ow
        side = ow.cuda.Stream()
        with ow.cuda.stream(side):
            kept = ow.ones((1000,), pin_memory=True).cuda(non_blocking=True).to("cpu", None, True)
        event = side.record_event()
    """)
    assert (result.returncode, result.stderr) == (0, "")


@two_devices
def test_work_on_one_device_makes_no_context_on_another():
    lines = printed_by("""
        import threading
        import opwright as ow
        from tests.cuda.support import has_context

        def work():
            side = ow.cuda.Stream(1)
            with ow.cuda.stream(side):
                x = ow.ones((2**20,), device="cuda")
            host = x.to("cpu", non_blocking=True)
            side.record_event().synchronize()
            x.to(ow.float16), host.is_pinned()
            ow.ones((2,)).is_pinned(), ow.ones((2,)).pin_memory()
            del x, host
            ow.cuda.empty_cache()
            print(ow.cuda.current_device())

        (thread := threading.Thread(target=work)).start()
        thread.join()
        print(has_context(0), has_context(1))
        print(ow.ones((1,), device="cuda:1").to("cuda").device)
    """)
    assert lines == ["0", "False True", "cuda:0"]
