"""The bodies of a force field, for one molecule, and of a state-space layer, for one sequence."""

import numpy as np


def pair_energy(positions, neighbours, morse):
    depth, stiffness, rest_length = morse
    energy = 0
    for i in range(len(positions)):
        for j in neighbours[i]:
            if j >= 0:
                distance = np.linalg.norm(positions[i] - positions[j])
                decay = np.exp(stiffness * (rest_length - distance))
                energy += depth * decay * (decay - 2)
    return energy / 2


def selective_scan(x, delta, a, b, c):
    length, channels = x.shape
    y = np.empty_like(x)
    for d in range(channels):
        state = np.zeros_like(a[d])
        for t in range(length):
            state[:] = np.exp(delta[t, d] * a[d]) * state + delta[t, d] * x[t, d] * b[t]
            y[t, d] = state @ c[t]
    return y
