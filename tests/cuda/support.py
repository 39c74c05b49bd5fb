"""What the CUDA tests share."""

import ctypes
import subprocess
import sys
import textwrap

import ml_dtypes
import numpy as np
import pytest

import opwright as ow

# The stand-in's hooks, and the probes that are linked in with it.
extension = ctypes.CDLL(ow._C.__file__)
ON_STANDIN = hasattr(extension, "standin_is_initialized")

two_devices = pytest.mark.skipif(ow.cuda.device_count() < 2, reason="needs two devices")
real_gpu = pytest.mark.skipif(ON_STANDIN, reason="needs a real GPU")

_NAMES = (
    "bool uint8 uint16 uint32 uint64 int8 int16 int32 int64 float8_e4m3fn float8_e5m2 float16 "
    "bfloat16 float32 float64 complex64 complex128"
)
DTYPES = {name: np.dtype(getattr(ml_dtypes, name, name)) for name in _NAMES.split()}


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


def run_python(code, **options):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def printed_by(code, **options):
    result = run_python(code, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()
