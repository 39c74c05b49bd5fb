"""Once a library has seen one of PyTorch's tensors, it uses PyTorch's threads and setting."""

import pytest

from tests.core.test_threads import PRELUDE
from tests.sanitizers import SANITIZED
from tests.scratch import REPOSITORY, Scratch

pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(SANITIZED, reason="counts threads, and forks among them")
HELPERS = """
        import signal, torch
        def threads(): return len(os.listdir("/proc/self/task"))
        def is_right(ow):
            x = torch.frombuffer(bytearray(b"\\x03" * 2**22), dtype=torch.uint8)
            return ow.to(x, torch.int16).numpy().tobytes() == b"\\x03\\x00" * 2**22
        def in_child(check):
            if os.fork() == 0:
                signal.alarm(20)
                os._exit(0 if check() else 1)
            return os.wait()[1] == 0
        torch.set_num_threads(3)
"""


def run(*parts):
    return Scratch(REPOSITORY).python("".join(parts), OMP_NUM_THREADS="2")


def test_loops_run_on_its_threads_and_follow_its_setting_until_they_have_their_own():
    code = """
        before = threads()
        assert ow.get_num_threads() == 2
        torch.set_num_threads(1)
        assert is_right(ow) and ow.get_num_threads() == 1 and threads() == before
        torch.set_num_threads(3)
        assert is_right(ow) and ow.get_num_threads() == 3 and threads() == before + 2
        torch.ones(2**20).sum()
        assert threads() == before + 2

        ow.set_num_threads(2)
        assert is_right(ow) and ow.get_num_threads() == 2 and threads() == before + 2
        ow.set_num_threads(4)
        assert is_right(ow) and torch.get_num_threads() == 3
        print(workers())
    """
    assert run(PRELUDE, HELPERS, code) == "3"


def test_a_child_can_use_both_libraries_after_our_loop_ran_on_its_threads():
    code = """
        assert is_right(ow)
        assert in_child(lambda: is_right(ow) and workers() == 2 and torch.ones(2**20).mean() == 1)
        print(is_right(ow), torch.get_num_threads(), workers())
    """
    assert run(PRELUDE, HELPERS, code) == "True 3 0"


def test_a_child_does_not_wait_for_threads_that_its_parent_started_before_we_were_imported():
    code = """
        torch.ones(2**20).sum()
        print(in_child(lambda: is_right(__import__("opwright"))))
    """
    assert run("\n        import os", HELPERS, code) == "True"
