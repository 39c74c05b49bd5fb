"""DTensors on two processes, against the same calls on whole tensors."""

import pytest

PROGRAM = """
import os, sys
import torch, traced
import torch.distributed as distributed
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
from torch.testing import assert_close

rank = int(os.fork() == 0)
distributed.init_process_group("gloo", f"file://{sys.argv[1]}", rank=rank, world_size=2)
mesh = init_device_mesh("cpu", (2,))
torch.manual_seed(0)
x, weight = torch.randn(3, 4, 6), torch.randn(6)


def spread(tensor, placement):
    return distribute_tensor(tensor.clone(), mesh, [placement])


for given, kept in ((Shard(0), Shard(0)), (Shard(1), Shard(1)), (Shard(2), Replicate())):
    leaves = spread(x, given).requires_grad_(), spread(weight, Replicate()).requires_grad_()
    result = traced.weigh(*leaves)
    assert result.placements == (kept,)
    assert_close(result.full_tensor(), x * weight)
    result.sum().backward()
    gradients = [each.grad.full_tensor() for each in leaves]
    assert_close(gradients, [weight.expand_as(x), x.sum((0, 1))])

    written = spread(x, given)
    with torch.no_grad():
        assert traced.weigh(*leaves).placements == (kept,)
        traced.gain_(written, 3.0)
    assert_close(written.full_tensor(), 3 * x)

column = spread(x[:, :1, :1], Replicate())
assert_close(traced.add(column, spread(x[0], Shard(0))).full_tensor(), x[:, :1, :1] + x[0])
written = spread(weight, Shard(0))
total = traced.multiply_(written, spread(weight, Shard(0)))
assert_close((written.full_tensor(), total.full_tensor()), (weight * weight, weight.sum()))

try:
    traced.gain(spread(x, Shard(0)).mT)
    raise AssertionError("a layout that a plain call refuses was taken")
except ValueError as error:
    assert "contiguous" in str(error)

fast = torch.compile(lambda x: traced.gain(x, 3.0), fullgraph=True, backend="aot_eager")
leaf = spread(x, Shard(1)).requires_grad_()
result = fast(leaf)
result.sum().backward()
assert result.placements == (Shard(1),)
assert_close((result.full_tensor(), leaf.grad.full_tensor()), (3 * x, torch.full_like(x, 3)))

distributed.destroy_process_group()
if rank == 0:
    print(os.wait()[1])
"""


@pytest.mark.slow
def test_a_batchable_operator_keeps_its_tensors_sharded(project, tmp_path):
    program = PROGRAM.replace("{sys.argv[1]}", str(tmp_path / "meeting"))
    assert project.python(program, GLOO_SOCKET_IFNAME="lo") == "0"
