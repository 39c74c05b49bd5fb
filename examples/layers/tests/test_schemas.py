"""Each operator against its own schema, on the CPU and on CUDA where there is a device."""

import layers
import numpy as np
import pytest

import opwright.testing

rng = np.random.default_rng(0)


def floats(*shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)


corners = rng.random((150, 2))
CALLS = {
    "rms_norm": (floats(2, 3, 40), floats(40)),
    "silu_and_mul": (floats(5, 70, dtype=np.float16),),
    "rotary_embedding_": (np.array([2, 0, 1]), floats(3, 16), floats(3, 1, 8), floats(4, 8)),
    "rms_norm_backward": (floats(37, 5), floats(37, 5), floats(5), 1e-6),
    "silu_and_mul_backward": (floats(5, 35), floats(5, 70)),
    "quantize_rows": (floats(5, 70),),
    "write_cache_": (floats(3, 4, 2, 8), floats(3, 2, 8), np.array([7, -1, 2])),
    "nms": (np.hstack([corners, corners + 0.3]), rng.random(150), 0.4),
}


@pytest.mark.parametrize("name", CALLS)
def test_operator_keeps_its_schema(name):
    passed = opwright.testing.check(getattr(layers, name), *CALLS[name])
    assert "opcheck" in passed
    assert ("gradcheck" in passed) == (name in ("rms_norm", "silu_and_mul"))
