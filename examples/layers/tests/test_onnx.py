"""The operators in ONNX Runtime: `roi_align` as ONNX's own, and the others from liblayers.so."""

import io
from pathlib import Path

import layers
import numpy as np
import onnx
import onnxruntime
import pytest

import opwright

RANDOM = np.random.default_rng(0)


def export(function, *arrays):
    """The first axis of each input may vary."""
    file, axes = io.BytesIO(), {f"input_{at}": [0] for at in range(len(arrays))}
    opwright.onnx.export(function, [*map(layers.from_dlpack, arrays)], file, dynamic_axes=axes)
    return file.getvalue()


def run(model, *arrays, options=None):
    feeds = {f"input_{at}": each for at, each in enumerate(arrays)}
    return onnxruntime.InferenceSession(model, options).run(None, feeds)


def boxes(count):
    corners = RANDOM.uniform(-2, 9, (count, 2))
    return np.hstack([corners, corners + RANDOM.uniform(0.1, 8, (count, 2))]).astype("f4")


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("sampling_ratio", [-1, 2])
def test_roi_align_is_the_standard_operator(aligned, sampling_ratio):
    def pool(images, rois):
        return layers.roi_align(images, rois, (3, 2), 0.5, sampling_ratio, aligned)

    images = RANDOM.normal(size=(2, 3, 6, 7)).astype("f4")
    rois = np.hstack([RANDOM.integers(0, 2, (20, 1)), boxes(20)]).astype("f4")
    model = export(pool, images, rois[:4])
    assert onnx.load_from_string(model).graph.node[-1].op_type == "RoiAlign"
    np.testing.assert_allclose(run(model, images, rois)[0], pool(images, rois), atol=1e-5)


def test_the_library_runs_a_size_that_depends_on_the_data_and_float8():
    def detect(corners, scores):
        _, scales = layers.quantize_rows(corners)
        return layers.nms(corners, scores, 0.3), scales, layers.rms_norm(corners, np.ones(4, "f4"))

    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(str(Path(layers.__file__).with_name("liblayers.so")))
    model = export(detect, boxes(3), np.ones(3, "f4"))
    given = boxes(40), RANDOM.random(40, "f4")
    expected = detect(*map(layers.from_dlpack, given))
    for ours, theirs in zip(run(model, *given, options=options), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs.numpy())
