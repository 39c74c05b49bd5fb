"""Devices, streams and events."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright as ow
from tests.cuda.support import download, numbered, stall, two_devices, upload


def slow_fill(tensor, value, stream):
    ow.cuda.synchronize()
    with ow.cuda.stream(stream):
        stall()
        tensor.fill_(value)


def test_a_stream_is_current_inside_its_context_only():
    default, side = ow.cuda.current_stream(), ow.cuda.Stream()
    assert (default.cuda_stream, side.device) == (0, ow.device("cuda:0"))
    context = ow.cuda.stream(side)
    with context:
        with context, ow.cuda.stream(None):
            assert {ow.cuda.current_stream()} == {side}
        assert ow.cuda.current_stream() == side != default
    with pytest.raises(KeyError), context:
        raise KeyError
    assert ow.cuda.current_stream() == default


def test_streams_that_are_alive_together_differ():
    assert len({stream.cuda_stream for stream in [ow.cuda.Stream() for _ in range(5)]}) == 5


def test_work_goes_to_the_current_stream():
    x, side = ow.zeros((8,), device="cuda"), ow.cuda.Stream()
    slow_fill(x, 1, side)
    assert ow.cuda.current_stream().query()
    assert not side.query()
    side.synchronize()
    assert side.query()
    assert x.tolist() == [1.0] * 8


@pytest.mark.parametrize(
    "wait",
    [
        lambda side: ow.cuda.current_stream().wait_stream(side),
        lambda side: ow.cuda.current_stream().wait_event(side.record_event()),
        lambda side: side.record_event().wait(),
        lambda side: side.record_event(ow.cuda.Event()).synchronize(),
        lambda side: ow.cuda.synchronize(),
    ],
)
def test_each_way_of_waiting_orders_a_read_after_another_streams_write(wait):
    x, side = ow.zeros((8,), device="cuda"), ow.cuda.Stream()
    slow_fill(x, 1, side)
    wait(side)
    assert x.tolist() == [1.0] * 8


def test_an_event_is_reached_with_the_work_before_it():
    event = ow.cuda.Event()
    assert event.query()
    stall()
    event.record()
    assert not event.query()
    while not event.query():
        pass
    assert ow.cuda.current_stream().query()


def test_events_time_the_work_between_them():
    start, end = ow.cuda.Event(enable_timing=True), ow.cuda.Event(enable_timing=True)
    with pytest.raises(ValueError, match="recorded"):
        start.elapsed_time(end)
    start.record()
    stall()
    end.record()
    with pytest.raises(RuntimeError, match="synchronize"):
        start.elapsed_time(end)
    end.synchronize()
    assert start.elapsed_time(end) > 0
    with pytest.raises(ValueError, match="enable_timing"):
        start.elapsed_time(ow.cuda.Event())


@pytest.mark.parametrize(
    ("device", "error"),
    [("cpu", ValueError), (1.5, TypeError), (99, RuntimeError), (-1, RuntimeError)],
)
def test_a_bad_device_is_refused(device, error):
    for function in (ow.cuda.set_device, ow.cuda.device, ow.cuda.Stream, ow.cuda.synchronize):
        with pytest.raises(error):
            function(device)


@two_devices
@pytest.mark.parametrize("second", [1, "cuda:1", ow.device("cuda", 1)])
def test_the_current_device_follows_set_device_and_contexts(second):
    ow.cuda.set_device(second)
    with ow.cuda.device(0):
        assert ow.cuda.current_device() == 0
    assert ow.cuda.current_device() == 1
    ow.cuda.set_device(0)
    with ow.cuda.stream(ow.cuda.Stream(second)):
        assert ow.cuda.current_device() == 1
        assert ow.cuda.current_stream(0).cuda_stream == 0
    assert ow.cuda.current_stream(second).cuda_stream == 0


def test_threads_have_their_own_device_and_stream():
    values = numbered((40, 30))

    def convert(number):
        assert ow.cuda.current_stream().cuda_stream == 0
        with ow.cuda.stream(ow.cuda.Stream(number % min(ow.cuda.device_count(), 2))):
            results = [upload(values + number).permute(1, 0).contiguous() for _ in range(5)]
            return all(np.array_equal(download(x), values.T + number) for x in results)

    with ow.cuda.stream(ow.cuda.Stream()), ThreadPoolExecutor(8) as pool:
        assert all(pool.map(convert, range(16)))
