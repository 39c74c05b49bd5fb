"""The same kernels as JAX's users write them, for whole batches."""

import jax
import jax.numpy as jnp
from jax import lax


def soft_dtw(cost, gamma):
    """A scan over the antidiagonals, whose cells are independent."""

    def one(table):
        n, m = table.shape
        rows, large = jnp.arange(n), 1e6
        columns = jnp.arange(n + m - 1)[:, None] - rows
        diagonals = jnp.where((columns >= 0) & (columns < m), table[rows, columns % m], large)

        def step(state, diagonal):
            older, old = state
            options = jnp.stack([older[:-1], old[:-1], old[1:]])
            new = diagonal - gamma * jax.nn.logsumexp(-options / gamma, axis=0)
            return (old, jnp.pad(new, (1, 0), constant_values=large)), None

        edge = jnp.full(n + 1, large, table.dtype)
        return lax.scan(step, (edge.at[0].set(0), edge), diagonals)[0][1][-1]

    return jax.vmap(one)(cost)


def biquad(x, b, a):
    def step(state, sample):
        out = b[0] * sample + state[0]
        return (b[1] * sample - a[0] * out + state[1], b[2] * sample - a[1] * out), out

    return lax.scan(step, (jnp.zeros(len(x), x.dtype),) * 2, x.T)[1].T


def selective_scan(x, delta, a, b, c):
    def step(state, now):
        x, delta, b, c = now
        state = jnp.exp(delta[:, None] * a) * state + (delta * x)[:, None] * b
        return state, state @ c

    return jax.vmap(lambda *each: lax.scan(step, jnp.zeros_like(a), each)[1])(x, delta, b, c)


def gaussian_sum(x, sources, weights):
    return jnp.exp(-jnp.sum((x[:, None] - sources) ** 2, axis=-1)) @ weights


def rms_norm(x, weight, eps):
    return x * weight * lax.rsqrt(jnp.mean(x * x, axis=-1, keepdims=True) + eps)


def cross_entropy(logits, label):
    return jax.nn.logsumexp(logits, -1) - jnp.take_along_axis(logits, label[:, None], -1)[:, 0]


@jax.vmap
def bilinear(image, points):
    corner = jnp.floor(points)
    (row, column), (down, right) = corner.astype(int).T, (points - corner).T[..., None]
    is_inside = jnp.all((corner >= 0) & (corner < jnp.array(image.shape[:2]) - 1), axis=1)
    upper = image[row, column] * (1 - right) + image[row, column + 1] * right
    lower = image[row + 1, column] * (1 - right) + image[row + 1, column + 1] * right
    return jnp.where(is_inside[:, None], upper * (1 - down) + lower * down, 0)


def pair_energy(positions, neighbours, shape):
    def one(points, others):
        square = jnp.sum((points[:, None] - points[others]) ** 2, axis=-1)
        decay = jnp.exp(shape[1] * (shape[2] - jnp.sqrt(jnp.where(others >= 0, square, 1))))
        return jnp.sum(jnp.where(others >= 0, shape[0] * decay * (decay - 2), 0))

    return jax.vmap(one)(positions, neighbours)


def kepler(mean, eccentricity, tolerance):
    """Reverse mode cannot go through `while_loop`, so this skips steps once all have converged."""

    def improve(state):
        anomaly = state[0]
        step = (anomaly - eccentricity * jnp.sin(anomaly) - mean) / (
            1 - eccentricity * jnp.cos(anomaly)
        )
        return anomaly - step, jnp.max(jnp.abs(step)) >= tolerance

    def step(state, _):
        return lax.cond(state[1], improve, lambda same: same, state), None

    return lax.scan(step, (mean, True), length=20)[0][0]


def rotary_(x, cos, sin):
    (first, second), cos, sin = jnp.split(x, 2, axis=-1), cos[:, None], sin[:, None]
    return jnp.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)
