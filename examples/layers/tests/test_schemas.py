"""Each operator against its own schema, on the CPU and on CUDA where there is a device."""

import layers
import numpy as np
import pytest

import opwright.testing

rng = np.random.default_rng(0)


def floats(*shape, dtype=np.float32):
    return rng.standard_normal(shape).astype(dtype)


corners = rng.random((150, 2))
rois = np.array([[0, 0.2, 1.4, 4.1, 3.9], [1, -2.3, -1.1, 9, 3.2]], np.float32)
groups = rng.integers(0, 4, (2, 6, 3))
CALLS = {
    "rms_norm": (floats(2, 3, 40), floats(40)),
    "silu_and_mul": (floats(5, 70, dtype=np.float16),),
    "rotary_embedding_": (np.array([2, 0, 1]), floats(3, 16), floats(3, 1, 8), floats(4, 8)),
    "rms_norm_backward": (floats(37, 5), floats(37, 5), floats(5), 1e-6),
    "silu_and_mul_backward": (floats(5, 35), floats(5, 70)),
    "quantize_rows": (floats(5, 70),),
    "write_cache_": (floats(3, 4, 2, 8), floats(3, 2, 8), np.array([7, -1, 2])),
    "nms": (np.hstack([corners, corners + 0.3]), rng.random(150), 0.4),
    "roi_align": (floats(2, 5, 6, 3).transpose(0, 3, 1, 2), rois, (2, 3)),
    "roi_align_backward": (floats(2, 3, 2, 3), rois, (2, 3, 5, 6), 1.0, 2, True),
    "scatter_max": (floats(2, 6, 3), groups, 1, 5),
    "scatter_max_backward": (floats(2, 5, 3), groups, rng.integers(0, 7, (2, 5, 3)), -2),
    "causal_conv": (floats(2, 9, 5).transpose(0, 2, 1), floats(5, 3), floats(5)),
}


@pytest.mark.parametrize("name", CALLS)
def test_operator_keeps_its_schema(name):
    passed = opwright.testing.check(getattr(layers, name), *CALLS[name])
    assert "opcheck" in passed
    assert ("gradcheck" in passed) == (f"{name}_backward" in CALLS)
