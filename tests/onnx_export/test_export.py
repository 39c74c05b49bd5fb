"""Exported models, run in ONNX Runtime on inputs that the trace never saw."""

import copy
import dataclasses
import pickle
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

import opwright as ow

FRESH = np.array([[1.5, -2.25, 0.0], [100.1, 7.9, -0.3]], np.float32)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.onnx"


def export(fn, path, args=None, **options):
    ow.onnx.export(fn, (ow.ones(2, 3),) if args is None else args, path, **options)
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    return [node.op_type for node in model.graph.node]


def run(path, *inputs):
    session = onnxruntime.InferenceSession(path)
    names = [value.name for value in session.get_inputs()]
    return session.run(None, dict(zip(names, inputs, strict=True)))


def assert_gives(path, inputs, expected):
    for result, values in zip(run(path, *inputs), expected, strict=True):
        np.testing.assert_array_equal(result, values, strict=True)


@pytest.mark.parametrize(
    ("fn", "casts"),
    [
        (lambda x: x, 0),
        (lambda x: x.cpu().to("cpu", copy=True).clone().contiguous().float(), 0),
        (lambda x: x.to(memory_format=ow.contiguous_format), 0),
        (lambda x: x.to(ow.float16), 1),
        (lambda x: x.to("cpu", ow.int32), 1),
        (lambda x: ow.to(x, dtype=ow.float64, device="cpu"), 1),
        (lambda x: ow._to_copy(x, dtype=ow.bool), 1),
        (lambda x: x.type_as(ow.zeros(1, dtype=ow.int8)), 1),
        (lambda x: x.type(ow.int64), 1),
        (lambda x: ow.tensor(x, dtype=ow.float16), 1),
        (lambda x: ow.as_tensor(x, ow.int16), 1),
        (lambda x: x._autocast_to_reduced_precision(False, True, ow.float16, ow.float16), 1),
        (lambda x: x.int().double(), 2),
        (lambda x: x.bfloat16()._autocast_to_full_precision(False, True), 2),
        (lambda x: x.to(ow.float8_e4m3fn).float(), 2),
    ],
)
def test_only_a_change_of_dtype_adds_a_node(fn, casts, path):
    assert export(fn, path) == ["Cast"] * casts
    assert_gives(path, [FRESH], [fn(ow.tensor(FRESH)).numpy()])


def test_a_change_of_device_or_memory_format_adds_no_node(path):
    def fn(x):
        return x.to(memory_format=ow.channels_last).to("meta", ow.float16)

    assert export(fn, path, ow.ones(1, 2, 3, 4)) == ["Cast"]


@pytest.mark.parametrize(("dtype", "limit"), [(ow.float8_e4m3fn, 448), (ow.float8_e5m2, np.inf)])
def test_float8_overflows_as_it_does_here(dtype, limit, path):
    export(lambda x: x.to(dtype).float(), path, ow.ones(3))
    assert_gives(path, [np.float32([1e6, -1e6, 2])], [np.float32([limit, -limit, 2])])


@pytest.mark.parametrize(
    ("value", "dtype", "ours", "theirs"),
    [
        (np.float64(1 + 2**-11 + 2**-40), ow.float16, 1 + 2**-10, 1),
        (np.float64(1 + 2**-8 + 2**-40), ow.bfloat16, 1 + 2**-7, 1),
        (np.float64(1 + 2**-4 + 2**-40), ow.float8_e4m3fn, 1.125, 1),
        (np.int64(2**30 + 2**22 + 1), ow.bfloat16, 2**30 + 2**23, 2**30),
        (np.float32(61440), ow.float8_e5m2, np.inf, np.nan),
    ],
)
def test_onnx_runtime_differs_where_the_manual_says(value, dtype, ours, theirs, path):
    given = np.array([value])
    assert ow.tensor(given).to(dtype).item() == ours
    export(lambda x: x.to(dtype).float(), path, ow.tensor(given))
    assert_gives(path, [given], [np.float32([theirs])])


@pytest.mark.parametrize(
    ("axes", "message"),
    [({"x": [0]}, "names 'x', but the inputs are input_0"), ({"input_0": [1]}, "no axis 1")],
)
def test_dynamic_axes_must_exist(axes, message, path):
    with pytest.raises(ValueError, match=message):
        ow.onnx.export(lambda x: x.half(), ow.ones(2), path, dynamic_axes=axes)


def test_one_example_passed_twice_is_two_inputs(path):
    example = ow.ones(2, 3)
    export(lambda a, b: (b.half(), a), path, (example, example))
    assert_gives(path, [FRESH, -FRESH], [-FRESH.astype(np.float16), FRESH])


def test_arguments_and_results_may_be_nested(path):
    def fn(pair, options):
        narrow = pair[1].to(options["dtype"])
        return {"twice": [narrow, narrow], "same": pair[0]}

    args = [np.ones((2, 3), np.float32), torch.ones(2, 3)], {"dtype": ow.int32}
    assert export(fn, path, args) == ["Cast"]
    assert_gives(path, [-FRESH, FRESH], [FRESH.astype(np.int32)] * 2 + [-FRESH])


