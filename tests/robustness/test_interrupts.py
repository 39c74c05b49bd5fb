"""Ctrl-C stops the long loops that run with the GIL held. The pool's part is in core's tests."""

import pytest

from tests.python.samples import output_of


@pytest.mark.parametrize(
    "endless",
    [
        "ow.tensor([[[[[]] * 1000] * 1000] * 1000] * 1000)",
        "ow.empty(1000, 1000, 1000, 1000, 0).tolist()",
    ],
)
def test_ctrl_c_stops_a_walk_over_lists(endless):
    code = f"""
        import signal, opwright as ow
        ow.ones(1)  # loads the extension, which is not what is to be interrupted
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            {endless}
        except KeyboardInterrupt:
            print(ow.tensor([[1], [2]]).tolist())
    """
    assert output_of(code) == "[[1], [2]]"
