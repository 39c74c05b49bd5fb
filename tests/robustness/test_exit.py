"""The interpreter exits cleanly, whatever is alive or running when it does."""

import pytest

from tests.python.samples import output_of

DAEMON_WORK = {
    "in a kernel": "large.half()",
    "in a small call": "ow.ones(1).half()",
    "in an argument's method": "ow.empty([Slow(), Slow()])",
    "in a data item's method": "ow.tensor([Slow()])",
    "in a warning": "ow.ones(1, dtype=complex).half()",
    "in a checksum": "pickle.dumps(large)",
}


@pytest.mark.threaded
@pytest.mark.parametrize("place", DAEMON_WORK)
def test_with_daemon_threads_in_mid_call(place):
    code = f"""
        import pickle, sys, threading, time, warnings, opwright as ow

        def pause(*arguments, sleep=time.sleep):
            sleep(0.002)
            return 1

        class Slow:
            __index__ = pause

        class Lingering:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)

        def work():
            while True:
                {DAEMON_WORK[place]}

        warnings.simplefilter("always")
        warnings.showwarning = pause
        large = ow.ones(2**20)
        sys.lingering = Lingering()  # gives the threads time to notice the shutdown
        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.05)
        print("done")
    """
    assert output_of(code) == "done"


def test_with_tensors_shared_in_every_direction():
    code = """
        import numpy as np, torch, opwright as ow

        owners = [np.ones(3), torch.ones(3), ow.ones(3), ow.ones(2**20)]
        ours = [ow.from_dlpack(owner) for owner in owners]
        exports = [np.from_dlpack, torch.from_dlpack, memoryview, ow.Tensor.numpy]
        shared = [export(x) for x in ours for export in [*exports, ow.Tensor.__dlpack__]]
        shared.append(shared)
        torch.kept = np.kept = ow.kept = shared
        print("done")
    """
    assert output_of(code) == "done"


def test_a_deleter_is_not_called_once_its_python_code_may_be_gone():
    code = """
        import opwright as ow
        from tests.python.exchange.structures import DELETER, Producer

        producer = Producer(deleter=DELETER(lambda pointer, show=print: show("deleted")))
        ow.from_dlpack(producer)
        alive = ow.from_dlpack(producer)
    """
    assert output_of(code) == "deleted"
