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


def with_library():
    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(str(Path(layers.__file__).with_name("liblayers.so")))
    return options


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


def test_the_library_runs_a_size_that_depends_on_the_data_and_a_float8_result():
    def detect(corners, scores):
        _, scales = layers.quantize_rows(corners)
        return layers.nms(corners, scores, 0.3), scales, layers.rms_norm(corners, np.ones(4, "f4"))

    model = export(detect, boxes(3), np.ones(3, "f4"))
    given = boxes(40), RANDOM.random(40, "f4")
    expected = detect(*map(layers.from_dlpack, given))
    for ours, theirs in zip(run(model, *given, options=with_library()), expected, strict=True):
        np.testing.assert_array_equal(ours, theirs.numpy())


def test_the_library_runs_bodies_with_loops_and_reports_their_errors():
    positions, morse = RANDOM.random((5, 2, 3)), np.array([1.0, 1.5, 0.8])
    pairs = np.tile([[1], [0]], (5, 1, 1))
    model = export(lambda *given: layers.pair_energy(*given, morse), positions[:3], pairs[:3])
    [energy] = run(model, positions, pairs, options=with_library())
    np.testing.assert_array_equal(energy, layers.pair_energy(positions, pairs, morse))
    with pytest.raises(Exception, match="index 2 is out of"):
        run(model, positions, pairs * 2, options=with_library())


def test_pytorch_exports_a_standard_node_and_a_write_through_a_view():
    torch = pytest.importorskip("torch")
    from layers.torch import onnx_table

    class Model(torch.nn.Module):
        def forward(self, images, rois):
            pooled = layers.roi_align(images, rois, 2, aligned=True).flatten(1)
            positions = rois[:, 0].long()
            layers.rotary_embedding_(positions, pooled.view(-1, 6, 2), None, images[:, 0, 0, :2])
            return pooled

    images = RANDOM.normal(size=(2, 3, 6, 7)).astype("f4")
    rois = np.hstack([RANDOM.integers(0, 2, (9, 1)), boxes(9)]).astype("f4")
    model = torch.onnx.export(
        Model().eval(),
        (torch.tensor(images), torch.tensor(rois[:4])),
        input_names=["input_0", "input_1"],
        dynamic_shapes=(None, {0: "regions"}),
        custom_translation_table=onnx_table(),
    ).model_proto
    onnx.checker.check_model(model, full_check=True)
    assert {"RoiAlign", "rotary_embedding_"} <= {node.op_type for node in model.graph.node}
    [pooled] = run(model.SerializeToString(), images, rois, options=with_library())
    np.testing.assert_allclose(pooled, Model()(torch.tensor(images), torch.tensor(rois)), atol=1e-5)
