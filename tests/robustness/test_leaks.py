"""Calls keep no reference and no memory, whichever way they go in and out, or fail."""

import contextlib
import copy
import ctypes
import gc
import pickle
import sys
import warnings

import ml_dtypes
import numpy as np
import pytest
import torch

import opwright as ow
from tests.sanitizers import SANITIZED

OURS = ow.tensor([[1.0, 2.0], [3.0, 4.0]])
TARGET = ow.empty(2, 2)
ARRAY = np.ones((2, 2), np.float32)
SWAPPED = ARRAY.astype(">f4")
FROZEN = np.broadcast_to(ARRAY, (2, 2))
TORCH = torch.ones(2, 2)
LAZY = torch.ones(2, dtype=torch.complex64).conj()
LEAF = torch.ones(2, requires_grad=True)
COMPLEX = ow.ones(2, dtype=ow.complex64)
SPARSE = OURS.to_sparse()
QUANTIZED = ow.quantize_per_channel(OURS, np.ones(2), np.zeros(2, int), 0, ow.qint8)
PICKLE = pickle.dumps(OURS)
NUMBER = 2**40
SHAPE = [1] * 7  # more dimensions than are stored inline
DATA = [[1.5, NUMBER], ARRAY[0]]


class Producer:
    def __dlpack_device__(self):
        return 1, 0

    def __dlpack__(self, **options):
        return ARRAY.__dlpack__(**options)


PRODUCER = Producer()
WATCHED = [
    *(OURS, TARGET, ARRAY, SWAPPED, FROZEN, TORCH, LAZY, LEAF, COMPLEX, SPARSE, QUANTIZED),
    *(NUMBER, SHAPE, DATA, DATA[0], DATA[1], PRODUCER, ARRAY.dtype, np.dtype(np.float16)),
    *(ow.Tensor, ow.device, ow.float16, ow.float32, ow.strided, ow.OutOfMemoryError),
    *(torch.float16, torch.uint8, None, True, False, NotImplemented, ()),
]

WORKING = {
    "same tensor": lambda: OURS.to(ow.float32).cpu(),
    "cast": lambda: OURS.to(device="cpu", dtype=ow.float16, copy=True),
    "factory": lambda: (ow.full(SHAPE, NUMBER), ow.zeros(*SHAPE)),
    "views": lambda: OURS.transpose(0, 1).reshape(-1).view(ow.int32),
    "indexing": lambda: OURS[None, [1, 0], ::2],
    "assignment": lambda: TARGET.__setitem__(..., DATA),
    "data": lambda: ow.tensor(DATA),
    "values": lambda: (OURS.tolist(), OURS[0, 0].item(), repr(QUANTIZED)),
    "attributes": lambda: (OURS.shape, OURS.device, OURS.layout, OURS.dtype == 1, OURS.stride(0)),
    "sparse": lambda: SPARSE.to(ow.float16).to_dense(),
    "quantized": lambda: QUANTIZED.clone().dequantize(),
    "numpy": lambda: (ow.to(ARRAY, np.float16), ow.to(ARRAY, np.float32)),
    "ml_dtypes": lambda: ow.to(ow.to(ARRAY, ml_dtypes.bfloat16), "float32"),
    "numpy copied": lambda: ow.to(SWAPPED, ow.float16),
    "numpy written": lambda: ow.copy_(ARRAY, TORCH),
    "numpy shared": lambda: np.asarray(ow.from_numpy(ARRAY).numpy()),
    "torch": lambda: (ow.to(TORCH, torch.float16), ow.to(TORCH, torch.uint8)),
    "torch copied": lambda: ow.clone(LAZY),
    "torch written": lambda: ow.copy_(TORCH, ARRAY),
    "torch shared": lambda: torch.from_dlpack(ow.from_dlpack(TORCH)),
    "torch fallback": lambda: ow.to(LEAF, ow.float16),
    "producer": lambda: ow.clone(PRODUCER),
    "unused capsule": lambda: ow.from_dlpack(ARRAY).__dlpack__(max_version=(1, 0)),
    "unused legacy capsule": lambda: ow.from_dlpack(FROZEN).__dlpack__(),
    "buffer": lambda: memoryview(OURS).tobytes(),
    "pickle": lambda: pickle.loads(pickle.dumps(SPARSE)),
    "deepcopy": lambda: copy.deepcopy(QUANTIZED),
    "warning": lambda: COMPLEX.to(ow.float32),
    "deprecated keyword": lambda: TARGET.copy_(ARRAY, **{"async": True}),
}
FAILING = {
    "no overload": (TypeError, lambda: ow.to(ARRAY, SHAPE, unknown=NUMBER)),
    "wrong item": (TypeError, lambda: ow.empty([NUMBER, DATA])),
    "overflow": (OverflowError, lambda: ow.full(SHAPE, NUMBER, dtype=ow.int8)),
    "bad device": (RuntimeError, lambda: ow.to(TORCH, "nowhere")),
    "bad shape": (ValueError, lambda: ow.copy_(ARRAY[0], TORCH)),
    "bad index": (IndexError, lambda: OURS[[0, NUMBER]]),
    "read-only": (ValueError, lambda: ow.copy_(FROZEN, OURS)),
    "ragged": (ValueError, lambda: ow.tensor([DATA, NUMBER])),
    "unfit result": (TypeError, lambda: ow.to(ARRAY, "meta")),
    "needs grad": (RuntimeError, lambda: TARGET.copy_(LEAF)),
    "out of memory": (MemoryError, lambda: ow.empty(2**62 + 1, dtype=ow.uint8)),
    "corrupt pickle": (ValueError, lambda: pickle.loads(PICKLE.replace(b"\x80?", b"\x81?"))),
    "warning as error": (UserWarning, lambda: COMPLEX.to(ow.float32)),
}

