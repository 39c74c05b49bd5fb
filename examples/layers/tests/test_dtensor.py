"""Bodies and their gradients on DTensors, whose batch is shared between two processes."""

import os
import subprocess
import sys

import layers
import torch
from torch.testing import assert_close


def test_a_batch_stays_sharded_and_shared_gradients_are_summed(tmp_path):
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, __file__, tmp_path / "store"]
    assert subprocess.check_output(command, env=variables, timeout=300).split() == [b"0"]


def compare_on_this_rank():
    from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh

    def results(x, weight):
        y = layers.silu_and_mul(layers.rms_norm(x.requires_grad_(), weight.requires_grad_()))
        return y, *torch.autograd.grad(y.sum(), (x, weight))

    mesh = init_device_mesh("cpu", (2,))
    torch.manual_seed(0)
    x, weight = torch.randn(5, 3, 8), torch.randn(8)
    found = results(
        distribute_tensor(x, mesh, [Shard(0)]), distribute_tensor(weight, mesh, [Replicate()])
    )
    assert found[0].placements == (Shard(0),)
    assert_close([each.full_tensor() for each in found], results(x, weight))


if __name__ == "__main__":
    rank = int(os.fork() == 0)
    torch.distributed.init_process_group("gloo", f"file://{sys.argv[1]}", rank=rank, world_size=2)
    compare_on_this_rank()
    torch.distributed.destroy_process_group()
    if rank == 0:
        print(os.wait()[1])
