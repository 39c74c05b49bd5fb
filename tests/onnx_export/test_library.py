"""Exporting a library's own operators, which the exporter knows only from their schema."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest

import opwright as ow


@pytest.fixture(scope="session")
def mapped(scratch):
    return scratch("mapped", source=Path(__file__).parent / "mapped").build().load()


@pytest.fixture
def example(mapped):
    return mapped.from_dlpack(np.ones(2, np.float32))


def test_a_constant_has_the_value_it_had_when_used(mapped, example, tmp_path):
    def fn(x):
        constant = np.float32([1, 2])
        first = mapped.subtract(x, constant)
        constant *= 10
        return mapped.subtract(first, constant)

    ow.onnx.export(fn, example, tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    assert session.run(None, {"input_0": np.float32([100, 200])})[0].tolist() == [89, 178]


def test_a_random_operator_is_a_node_though_its_input_is_constant(mapped, example, tmp_path):
    ow.onnx.export(lambda x: mapped.subtract(x, mapped.draw(example)), example, tmp_path / "a.onnx")
    assert [each.op_type for each in onnx.load(tmp_path / "a.onnx").graph.node] == ["draw", "Sub"]
    ow.onnx.export(lambda x: (x, mapped.draw(example)), ow.ones(1), tmp_path / "b.onnx")
    assert [each.op_type for each in onnx.load(tmp_path / "b.onnx").graph.node] == ["draw"]


@pytest.mark.parametrize(
    ("fn", "error", "message"),
    [
        (lambda library, x: library.negate_(x), RuntimeError, r"negate_\(\) writes"),
        (lambda library, x: library.misnamed(x), ValueError, "NoSuchOperator"),
        (lambda library, x: library.subtract(np.ones(2, "f4"), x), RuntimeError, "leaves"),
        (lambda library, x: library.draw(np.ones(2, "f4")), RuntimeError, "leaves"),
        (lambda library, x: library.draw(ow.ones(2), True), RuntimeError, "numbers are drawn"),
        (lambda library, x: ow.clone(x), RuntimeError, "leaves"),
    ],
)
def test_what_cannot_be_a_node_is_refused(fn, error, message, mapped, example, tmp_path):
    with pytest.raises(error, match=message):
        ow.onnx.export(lambda x: fn(mapped, x), example, tmp_path / "model.onnx")
