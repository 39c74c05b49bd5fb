"""What only the stand-in can see of the CUDA backend."""

import ctypes
import math

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import extension

extension.standin_bus_bytes.restype = ctypes.c_size_t


def bytes_sent_by(work):
    before = extension.standin_bus_bytes()
    work()
    return extension.standin_bus_bytes() - before


@pytest.mark.parametrize("route", ["cpu cuda", "cuda cpu", "cuda:0 cuda:1"])
@pytest.mark.parametrize("cast", ["float64 float16", "float16 float64"])
def test_a_blocking_transfer_sends_the_narrower_type(route, cast):
    (here, there), (source, target) = route.split(), cast.split()
    x = ow.ones((1000,), dtype=source, device=here)
    assert bytes_sent_by(lambda: x.to(there, target)) == 2000


def test_gaps_and_repeats_are_not_sent():
    x = ow.ones((1000,), device="cuda")
    assert bytes_sent_by(x.as_strided((10,), (100,)).cpu) == 40
    assert bytes_sent_by(lambda: x.copy_(ow.ones((1,)))) == 4


@pytest.mark.parametrize("sizes", [(7, 3, 2**26), (7, 3, 2**33), (2**31 + 1, 3, 5), (1, 9, 2**27)])
def test_elements_are_found_below_and_past_two_to_the_31(sizes):
    extension.offset_of_element.restype = ctypes.c_int64
    count = math.prod(sizes)
    for index in (0, count // 3, count // 2 + 1, count - 1):
        expected = np.dot(np.unravel_index(index, sizes[::-1]), (1, -5, 2**20))
        assert extension.offset_of_element(*map(ctypes.c_int64, (*sizes, index))) == expected


def test_a_call_on_another_frameworks_stream_can_be_captured_and_replayed():
    assert extension.replay_captured_cast(42) == 42


def test_a_c_program_can_choose_a_stream_of_its_own():
    assert extension.fill_on_a_programs_stream(42) == 42