def test_a_tensor_that_no_input_affects_is_a_constant(path):
    def fn(x):
        constant = ow.tensor([[1, 2], [3, 4]]).transpose(0, 1)
        constant[0] = constant[1, 1].item()
        return constant.type_as(x)

    assert export(fn, path) == []
    assert_gives(path, [FRESH], [np.float32([[4, 4], [2, 4]])])


def test_freed_values_are_not_mistaken_for_later_tensors(path):
    def fn(x):
        for _ in range(8):
            x.clone()
        return [ow.full((2, 3), 5.0) for _ in range(8)]

    export(fn, path)
    assert_gives(path, [FRESH], [np.full((2, 3), 5, np.float32)] * 8)


def test_values_are_followed_into_other_threads(path):
    with ThreadPoolExecutor(1) as pool:
        assert export(lambda x: pool.submit(x.half).result(), path) == ["Cast"]


def test_exports_may_overlap(path, tmp_path):
    def fn(x):
        assert export(lambda y: y.int().long(), tmp_path / "inner.onnx") == ["Cast"] * 2
        return x.half()

    assert export(fn, path) == ["Cast"]


ESCAPES = [
    ("transpose", lambda x: x.transpose(0, 0)),
    ("__getitem__", lambda x: ow.ones(3)[x.long()]),
    ("__setitem__", lambda x: ow.ones(3).__setitem__(0, x)),
    ("fill_", lambda x: x.cpu().fill_(0)),
    ("copy_", lambda x: ow.ones(1).copy_(x)),
    ("copy_", lambda x: ow.copy_(np.ones(1), x)),
    ("zeros_like", ow.zeros_like),
    ("item", lambda x: x.half().item()),
    ("tolist", lambda x: x.tolist()),
    ("numpy", lambda x: x.numpy()),
    ("data_ptr", lambda x: x.data_ptr()),
    ("leaves", np.asarray),
    ("leaves", memoryview),
    ("leaves", bool),
    ("leaves", bytes),
    ("==", lambda x: ow.ones(1) == x),
    ("leaves", float),
    ("leaves", lambda x: range(x.long())),
    ("leaves", pickle.dumps),
    ("leaves", copy.deepcopy),
    ("leaves", np.from_dlpack),
    ("leaves", torch.from_dlpack),
    ("leaves", lambda x: ow.tensor([x, x])),
    ("traced", ow.from_dlpack),
    ("traced", copy.copy),
    ("traced", list),
]


@pytest.mark.parametrize(("name", "use"), ESCAPES)
def test_a_traced_value_is_never_frozen(name, use, path):
    def fn(x):
        use(x)
        return x

    example = ow.ones(1)
    with pytest.raises(RuntimeError, match=name):
        export(fn, path, example)
    assert not path.exists()
    assert example.item() == 1


def test_catching_the_refusal_does_not_lift_it(path):
    def fn(x):
        try:
            return ow.tensor(x.tolist())
        except RuntimeError:
            return x

    with pytest.raises(RuntimeError, match="tolist"):
        export(fn, path)


def test_tracing_ends_when_the_function_raises(path):
    kept = []
    with pytest.raises(ZeroDivisionError):
        export(lambda x: kept.append(x) or 1 / 0, path)
    assert kept[0][0, 0].item() == 1


@pytest.mark.parametrize(
    ("dtype", "opset"), [(ow.float16, 7), (ow.bfloat16, 13), (ow.float8_e5m2, 19)]
)
def test_each_dtype_needs_its_opset(dtype, opset, path):
    export(lambda x: x.to(dtype).float(), path, opset=opset)
    assert [entry.version for entry in onnx.load(path).opset_import] == [opset]
    assert run(path, FRESH)[0][0, 0] == 1.5
    with pytest.raises(ValueError, match=f"opset.* {opset} "):
        export(lambda x: x.to(dtype), path, opset=opset - 1)


@dataclasses.dataclass
class Batch:
    images: ow.Tensor


@pytest.mark.parametrize(
    ("fn", "argument", "error", "message"),
    [
        (lambda x: x.to(ow.complex64), ow.ones(1), TypeError, "complex64"),
        (lambda x: x.shape[0], ow.ones(1), TypeError, "int"),
        (lambda x: (), ow.ones(1), ValueError, "no tensor"),
        (lambda x: x, ow.ones(1).to_sparse(), TypeError, "sparse"),
        (lambda x: x, ow.quantize_per_tensor(ow.ones(1), 1, 0, ow.qint8), TypeError, "qint8"),
        (lambda batch: batch.images, Batch(ow.ones(1)), TypeError, "Batch"),
        (lambda queue: queue[0], deque([ow.ones(1)]), TypeError, "deque"),
        (lambda items: items.pop(), {ow.ones(1)}, TypeError, "set"),
        (next, iter([ow.ones(1)]), TypeError, "iterator"),
    ],
)
def test_what_a_model_cannot_hold_is_refused(fn, argument, error, message, path):
    with pytest.raises(error, match=message):
        export(fn, path, (argument,))
