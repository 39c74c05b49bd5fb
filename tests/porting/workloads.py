"""Calls a library on seeded inputs of a realistic size: ``workloads.py LIBRARY FILE``.

It is a script, since two builds of one library cannot share a process.
"""

import importlib
import sys

import torch


def cumsum():
    module = importlib.import_module("torch_discounted_cumsum_cpu")
    x, gamma = torch.rand(64, 4096), torch.rand(64)
    yield "discounted_cumsum_left", lambda: module.discounted_cumsum_left_cpu(x, gamma)


def lpc():
    importlib.import_module("torchlpc._C")
    x, a, start = torch.rand(8, 16000), torch.rand(8, 16000, 16) / 20, torch.rand(8, 16)
    decay = a[..., 0].contiguous()
    yield "lpc", lambda: torch.ops.torchlpc.lpc(x, a, start)
    yield "scan", lambda: torch.ops.torchlpc.scan(x, decay, start[:, 0])


def abn():
    library = importlib.import_module("inplace_abn")
    x = torch.randn(16, 64, 28, 28, requires_grad=True)
    for activation in ("leaky_relu", "elu"):
        layer = library.InPlaceABN(64, activation=activation)

        def step(layer=layer):
            y = layer(x.clone())
            return y.detach(), *torch.autograd.grad(y, (x, layer.weight, layer.bias), x.detach())

        yield f"InPlaceABN, {activation}, with backward", step


def transformers():
    causal = importlib.import_module("fast_transformers.causal_product")
    local = importlib.import_module("fast_transformers.local_product")
    sparse = importlib.import_module("fast_transformers.sparse_product")
    q, k, v = torch.rand(3, 4, 8, 512, 64)
    mask, lengths = torch.zeros(512, 512), torch.full((4,), 512)
    chosen = torch.randint(512, (4, 8, 512, 32))
    yield "causal_dot_product", lambda: causal.causal_dot_product(q, k, v)
    yield "local_dot_product", lambda: local.local_dot_product(q, k, mask, lengths, 32)
    yield "sparse_dot_product", lambda: sparse.sparse_dot_product(q, k, chosen)


def cluster():
    library = importlib.import_module("torch_cluster")
    points, batch = torch.rand(8 * 4096, 3), torch.arange(8).repeat_interleave(4096)
    row, col = torch.randint(20_000, (2, 200_000))
    scans, scan = torch.rand(2 * 32768, 3), torch.arange(2).repeat_interleave(32768)
    yield "fps, 8 x 4,096 points", lambda: library.fps(points, batch, 0.05, random_start=False)
    yield "fps, 2 x 32,768 points", lambda: library.fps(scans, scan, 0.01, random_start=False)
    yield "knn_graph", lambda: library.knn_graph(points, 16, batch)
    yield "radius_graph", lambda: library.radius_graph(points, 0.1, batch)
    yield "grid_cluster", lambda: library.grid_cluster(points, torch.full((3,), 0.05))
    yield "graclus_cluster", lambda: library.graclus_cluster(row, col)
    yield "random_walk", lambda: library.random_walk(row, col, torch.arange(10_000), 20)


WORKLOADS = {
    "torch-discounted-cumsum": cumsum,
    "torchlpc": lpc,
    "inplace-abn": abn,
    "pytorch-fast-transformers": transformers,
    "torch-cluster": cluster,
}


def first_calls(name):
    """Each call's title, the call, and what it gave."""
    torch.manual_seed(0)
    for title, call in WORKLOADS[name]():
        torch.manual_seed(1)
        yield title, call, call()


if __name__ == "__main__":
    library, file = sys.argv[1:]
    torch.save({title: value for title, _, value in first_calls(library)}, file)
