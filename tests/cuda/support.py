"""What the CUDA tests share."""

import ctypes

import ml_dtypes
import numpy as np
import pytest

import opwright as ow
from tests.python.samples import CASTABLE_NAMES
from tests.scratch import run_python

# The stand-in's hooks, and the probes that are linked in with it.
extension = ctypes.CDLL(ow._C.__file__)
ON_STANDIN = hasattr(extension, "standin_is_initialized")

two_devices = pytest.mark.skipif(ow.cuda.device_count() < 2, reason="needs two devices")
real_gpu = pytest.mark.skipif(ON_STANDIN, reason="needs a real GPU")

DTYPES = {name: np.dtype(getattr(ml_dtypes, name, name)) for name in CASTABLE_NAMES}


def numbered(shape, dtype="float32"):
    """Values that differ from their neighbours along every dimension, even in one byte."""
    values = np.random.default_rng(0).integers(0, 120, shape)
    return (values + 1j * values[::-1] if "complex" in dtype else values).astype(DTYPES[dtype])


def upload(array, device="cuda"):
    return ow.from_numpy(array).to(device)


def download(tensor):
    return tensor.cpu().numpy()


def stall():
    """Keep the current stream busy for longer than the host takes over a few calls."""
    ballast = ow.empty((4 if ON_STANDIN else 2**28,), device="cuda")
    for _ in range(2 if ON_STANDIN else 200):
        ballast.fill_(1)


def has_context(device):
    if ON_STANDIN:
        return extension.standin_times_current(device) > 0
    flags, is_active = ctypes.c_uint(), ctypes.c_int()
    get_state = ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxGetState
    assert get_state(device, ctypes.byref(flags), ctypes.byref(is_active)) == 0
    return bool(is_active.value)


def printed_by(code, **options):
    result = run_python(code, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()
