import numpy as np
import onnx
import opwright
import opwright.testing
import torch

import client
import client.torch


def test_gradients_and_compiling():
    x = torch.tensor([1.0, 2.0], requires_grad=True)
    compiled = torch.compile(lambda x: client.gain(x, 3.0), fullgraph=True, backend="aot_eager")
    (compiled(x) + client.gain(x) + torch.ops.client.gain(x, 4.0)).sum().backward()
    assert x.grad.tolist() == [9, 9]


def test_fakes_and_fallbacks():
    assert client.reversed(torch.empty(4, device="meta")).shape == (4,)
    assert client.contiguous(torch.ones(2, requires_grad=True)).requires_grad


def test_checking_an_operator():
    ran = opwright.testing.check(client.gain, torch.rand(3, dtype=torch.float64), by=3.0)
    assert {"inputs", "results", "strides", "opcheck", "gradcheck"} <= set(ran)


def test_onnx(tmp_path):
    opwright.onnx.export(lambda x: x.half(), (opwright.ones(2),), tmp_path / "a.onnx", opset=19)
    assert [node.op_type for node in onnx.load(tmp_path / "a.onnx").graph.node] == ["Cast"]


def test_opwrights_own_names():
    assert opwright.to(np.array([0.5]), opwright.float).dtype == np.float32
    assert opwright.cuda.is_available() == (opwright.cuda.device_count() > 0)
    names = {
        opwright.cuda: "current_device set_device device current_stream stream synchronize "
        "memory_allocated empty_cache",
        opwright.cuda.Stream: "device cuda_stream query synchronize wait_stream wait_event record_event",
        opwright.cuda.Event: "record wait query synchronize elapsed_time",
    }
    assert all(hasattr(owner, name) for owner, listed in names.items() for name in listed.split())
