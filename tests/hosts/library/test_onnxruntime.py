"""Both exporters' nodes, run by ONNX Runtime with the library, against the plain calls."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from onnx import TensorProto, helper
from onnxruntime.capi import onnxruntime_pybind11_state as errors

import opwright


def session_for(model, library):
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    options.register_custom_ops_library(str(library))
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def run(session, *arrays):
    return session.run(None, {a.name: b for a, b in zip(session.get_inputs(), arrays, strict=True)})


def traced(ops, function, arrays, **options):
    file = io.BytesIO()
    opwright.onnx.export(function, [ops.from_dlpack(each) for each in arrays], file, **options)
    return onnx.load_from_string(file.getvalue())


def by_opwright(ops, function, arrays):
    axes = {"input_0": {0: "rows"}, "input_1": {0: "n"}}
    return traced(ops, function, arrays, dynamic_axes=axes)


def by_pytorch(ops, function, arrays):
    class Model(torch.nn.Module):
        def forward(self, x, v):
            return function(x, v)

    import deployed.torch

    return torch.onnx.export(
        Model().eval(),
        tuple(torch.tensor(each) for each in arrays),
        dynamic_shapes=({0: "rows"}, {0: "n"}),
        custom_translation_table=deployed.torch.onnx_table(),
        verbose=False,
    ).model_proto


def inputs(rows, n):
    random = np.random.default_rng(rows)
    return random.normal(size=(rows, 3)).astype("f4"), random.normal(size=n).astype("f4")


def shapes_in(model):
    return [
        [d.dim_param or d.dim_value for d in each.type.tensor_type.shape.dim]
        for each in model.graph.output
    ]


@pytest.mark.parametrize("export", [by_opwright, by_pytorch])
def test_a_model_gives_the_plain_calls_values_at_other_sizes(deployed, library, export):
    is_torch = export is by_pytorch
    kind = torch.tensor if is_torch else lambda array: deployed.from_dlpack(array.copy())
    names = torch if is_torch else deployed
    weight = kind(np.float32([1, -2, 3]))

    def function(x, v):
        y = deployed.scale(deployed.scale(x, weight), weight, weight, by=2)
        total = deployed.scale(v, v, by=-1e-3)
        summed = deployed.accumulate_(total, None, [v, total])
        kept, count = deployed.positives(deployed.negate_(total))
        _, highest, where = deployed.extremes(v, False)
        words = 'a"\\', '"\\]', names.float16, names.channels_last, "cpu", -(2**40), True
        return [
            *(deployed.first_half(deployed.leaky(y, 0.25, True)), total, summed, kept, count),
            deployed.widen(y),
            *(highest, where, deployed.spell(v), deployed.spell(v, 7, [0.1, 2.0], *words)),
            *(deployed.spell(v, [1, 2], [0.5], note=None), deployed.spell(v, True, 0.1 - 2j)),
        ]

    model = export(deployed, function, inputs(4, 5))
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node if node.op_type == "scale"} == {"deployed"}
    assert [node.domain for node in model.graph.node if "eaky" in node.op_type] == [""]
    half, total, summed, kept, *_ = shapes_in(model)
    assert (str(half[0]).replace(" ", "").strip("()"), half[1]) == ("rows//2", 3)
    assert (total, summed, type(kept[0])) == (["n"], [], str)
    session = session_for(model, library)
    for arrays in (inputs(4, 5), inputs(10, 1), inputs(0, 9)):
        expected = function(*map(kind, arrays))
        for ours, theirs in zip(run(session, *arrays), expected, strict=True):
            np.testing.assert_array_equal(ours, np.from_dlpack(theirs), strict=True)


def test_pytorch_passes_a_dynamic_size_as_an_input_and_keeps_draws_apart(deployed, library):
    def function(x, v):
        return deployed.repeat_first(v, x.shape[0] + 1), deployed.noise(x) - deployed.noise(x)

    x, v = inputs(8, 2)
    repeated, difference = run(
        session_for(by_pytorch(deployed, function, inputs(4, 5)), library), x, v
    )
    assert repeated.tolist() == [v[0]] * 9
    assert difference.all()


def test_a_write_leaves_the_callers_array_and_other_readers_alone(deployed, library):
    x = np.float32([1, 2])
    model = traced(deployed, lambda x: (deployed.leaky(x), deployed.negate_(x)), [x])
    assert [each.tolist() for each in run(session_for(model, library), x)] == [[1, 2], [-1, -2]]
    assert x.tolist() == [1, 2]


def test_a_result_in_another_layout_is_row_major_there(deployed, library):
    image = np.arange(120, dtype="f4").reshape(2, 3, 4, 5)
    session = session_for(traced(deployed, deployed.to_last, [image]), library)
    np.testing.assert_array_equal(run(session, image)[0], image)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda ops, x: ops.copies(x, 1), "no ONNX mapping"),
        (lambda ops, x: ops.require_positive(x), "no ONNX mapping"),
        (lambda ops, x: ops.scale(x, x, out=np.ones(2, "f4")), "no ONNX mapping"),
        (lambda ops, x: ops.accumulate_(np.ones(2, "f4"), None, [x]), "writes to a constant"),
        (lambda ops, x: ops.noise(x, np.random.default_rng(0)), "cannot hold a generator"),
        (lambda ops, x: ops.repeat_first(x, x.shape[0]), "axis 0 of a traced value is read"),
        (lambda ops, x: ops.repeat_first(x, x.size(-1)), "axis 0 of a traced value is read"),
        (lambda ops, x: ops.repeat_first(x, x.numel()), "axis 0 of a traced value is read"),
        (lambda ops, x: ops.repeat_first(x, len(ops.positives(x)[0])), "is read"),
    ],
)
def test_what_a_model_cannot_hold_is_refused(deployed, function, message):
    with pytest.raises(RuntimeError, match=message):
        traced(
            deployed,
            lambda x: function(deployed, x),
            [np.ones(2, "f4")],
            dynamic_axes={"input_0": [0]},
        )


def test_a_fixed_axis_may_be_read(deployed):
    def function(x, v):
        return deployed.repeat_first(v, x.size(1))

    assert shapes_in(by_opwright(deployed, function, inputs(4, 5))) == [[3]]


def written_by_hand(op_type, input_count, outputs=(TensorProto.FLOAT,), **attributes):
    given = [
        helper.make_tensor_value_info(f"x{i}", TensorProto.FLOAT, None) for i in range(input_count)
    ]
    made = [helper.make_tensor_value_info(f"y{i}", each, None) for i, each in enumerate(outputs)]
    names = ([each.name for each in side] for side in (given, made))
    graph = helper.make_graph(
        [helper.make_node(op_type, *names, domain="deployed", **attributes)], "g", given, made
    )
    opsets = [helper.make_opsetid("", 19), helper.make_opsetid("deployed", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def test_a_node_written_by_hand_has_the_defaults_and_serves_many_threads(library):
    session = session_for(written_by_hand("scale", 2), library)

    def work(size):
        x = np.full(size, size, "f4")
        return all((run(session, x, x)[0] == np.float32(0.1) * x * x).all() for _ in range(300))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(1, 5)))


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (written_by_hand("first_half", 1), r"first_half\(\): x has shape \(2,\), expected"),
        (written_by_hand("scale", 1), "argument 'weight' must be a tensor"),
        (written_by_hand("scale", 4), "has 4 inputs, expected 3"),
        (written_by_hand("scale", 2, [TensorProto.UINT8]), "uint8 in the model, expected float32"),
        (written_by_hand("scale", 2, [TensorProto.STRING]), "element type 8 is not supported"),
        (written_by_hand("scale", 2, [TensorProto.FLOAT] * 2), "has 2 outputs, expected 1"),
        (written_by_hand("extremes", 1), "too few outputs"),
        (written_by_hand("scale", 2, by=[1, 2]), "must be a float"),
        (written_by_hand("scale", 2, by="[1"), "attribute 'by' is not a value"),
        (written_by_hand("scale", 2, by='"\\'), "attribute 'by' is not a value"),
        (written_by_hand("scale", 2, by="[" * 10**5), "attribute 'by' is not a value"),
        (written_by_hand("repeat_first", 1), "attribute 'count' is missing"),
        (written_by_hand("repeat_first", 2, count="input"), "'count' must be one int64"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_node_is_an_ordinary_error_with_our_message(library, model, message):
    with pytest.raises(
        (errors.InvalidArgument, errors.Fail, errors.RuntimeException), match=message
    ):
        run(session_for(model, library), *[np.ones(2, "f4")] * len(model.graph.input))
