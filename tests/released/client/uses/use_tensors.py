import copy
import operator
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

import client

DTYPES = """
    bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 bfloat16 float32 float64
    complex64 complex128 float8_e4m3fn float8_e5m2 qint8 quint8 qint32 float8_e8m0fnu
    float8_e4m3fnuz float8_e5m2fnuz float4_e2m1fn_x2 half double short long cfloat cdouble
""".split()


def test_constants():
    assert all(isinstance(getattr(client, name), client.dtype) for name in DTYPES)
    assert client.MASK_DTYPE is client.bool
    assert (client.half.itemsize, client.half.is_floating_point, client.half.is_complex) == (
        2,
        True,
        False,
    )
    assert isinstance(client.sparse_coo, client.layout)
    for name in ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d"):
        assert isinstance(getattr(client, name), client.memory_format)
    device = client.device("cuda", 1)
    assert (device, device.type, device.index) == (client.device("cuda:1"), "cuda", 1)
    assert issubclass(client.OutOfMemoryError, RuntimeError)
    assert issubclass(client.OutOfMemoryError, MemoryError)


def test_what_a_tensor_tells():
    array = np.arange(6, dtype=np.float32).reshape(2, 3)
    x = client.from_dlpack(array, device="cpu", copy=False)
    assert isinstance(x, client.Tensor)
    assert (x.shape, x.size(1), x.ndim, x.dim(), x.numel(), len(x)) == ((2, 3), 3, 2, 2, 6, 2)
    assert (x.stride(), x.storage_offset(), x.nbytes) == ((3, 1), 0, 24)
    assert x.data_ptr() == array.ctypes.data and x.is_contiguous()
    assert (x.dtype, x.itemsize, x.element_size()) == (client.float32, 4, 4)
    assert x.is_floating_point() and x.is_cpu and x.layout == client.strided
    assert not (x.is_complex() or x.is_quantized or x.is_cuda or x.is_meta or x.is_sparse)
    for same in (x.numpy(), np.asarray(x), np.from_dlpack(x), memoryview(x), copy.deepcopy(x)):
        assert same.tolist() == array.tolist()
    assert bytes(x) == array.tobytes() and repr(x).startswith("tensor([[0., 1., 2.]")
    assert client.Tensor.__dlpack_c_exchange_api__
    one = client.from_dlpack(np.array([3]))
    assert one.item() == int(one) == float(one) == complex(one) == operator.index(one) == 3
    assert one and one == 3


def test_a_stored_pickle():
    x, dtype, device = pickle.loads(Path("stored/ramp.pickle").read_bytes())
    assert (x.tolist(), dtype, device) == ([0, 10, 20], client.bfloat16, client.device("cuda:1"))


def test_the_cpus_settings():
    client.set_num_threads(2)
    client.empty_cache()
    assert (client.get_num_threads(), client.memory_cached()) == (2, 0)
    code = "import client; print(client.cpu_capability(), client.get_num_threads())"
    variables = {**os.environ, "OPWRIGHT_CPU": "baseline", "OMP_NUM_THREADS": "3"}
    assert subprocess.check_output([sys.executable, "-c", code], env=variables) == b"baseline 3\n"