STATISTICS = ["arena", "chunks", "fast", "maps", "mapped", "peak", "spare", "used", "free", "top"]


class MallocStatistics(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_size_t) for name in STATISTICS)


def measure():
    """A sanitizer replaces both allocators, which leaves only the references to count."""
    mallinfo = ctypes.CFUNCTYPE(MallocStatistics)(("mallinfo2", ctypes.CDLL(None)))()
    heap_bytes = mallinfo.used + mallinfo.mapped
    return np.array([heap_bytes // 16, sys.getallocatedblocks(), *map(sys.getrefcount, WATCHED)])


def drift(call, count=2000):
    """The largest change, for each call, in Python's objects, C's heap or a reference count."""
    # Enough to fill Python's lists of free tuples, which hold 2000 each.
    for _ in range(count):
        call()
    gc.collect(1)
    before = measure()
    for _ in range(count):
        call()
    gc.collect(1)
    return np.abs(measure() - before).max() / count


@pytest.mark.parametrize("name", WORKING)
def test_a_call_keeps_nothing(name):
    with warnings.catch_warnings(action="ignore"):
        assert drift(WORKING[name]) < 0.2


@pytest.mark.parametrize("name", FAILING)
def test_a_failing_call_keeps_nothing(name):
    error, call = FAILING[name]

    def attempt():
        with contextlib.suppress(error):
            call()
            pytest.fail("the call worked")

    with warnings.catch_warnings(action="error"):
        assert drift(attempt) < 0.2


def test_a_million_calls_keep_nothing():
    def thousand_calls():
        for _ in range(330):
            OURS.to(ow.float16), ow.to(ARRAY, ow.int8), ow.copy_(TORCH, ARRAY)
        for _ in range(10):
            with contextlib.suppress(ValueError):
                ow.copy_(ARRAY[0], TORCH)

    assert drift(thousand_calls, count=100 if SANITIZED else 1000) < 1


def test_a_leak_would_be_seen():
    kept = []
    assert drift(lambda: kept.append(ow.from_dlpack(ARRAY))) > 0.9
