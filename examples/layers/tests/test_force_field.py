"""A Morse potential fitted to forces, which takes the energy's second derivatives."""

import layers
import numpy as np
import pytest
import torch

TRUE, START = [1.0, 1.5, 1.0], [0.7, 1.2, 1.1]
STEPS, RATE = 60, 0.02


def molecules(count=6, cutoff=1.6):
    """Shaken cubes of eight atoms, and for each atom those within the cutoff, padded with -1."""
    corners = np.indices((2, 2, 2)).reshape(3, 8).T
    positions = corners + np.random.default_rng(0).normal(0, 0.1, (count, 8, 3))
    distances = np.linalg.norm(positions[:, :, None] - positions[:, None], axis=-1)
    nearest = distances.argsort(axis=-1)[..., 1:]
    return positions, np.where(np.sort(distances)[..., 1:] < cutoff, nearest, -1)


def plain_energy(xp, positions, neighbours, morse):
    others = positions[xp.arange(len(positions))[:, None, None], neighbours]
    squares = ((positions[:, :, None] - others) ** 2).sum(-1)
    distances = xp.sqrt(xp.where(neighbours >= 0, squares, 1))
    decay = xp.exp(morse[1] * (morse[2] - distances))
    return xp.where(neighbours >= 0, morse[0] * decay * (decay - 2), 0).sum((1, 2)) / 2


def fit_in_pytorch(energy):
    positions, neighbours = map(torch.tensor, molecules())
    positions.requires_grad_()

    def forces(morse):
        total = energy(positions, neighbours, morse).sum()
        return -torch.autograd.grad(total, positions, create_graph=True)[0]

    measured = forces(torch.tensor(TRUE, dtype=torch.float64)).detach()
    morse = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.SGD([morse], lr=RATE)
    for _ in range(STEPS):
        loss = ((forces(morse) - measured) ** 2).mean()
        optimizer.zero_grad()
        loss.backward()
        yield [loss.item(), *morse.tolist()]
        optimizer.step()


def fit_in_jax(energy):
    import jax

    positions, neighbours = map(jax.numpy.asarray, molecules())

    def forces(morse):
        return -jax.grad(lambda at: energy(at, neighbours, morse).sum())(positions)

    measured = jax.jit(forces)(jax.numpy.array(TRUE))
    step = jax.jit(jax.value_and_grad(lambda morse: ((forces(morse) - measured) ** 2).mean()))
    morse = jax.numpy.array(START)
    for _ in range(STEPS):
        loss, gradient = step(morse)
        yield [float(loss), *morse.tolist()]
        morse -= RATE * gradient


def assert_same_descent(fit, xp):
    ours = np.array(list(fit(layers.pair_energy)))
    expected = np.array(list(fit(lambda *arguments: plain_energy(xp, *arguments))))
    np.testing.assert_allclose(ours, expected, rtol=1e-9)
    assert ours[-1, 0] < ours[0, 0] / 10


def test_it_trains_in_pytorch_as_the_plain_one_does():
    assert_same_descent(fit_in_pytorch, torch)


def test_it_trains_in_jax_as_the_plain_one_does():
    jax = pytest.importorskip("jax")
    with jax.enable_x64():
        assert_same_descent(fit_in_jax, jax.numpy)


def test_the_energy_is_the_plain_one():
    given = *molecules(), np.array(TRUE)
    assert (given[1] < 0).any()
    np.testing.assert_allclose(layers.pair_energy(*given), plain_energy(np, *given), rtol=1e-12)


def test_a_neighbour_out_of_range_is_refused():
    with pytest.raises(IndexError, match="index 2"):
        layers.pair_energy(np.eye(3)[:2], np.array([[1], [2]]), np.array(TRUE))
