"""Uses the package from several threads, with nothing but NumPy, and prints what it ran on."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import probe


def exercise(seed):
    size = (7, 300, 20_000)[seed % 3]
    x = np.random.default_rng(seed).standard_normal(size).astype(np.float32)
    kind = type(f"Array{seed}", (np.ndarray,), {})
    for dtype in (np.float16, np.float32):
        a = x.astype(dtype)[::-1]
        assert np.array_equal(probe.leaky(a.view(kind), slope=0.25), np.where(a < 0, a / 4, a))
    assert np.array_equal(probe.blend(x, x, weight=0.25), x)
    assert np.array_equal(probe.cast_to(x, dtype=np.float16, shape=[size]), x.astype(np.float16))
    assert probe.cast_to([[1.5], [-300.0]], "int8").tolist() == [1, -128]

    tensor = pickle.loads(pickle.dumps(probe.from_dlpack(x)))
    assert np.array_equal(np.from_dlpack(tensor), x)
    assert repr(probe.from_dlpack(np.array([0.5, 2], np.float32))) == "tensor([0.5000, 2.0000])"
    try:
        probe.stop_at(1000, 999)
    except ValueError as error:
        return str(error).endswith("stopped at 499.5"), tensor
    return False, tensor


probe.set_num_threads(2)
with ThreadPoolExecutor(4) as pool:
    assert all(raised for raised, _ in pool.map(exercise, range(300)))
has_gil = getattr(sys, "_is_gil_enabled", lambda: True)()
print("Python {}.{},".format(*sys.version_info), f"NumPy {np.__version__[0]},", f"GIL {has_gil}")
