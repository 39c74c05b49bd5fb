"""The transformer block of test_models.py, trained in JAX on one device and on four."""

import json
import os
import subprocess
import sys

import layers
import numpy as np
import pytest


def linear(parameters, name, x):
    return x @ parameters[f"{name}.weight"].T + parameters[f"{name}.bias"]


def jax_losses(parameters, batches, devices):
    import jax
    from jax.sharding import Mesh, NamedSharding, PartitionSpec

    def loss(parameters, x):
        first, second = parameters["weights"]
        projected = linear(parameters, "qkv", layers.rms_norm(x, first))
        query, key, value = jax.numpy.split(projected, 3, axis=-1)
        y = x + jax.nn.softmax(query @ key.mT / x.shape[-1] ** 0.5) @ value
        gated = layers.silu_and_mul(linear(parameters, "up", layers.rms_norm(y, second)))
        return ((y + linear(parameters, "down", gated) - x[..., ::-1]) ** 2).mean()

    @jax.jit
    def step(parameters, x):
        value, gradients = jax.value_and_grad(loss)(parameters, x)
        return value, jax.tree.map(lambda p, g: p - 0.1 * g, parameters, gradients)

    mesh = Mesh(jax.devices()[:devices], ["batch"])
    parameters = jax.device_put(parameters, NamedSharding(mesh, PartitionSpec()))
    for x in jax.device_put(list(batches), NamedSharding(mesh, PartitionSpec("batch"))):
        value, parameters = step(parameters, x)
        yield float(value)
    assert "all-gather" not in step.lower(parameters, x).compile().as_text()


def test_a_transformer_block_trains_as_it_does_in_pytorch(tmp_path):
    pytest.importorskip("jax")
    import torch
    from test_models import WIDTH, Block

    block = Block(layers.rms_norm, layers.silu_and_mul)
    batches = torch.randn(12, 8, 5, WIDTH)
    np.savez(tmp_path / "start.npz", batches=batches, **block.state_dict())
    optimizer, expected = torch.optim.SGD(block.parameters(), lr=0.1), []
    for x in batches:
        loss = torch.nn.functional.mse_loss(block(x), x.flip(-1))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        expected.append(loss.item())

    # JAX fixes its number of devices when it starts.
    path = os.pathsep.join(sys.path)
    variables = {
        **os.environ,
        "JAX_NUM_CPU_DEVICES": "4",
        "JAX_PLATFORMS": "cpu",
        "PYTHONPATH": path,
    }
    command = [sys.executable, __file__, tmp_path / "start.npz"]
    on_one, on_four = json.loads(subprocess.check_output(command, env=variables))
    assert on_one == pytest.approx(expected, rel=1e-5)
    assert on_four == pytest.approx(expected, rel=1e-5)


if __name__ == "__main__":
    start = dict(np.load(sys.argv[1]))
    inputs = start.pop("batches")
    print(json.dumps([list(jax_losses(start, inputs, devices)) for devices in (1, 4)]))
