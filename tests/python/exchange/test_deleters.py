"""Borrowed memory is given back safely, wherever its last tensor goes."""

import numpy as np
import pytest

import opwright as ow
from tests.python.exchange.structures import DELETER, Producer
from tests.python.samples import output_of


@pytest.mark.parametrize(
    "failing",
    [
        lambda producer: ow.to(producer, "nowhere"),
        lambda producer: (ow.from_dlpack(producer), ow.device("nowhere")),
        lambda producer: (ow.from_dlpack(producer).__dlpack__(), ow.device("nowhere")),
    ],
)
def test_a_deleter_written_in_python_does_not_disturb_an_exception(failing):
    deleted = []
    producer = Producer(deleter=DELETER(lambda _: deleted.append(True)))
    with pytest.raises(RuntimeError, match="nowhere"):
        failing(producer)
    assert deleted == [True]


def test_an_owner_that_a_quick_kernel_drops_may_use_the_package(guest):
    sizes = []

    class Owner(np.ndarray):
        def __del__(self):
            sizes.append(len(guest.from_dlpack(np.zeros(2**15), copy=True)))

    for _ in range(20):
        for _ in range(50):
            guest.keep(None)
        guest.keep(Owner(1))
        guest.keep(None)
    assert sizes == [2**15] * 20


def test_a_kernel_may_hold_a_borrowed_array_beyond_the_interpreters_end(guest):
    code = f"""
        import sys, numpy as np
        sys.path.insert(0, {guest.__path__[0].removesuffix("guest")!r})
        import guest
        print(guest.keep(np.ones(2)))
    """
    assert output_of(code) == "None"
