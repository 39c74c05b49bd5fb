"""The benchmark's kernels, each for one position. Numba compiles the same text."""

import numpy as np


def soft_min(a, b, c, gamma):
    least = min(a, b, c)
    total = np.exp((least - a) / gamma) + np.exp((least - b) / gamma) + np.exp((least - c) / gamma)
    return least - gamma * np.log(total)


def soft_dtw(cost, gamma):
    n, m = cost.shape
    r = np.full((n + 1, m + 1), np.inf, cost.dtype)
    r[0, 0] = 0
    for i in range(n):
        for j in range(m):
            r[i + 1, j + 1] = cost[i, j] + soft_min(r[i, j], r[i, j + 1], r[i + 1, j], gamma)
    return r[n, m]


def biquad(x, b, a):
    y = np.empty_like(x)
    first = second = x.dtype.type(0)
    for t in range(len(x)):
        out = b[0] * x[t] + first
        first = b[1] * x[t] - a[0] * out + second
        second = b[2] * x[t] - a[1] * out
        y[t] = out
    return y


def selective_scan(x, delta, a, b, c):
    length, channels = x.shape
    y = np.empty_like(x)
    for d in range(channels):
        state = np.zeros(a.shape[1], x.dtype)
        for t in range(length):
            total = x.dtype.type(0)
            for k in range(len(state)):
                state[k] = (
                    np.exp(delta[t, d] * a[d, k]) * state[k] + delta[t, d] * x[t, d] * b[t, k]
                )
                total += state[k] * c[t, k]
            y[t, d] = total
    return y


def gaussian_sum(x, sources, weights):
    total = x.dtype.type(0)
    for j in range(len(sources)):
        square = x.dtype.type(0)
        for k in range(len(x)):
            square += (x[k] - sources[j, k]) ** 2
        total += weights[j] * np.exp(-square)
    return total


def rms_norm(x, weight, eps):
    return x * weight / np.sqrt(np.mean(x * x) + eps)


def cross_entropy(logits, label):
    top = logits.max()
    return np.log(np.sum(np.exp(logits - top))) + top - logits[label]


def bilinear(image, points):
    height, width, channels = image.shape
    out = np.zeros((len(points), channels), image.dtype)
    for i in range(len(points)):
        y, x = points[i, 0], points[i, 1]
        top, left = np.floor(y), np.floor(x)
        row, column = int(top), int(left)
        if 0 <= row < height - 1 and 0 <= column < width - 1:
            down, right = y - top, x - left
            for k in range(channels):
                upper = image[row, column, k] + right * (
                    image[row, column + 1, k] - image[row, column, k]
                )
                lower = image[row + 1, column, k] + right * (
                    image[row + 1, column + 1, k] - image[row + 1, column, k]
                )
                out[i, k] = upper + down * (lower - upper)
    return out


def pair_energy(positions, neighbours, shape):
    total = positions.dtype.type(0)
    for i in range(len(positions)):
        for j in neighbours[i]:
            if j < 0:
                continue
            square = positions.dtype.type(0)
            for k in range(3):
                square += (positions[i, k] - positions[j, k]) ** 2
            decay = np.exp(shape[1] * (shape[2] - np.sqrt(square)))
            total += shape[0] * (decay * decay - decay - decay)
    return total


def kepler(mean, eccentricity, tolerance):
    anomaly = mean
    for _ in range(20):
        slope = 1 - eccentricity * np.cos(anomaly)
        step = (anomaly - eccentricity * np.sin(anomaly) - mean) / slope
        anomaly -= step
        if abs(step) < tolerance:
            break
    return anomaly


def rotary_(x, cos, sin):
    half = len(cos)
    for head in range(len(x)):
        for i in range(half):
            first, second = x[head, i], x[head, i + half]
            x[head, i] = first * cos[i] - second * sin[i]
            x[head, i + half] = second * cos[i] + first * sin[i]
