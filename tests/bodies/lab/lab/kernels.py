"""Bodies that other compilers get wrong, and those that reach each part of the runtime."""

import math

import numpy as np

WEIGHTS = np.array([0.5, 1.5, -2.0])
LAST_WEIGHTS = WEIGHTS[1:]
DIVIDENDS = [[10]]


def integers(a, b):
    flag = b != 0 and a // b < 0
    return a // 2, a % -3, (a * 65536 * 65536 + b) >> 3, flag


def looked_up(x, i):
    assert i != 77, "77 is {reserved} for 100% of calls"
    if i == 78:
        raise ValueError("78 is refused")
    return x[i] + DIVIDENDS[0][0] // (i - 1) + WEIGHTS[i % 3]


def mirrored(x):
    y = np.empty_like(x)
    for i in range(len(x)):
        y[i] = x[-i]
    return y


def histogram(bins, weights, size):
    counts = np.zeros(size, weights.dtype)
    for i in range(len(bins)):
        counts[bins[i]] += weights[i]
    return counts


def folds(x):
    return x.sum(), x.max(), np.argmin(x)


def elementary(x):
    return np.array([np.exp(x), np.log(x), np.tanh(x), np.sin(x), np.sqrt(x), x % 0.75, x**1.3])


def norm(x, weight, bias, eps):
    y = x * weight / np.sqrt(np.mean(x * x) + eps)
    return y if bias is None else y + bias


def traps(x):
    """Each term is one of the ways in which differentiating a loop has gone wrong."""
    best = -math.inf
    for each in x:
        if each < 0:
            continue
        best = max(best, each)
    kept = x[0] * x[1]
    f = x.copy()
    for i in range(len(x) - 1):
        f[i + 1] = f[i] * f[i + 1]
        f[i] = f[i] + x[i]
        for j in range(i):
            f[j] *= 1 + 0.1 * x[i]
    root = np.sqrt(x[2])
    either = x[3] * x[3] if x[3] > 0 else -x[3]
    return best + kept + f.sum() + either + (root if x[2] > 0 else 0) + 2 * np.max(x[:2])


def converge(x, tolerance):
    root = x
    while abs(root * root - x) > tolerance:
        root = 0.5 * (root + x / root)
    return root


def spectrum(z, scale):
    w = z * np.exp(1j * z.real) / (scale + z.conj())
    return w, np.abs(w).sum()


def shift_(x, by):
    x[1:] += by * x[:-1]


def quantize(x, mask):
    top = np.abs(x).max()
    return np.where(mask, x / top * 100, 0), np.rint(x / top * 127), x > 0


def table(x, size):
    steps = np.zeros((size, size), x.dtype)
    for i in range(1, size):
        steps[i, i] = steps[i - 1, i - 1] * x + 1
    return steps[-1, -1]


def named(x, x_t, grad, unread):
    """Its variables have names that C++ and the runtime use."""
    errno, scale, do = x * x_t, x_t * grad, grad * grad
    return errno * scale * do


def iterated(x, times):
    for _ in range(times):
        x = 1 - x * x
    return x


def through_doubles(x, y):
    powers = x**y, np.exp2(x), np.log2(x), np.log10(x), np.cbrt(x), np.hypot(x, y)
    return np.array([*powers, np.tan(x), np.sinh(x), np.cosh(x)])
