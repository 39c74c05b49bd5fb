"""The bodies of a transformer's layers. Each computes one position along its entry's `...`."""

import numpy as np

LARGEST_FLOAT8 = 448


def rms_norm(x, weight, eps):
    return x * (1 / np.sqrt(np.mean(x * x) + eps)) * weight


def silu(x):
    # exp(-x) would overflow for a very negative x, and make the gradient NaN.
    small = np.exp(-np.abs(x))
    return x * np.where(x < 0, small, 1) / (1 + small)


def silu_and_mul(x):
    d = len(x) // 2
    return silu(x[:d]) * x[d:]


def rotate_heads_(position, heads, cos_sin):
    if not 0 <= position < len(cos_sin):
        raise ValueError("a position is outside the table")
    half = cos_sin.shape[1] // 2
    for head in heads:
        for i in range(half):
            cos, sin = cos_sin[position, i], cos_sin[position, half + i]
            x, y = head[i], head[half + i]
            head[i] = x * cos - y * sin
            head[half + i] = y * cos + x * sin


def quantize_rows(x):
    largest = 1e-12  # so that a row of zeros has a scale to divide by
    for value in x:
        largest = max(largest, abs(value))
    scale = largest / LARGEST_FLOAT8
    return x / scale, np.full(1, scale)


def write_cache_(cache, tokens, slots):
    pages, page_size = cache.shape[:2]
    if np.any(slots >= pages * page_size):
        raise ValueError("a slot is outside the cache")
    for token, slot in zip(tokens, slots, strict=True):
        if slot >= 0:
            cache[slot // page_size, slot % page_size] = token
    return cache
