"""The operators' own tests again on a CUDA device, and what only a second device can show."""

import importlib
import inspect

import pytest
import torch

import opwright as ow

pytestmark = pytest.mark.filterwarnings(
    "ignore:Sparse invariant checks", "ignore:.*quantize_per_tensor.*deprecated"
)

for topic in ("casts", "construction", "indexing", "like", "quantized", "reshape", "sparse"):
    for name, test in vars(importlib.import_module(f"tests.ops.test_{topic}")).items():
        if name.startswith("test_") and "device" in inspect.signature(test).parameters:
            globals()[f"test_{topic}_{name.removeprefix('test_')}"] = test


@pytest.fixture
def device():
    """Not the current device, where there are several, so that losing an index shows."""
    return f"cuda:{ow.cuda.device_count() - 1}"


def test_a_pytorch_tensor_on_the_cpu_is_only_data_to_a_tensor_of_ours(device):
    x = ow.zeros(2, device=device)
    x.copy_(torch.tensor([1, 2]))
    assert x[torch.tensor([1, 0])].cpu().tolist() == [2, 1]


def test_an_index_on_a_gpu_cannot_pick_from_the_cpu(device):
    with pytest.raises(RuntimeError, match=f"{device}.*cpu"):
        ow.ones(2)[ow.tensor([0], device=device)]


@pytest.mark.parametrize(
    ("fn", "nodes"),
    [
        (lambda x: x.cuda().cpu().pin_memory().to("cuda", non_blocking=True), []),
        (lambda x: x.to("cuda", ow.float16), ["Cast"]),
        (lambda x: (x.cpu(), ow.ones(1).cuda()), []),
    ],
)
def test_a_change_of_device_adds_no_onnx_node(fn, nodes, device, tmp_path):
    onnx = pytest.importorskip("onnx")
    ow.onnx.export(fn, (ow.ones(2, device=device),), tmp_path / "model.onnx")
    assert [node.op_type for node in onnx.load(tmp_path / "model.onnx").graph.node] == nodes
