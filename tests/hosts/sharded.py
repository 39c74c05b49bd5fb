"""Run by test_jax_sharding.py, in a process of its own that has four devices."""

import re

import hosted
import hosted.jax
import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

RANDOM = np.random.default_rng(0)
X, W = RANDOM.normal(size=(4, 6, 2)).astype("f4"), RANDOM.normal(size=2).astype("f4")


def weigh(x, weight):
    return x * x * weight


def loss(f):
    return jax.value_and_grad(lambda x, w: jnp.sin(f(x, w)).sum(), (0, 1))


def second_order(f):
    return lambda x, w: jax.jvp(loss(f), (x, w), (x, w))


def hessian_product(f):
    return jax.grad(lambda x, w: (loss(f)(x, w)[1][1] ** 2).sum(), (0, 1))


def close(actual, expected):
    for ours, theirs in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def collectives(function, *args):
    text = jax.jit(function).lower(*args).compile().as_text()
    return set(re.findall(r" (all-gather|all-reduce|all-to-all|collective-permute)", text))


def mesh_of(kind):
    return jax.make_mesh((2, 2), ("a", "b"), axis_types=(kind, kind))


def put(mesh, array, *spec):
    return jax.device_put(array, NamedSharding(mesh, P(*spec)))


def batchable_axes_stay_sharded(kind):
    mesh = mesh_of(kind)
    w = put(mesh, W)
    for spec in [("a", "b"), (("a", "b"),), (None, "a")]:
        x = put(mesh, X, *spec)
        for ours, theirs in [(hosted.weigh, weigh), (hosted.product, jnp.multiply)]:
            for result in (ours(x, w), jax.jit(ours)(x, w), jax.vmap(ours, (0, None))(x, w)):
                close(result, theirs(X, W))
                assert result.sharding.is_equivalent_to(x.sharding, 3), (spec, result.sharding)
            assert collectives(ours, x, w) == set()
            close(jax.jit(loss(ours))(x, w), loss(theirs)(X, W))
            assert collectives(loss(ours), x, w) == {"all-reduce"}
    close(jax.jit(hessian_product(hosted.optionally))(x, w), hessian_product(weigh)(X, W))
    close(jax.jit(second_order(hosted.optionally))(x, w), second_order(weigh)(X, W))
    if kind == AxisType.Auto:
        close(jax.jit(loss(hosted.weigh_wanted))(x, w), loss(hosted.weigh_wanted)(X, W))
        # With explicit axes, JAX wants a mesh context for an eager gradient.
        close(loss(hosted.weigh)(x, w), loss(weigh)(X, W))


def other_axes_are_gathered(kind):
    mesh = mesh_of(kind)
    x, w = put(mesh, X, "a", None, "b"), put(mesh, W, "b")
    close(jax.jit(loss(hosted.weigh))(x, w), loss(weigh)(X, W))
    close(jax.jit(hosted.running_sum)(x), X.cumsum(-1))
    close(jax.jit(jax.vmap(hosted.running_sum))(x), X.cumsum(-1))
    summed = loss(lambda x, w: hosted.running_sum(x * w))
    close(jax.jit(summed)(x, w), loss(lambda x, w: (x * w).cumsum(-1))(X, W))
    key = jax.random.key(0)
    close(hosted.noise(x, key), hosted.noise(jnp.asarray(X), key))
    close(jax.jit(lambda x: (hosted.require_positive(x * x), x + 1))(x)[1], X + 1)
    first, second = jax.jit(lambda x: (hosted.ticket(x), hosted.ticket(x)))(x)
    assert len({int(each.data) for each in first.addressable_shards}) == 1
    assert abs(int(first) - int(second)) == 1


def shard_map_sums_a_replicated_gradient(kind):
    mesh = mesh_of(kind)
    x, w = put(mesh, X, "a", "b"), put(mesh, W)

    def local(f):
        return jax.shard_map(f, mesh=mesh, in_specs=(P("a", "b"), P()), out_specs=P("a", "b"))

    for ours, theirs in [(hosted.weigh, weigh), (hosted.product, jnp.multiply)]:
        close(jax.jit(loss(local(ours)))(x, w), loss(theirs)(X, W))
        close(jax.jit(loss(local(jax.vmap(ours, (0, None)))))(x, w), loss(theirs)(X, W))

    close(jax.jit(second_order(local(hosted.weigh)))(x, w), second_order(weigh)(X, W))
    checked = local(lambda x, w: (hosted.require_positive(x * x), x * w)[1])
    close(jax.jit(checked)(x, w), X * W)


def an_eager_result_is_on_its_arguments_device():
    x = jax.device_put(X, jax.devices()[2])
    assert hosted.running_sum(x).device == x.device


if __name__ == "__main__":
    for check in (
        batchable_axes_stay_sharded,
        other_axes_are_gathered,
        shard_map_sums_a_replicated_gradient,
    ):
        for kind in (AxisType.Auto, AxisType.Explicit):
            check(kind)
            print(check.__name__, kind.name)
    an_eager_result_is_on_its_arguments_device()
