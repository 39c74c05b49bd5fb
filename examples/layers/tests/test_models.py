"""The operators inside models: trained, compiled and exported."""

import layers
import layers.torch
import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

WIDTH = 16


def plain_rms_norm(x, weight):
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6) * weight


def plain_silu_and_mul(x):
    gate, value = x.chunk(2, dim=-1)
    return functional.silu(gate) * value


class Block(nn.Module):
    def __init__(self, norm, gate):
        super().__init__()
        torch.manual_seed(0)
        self.norm, self.gate = norm, gate
        self.weights = nn.Parameter(torch.ones(2, WIDTH))
        self.qkv = nn.Linear(WIDTH, 3 * WIDTH)
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x):
        query, key, value = self.qkv(self.norm(x, self.weights[0])).chunk(3, dim=-1)
        x = x + torch.softmax(query @ key.mT / WIDTH**0.5, dim=-1) @ value
        return x + self.down(self.gate(self.up(self.norm(x, self.weights[1]))))


def losses(block):
    optimizer = torch.optim.SGD(block.parameters(), lr=0.1)
    generator = torch.Generator().manual_seed(1)
    for step in range(12):
        x = torch.randn(3, 5 + step % 3, WIDTH, generator=generator)
        loss = functional.mse_loss(block(x), x.flip(-1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.item()


def compiled(function):
    return torch.compile(function, fullgraph=True, dynamic=True)


@pytest.mark.parametrize("prepare", [lambda block: block, compiled], ids=["eager", "compiled"])
def test_a_transformer_block_trains_as_the_plain_one_does(prepare):
    ours = list(losses(prepare(Block(layers.rms_norm, layers.silu_and_mul))))
    expected = list(losses(Block(plain_rms_norm, plain_silu_and_mul)))
    assert ours == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("strict", [True, False])
def test_an_exported_block_takes_other_lengths(strict):
    block = Block(layers.rms_norm, layers.silu_and_mul)
    length = {"x": {1: torch.export.Dim("length")}}
    program = torch.export.export(
        block, (torch.randn(2, 5, WIDTH),), dynamic_shapes=length, strict=strict
    )
    assert torch.ops.layers.rms_norm.default in [node.target for node in program.graph.nodes]
    x = torch.randn(2, 9, WIDTH)
    assert_close(program.module()(x), Block(plain_rms_norm, plain_silu_and_mul)(x))


def test_mutation_and_data_dependent_sizes_compile():
    def step(cache, query, key, positions, cos_sin, boxes):
        layers.rotary_embedding_(positions, query, key, cos_sin)
        written = layers.write_cache_(cache.transpose(1, 2), key, positions)
        scales = layers.quantize_rows(query).scales
        return written, scales, layers.nms(boxes, scales[:, 0], 0.2)

    fast = compiled(step)
    for count in (5, 7):
        corners = torch.rand(count, 2)
        inputs = [torch.zeros(3, 2, 4, 8), torch.randn(count, 24), torch.randn(count, 2, 8)]
        inputs += [
            torch.randperm(12)[:count],
            torch.randn(12, 8),
            torch.hstack([corners, corners + 1]),
        ]
        copies = [each.clone() for each in inputs]
        assert_close((fast(*inputs), inputs), (step(*copies), copies))
