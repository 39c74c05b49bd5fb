"""A state-space layer with the selective scan, trained to smooth a sequence."""

from functools import partial

import layers
import numpy as np
import pytest
import torch

BATCH, LENGTH, CHANNELS, STATES = 8, 12, 6, 4
STEPS, RATE = 40, 0.1


def task():
    """The model's first parameters, sequences, and the mean of each element and the one before."""
    rng = np.random.default_rng(0)
    widths = {"delta": CHANNELS, "a": STATES, "b": STATES, "c": STATES}
    start = {name: rng.normal(0, 0.1, (CHANNELS, each)) for name, each in widths.items()}
    x = rng.normal(size=(BATCH, LENGTH + 1, CHANNELS)).astype("f4")
    return {k: each.astype("f4") for k, each in start.items()}, x[:, 1:], (x[:, 1:] + x[:, :-1]) / 2


def plain_scan(xp, x, delta, a, b, c):
    state, outputs = 0, []
    for t in range(x.shape[1]):
        step = delta[:, t, :, None]
        state = xp.exp(step * a) * state + step * x[:, t, :, None] * b[:, t, None]
        outputs.append((state * c[:, t, None]).sum(-1))
    return xp.stack(outputs, 1)


def loss_of(xp, scan, parameters, x, target):
    delta = xp.log1p(xp.exp(x @ parameters["delta"]))
    b, c = (0.5 + x @ parameters[name] for name in "bc")
    return ((scan(x, delta, -xp.exp(parameters["a"]), b, c) - target) ** 2).mean()


def train_in_pytorch(scan):
    start, x, target = task()
    parameters = {name: torch.tensor(each, requires_grad=True) for name, each in start.items()}
    optimizer = torch.optim.SGD(parameters.values(), lr=RATE)
    for _ in range(STEPS):
        loss = loss_of(torch, scan, parameters, torch.tensor(x), torch.tensor(target))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        yield loss.item()


def train_in_jax(scan):
    import jax

    parameters, x, target = task()

    @jax.jit
    def step(parameters, x, target):
        value, gradients = jax.value_and_grad(loss_of, 2)(jax.numpy, scan, parameters, x, target)
        return value, jax.tree.map(lambda p, g: p - RATE * g, parameters, gradients)

    for _ in range(STEPS):
        value, parameters = step(parameters, x, target)
        yield float(value)


def assert_same_descent(train, xp):
    ours = list(train(layers.selective_scan))
    assert ours == pytest.approx(list(train(partial(plain_scan, xp))), rel=1e-4)
    assert ours[-1] < ours[0] / 3


def test_it_trains_in_pytorch_as_the_plain_one_does():
    assert_same_descent(train_in_pytorch, torch)


def test_it_trains_in_jax_as_the_plain_one_does():
    assert_same_descent(train_in_jax, pytest.importorskip("jax.numpy"))
