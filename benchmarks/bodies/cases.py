"""Each kernel's lines, and its arguments for a few sizes, of which the first is the batch."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

import opwright

from . import kernels

RNG = np.random.default_rng(0)


def uniform(*shape, low=0.0, high=1.0, dtype=np.float32):
    return RNG.uniform(low, high, shape).astype(dtype)


@dataclass
class Case:
    name: str
    lines: str
    arguments: Callable[..., tuple]
    sizes: list[tuple[int, ...]]

    @cached_property
    def operator(self):
        return opwright.operator(self.lines)(getattr(kernels, self.name))

    @property
    def batched(self) -> list[bool]:
        """For each tensor argument, whether it has `...`."""
        return ["..." in each for each in self.lines.partition("->")[0].split("]")[:-1]]


def _neighbours(count, atoms, most):
    """Atoms that are near in memory too, with a tenth of the places unused."""
    others = (
        np.arange(atoms)[:, None] + RNG.integers(1, min(atoms, 200), (count, atoms, most))
    ) % atoms
    others[np.arange(most) >= RNG.integers(most * 4 // 5, most + 1, (count, atoms, 1))] = -1
    return uniform(count, atoms, 3, high=5), others.astype(np.int32), np.float32([0.5, 1.2, 1.5])


def _rotation(tokens, heads, half):
    angles = uniform(tokens, half, high=6)
    return uniform(tokens, heads, 2 * half), np.cos(angles), np.sin(angles)


CASES = [
    Case(
        "soft_dtw",
        "T[..., n, m] -> T[...]",
        lambda *shape: (uniform(*shape), 0.7),
        [(2, 300, 260), (32, 100, 120), (1000, 14, 18)],
    ),
    Case(
        "biquad",
        "T[..., n], T[3], T[2] -> T[..., n]",
        lambda *shape: (uniform(*shape), np.float32([0.2, 0.4, 0.2]), np.float32([-0.5, 0.3])),
        [(2, 48_000), (64, 16_000), (500, 100)],
    ),
    Case(
        "selective_scan",
        "T[..., l, d], T[..., l, d], T[d, n], T[..., l, n], T[..., l, n] -> T[..., l, d]",
        lambda p, t, d, n: (
            uniform(p, t, d),
            uniform(p, t, d),
            -uniform(d, n),
            uniform(p, t, n),
            uniform(p, t, n),
        ),
        [(1, 1000, 192, 16), (8, 250, 96, 16), (60, 20, 12, 4)],
    ),
    Case(
        "gaussian_sum",
        "T[..., d], T[m, d], T[m] -> T[...]",
        lambda p, m, d: (uniform(p, d), uniform(m, d), uniform(m)),
        [(3, 50_000, 3), (2000, 1500, 3), (200, 150, 20)],
    ),
    Case(
        "rms_norm",
        "T[..., d], T[d] -> T[..., d]",
        lambda p, d: (uniform(p, d), uniform(d), 1e-6),
        [(4, 4096), (2000, 1536), (5000, 24)],
    ),
    Case(
        "cross_entropy",
        "T[..., n], int32[...] -> T[...]",
        lambda p, n: (uniform(p, n, high=8), RNG.integers(0, n, p, np.int32)),
        [(4, 50_257), (500, 8000), (4000, 10)],
    ),
    Case(
        "bilinear",
        "T[..., h, w, c], T[..., p, 2] -> T[..., p, c]",
        lambda p, size, c, points: (
            uniform(p, size, size, c),
            uniform(p, points, 2, high=size - 1.01),
        ),
        [(1, 300, 3, 100_000), (8, 56, 48, 3000), (100, 12, 1, 150)],
    ),
    Case(
        "pair_energy",
        "T[..., n, 3], int32[..., n, k], T[3] -> T[...]",
        _neighbours,
        [(1, 10_000, 50), (8, 500, 40), (300, 20, 10)],
    ),
    Case(
        "kepler",
        "T[...], T[...] -> T[...]",
        lambda p: (uniform(p, high=6, dtype=float), uniform(p, high=0.7, dtype=float), 1e-10),
        [(100,), (5000,), (300_000,)],
    ),
    Case(
        "rotary_",
        "T[..., h, 2 * d]!, T[..., d], T[..., d] -> ()",
        _rotation,
        [(4, 32, 64), (1000, 32, 64), (3000, 4, 16)],
    ),
]
