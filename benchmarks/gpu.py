"""CUDA casts, transposes and transfers, beside PyTorch and a plain copy of as many bytes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import opwright as ow

from .harness import Sample, Table, duration, race, repeated

ELEMENTS = 2**27  # far more than any GPU's cache holds
CASTS = [
    ("float32", "float16"),
    ("float16", "float32"),
    ("float32", "bfloat16"),
    ("bfloat16", "float32"),
    ("float32", "float8_e4m3fn"),
    ("float8_e4m3fn", "float32"),
    ("float64", "float32"),
    ("uint8", "float32"),
    ("int64", "int32"),
    ("float32", "int32"),
    ("int16", "float64"),  # not specialised
]
PERMUTATIONS = [
    ("transpose", (8192, 16384), (1, 0), "uint8", "uint8"),
    ("transpose", (8192, 16384), (1, 0), "float16", "float16"),
    ("transpose", (8192, 16384), (1, 0), "float32", "float32"),
    ("odd transpose", (8191, 16381), (1, 0), "float32", "float32"),
    ("NCHW to NHWC", (256, 128, 56, 56), (0, 2, 3, 1), "float16", "float16"),
    ("NCHW to NHWC", (256, 128, 56, 56), (0, 2, 3, 1), "float32", "float32"),
    ("NHWC to NCHW", (256, 56, 56, 128), (0, 3, 1, 2), "float32", "float32"),
    ("NCHW to NHWC, 3 channels", (768, 3, 224, 224), (0, 2, 3, 1), "float32", "float32"),
    ("HWC to CHW", (768, 224, 224, 3), (0, 3, 1, 2), "uint8", "float32"),
]
COLUMNS = ["Case", "Opwright", "PyTorch", "Plain copy", "Time / PyTorch's", "Speed / copy's"]


def on_device(work: Callable[[], object], repeats: int = 10) -> Sample:
    """Sample the device's time. Both libraries queue on the default stream."""

    def sample() -> float:
        start, end = ow.cuda.Event(enable_timing=True), ow.cuda.Event(enable_timing=True)
        work()  # The device is busy when the clock starts, so the host's time stays out of it.
        start.record()
        for _ in range(repeats):
            work()
        end.record()
        end.synchronize()
        return start.elapsed_time(end) / 1000 / repeats

    return sample


def compare(case: str, **contenders: Callable[[], object]) -> list[str]:
    best = race({name: on_device(work) for name, work in contenders.items()})
    ours, theirs, plain = best["ours"], best["theirs"], best["plain"]
    ratios = [f"{ours / theirs:.2f}", f"{plain / ours:.0%}"]
    return [case, *map(duration, (ours, theirs, plain)), *ratios]


def conversion(case: str, x: Any, target: str) -> list[str]:
    ours = partial(ow.from_dlpack(x).to, target, memory_format=ow.contiguous_format)
    theirs = partial(x.to, getattr(torch, target), memory_format=torch.contiguous_format, copy=True)
    expected = theirs()
    assert torch.equal(torch.from_dlpack(ours()).view(torch.uint8), expected.view(torch.uint8))
    # Half of the bytes are read and half written.
    block = torch.empty((2, (x.nbytes + expected.nbytes) // 2), dtype=torch.uint8, device="cuda")
    return compare(case, ours=ours, theirs=theirs, plain=partial(block[0].copy_, block[1]))


def random(shape: tuple[int, ...], dtype: str) -> Any:
    return (torch.rand(shape, device="cuda") * 100).to(getattr(torch, dtype))


def transfers() -> list[list[str]]:
    """PyTorch's `copy_` between existing tensors is one bare `cudaMemcpyAsync`."""
    device = random((ELEMENTS // 8,), "float32")
    host = device.cpu().pin_memory()
    rows = []
    for case, source, target in [("to device", host, device), ("to host", device, host)]:
        ours = partial(ow.from_dlpack(source).to, target.device, non_blocking=True)
        moved = ours()
        ow.cuda.synchronize()
        assert torch.equal(torch.from_dlpack(moved), target)
        theirs = partial(source.to, target.device, non_blocking=True)
        plain = partial(target.copy_, source, non_blocking=True)
        rows.append(compare(case, ours=ours, theirs=theirs, plain=plain))
    return rows


def host_time() -> list[list[str]]:
    theirs = random((4,), "float32")
    names = {"ours": ow.from_dlpack(theirs), "theirs": theirs, "ow": ow, "torch": torch}
    calls = ["ours.to(ow.float16)", "ow.to(theirs, torch.float16)", "theirs.to(torch.float16)"]
    best = race({call: repeated(call, names) for call in calls})
    return [[call, duration(best[call]), f"{best[call] / best[calls[-1]]:.2f}"] for call in calls]


def run() -> list[Table]:
    if not (ow.cuda.is_available() and torch.cuda.is_available()):
        return [Table("GPU", ["Not measured"], [["needs a GPU, and both libraries built for it"]])]
    gpu = torch.cuda.get_device_name()
    casts = [conversion(f"{a} to {b}", random((ELEMENTS,), a), b) for a, b in CASTS]
    permutations = [
        conversion(f"{name}, {a} to {b}", random(shape, a).permute(order), b)
        for name, shape, order, a, b in PERMUTATIONS
    ]
    return [
        Table(f"Contiguous casts on {gpu}", COLUMNS, casts),
        Table(f"Permutations on {gpu}", COLUMNS, permutations),
        Table("Pinned transfers", COLUMNS, transfers()),
        Table("Host time for four elements", ["Call", "Time", "Time / PyTorch's"], host_time()),
    ]
