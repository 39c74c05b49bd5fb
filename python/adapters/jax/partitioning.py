"""Runs a function on each device's part of its arrays, along the axes that are batchable.

An output that lacks one of those axes is the sum of its parts, as a weight's gradient is.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.experimental.custom_partitioning import custom_partitioning
from jax.interpreters import mlir
from jax.sharding import AxisType, NamedSharding, PartitionSpec

from . import private
from .sites import Axes

Function = Callable[..., Sequence[Any]]
# The mesh axes over which each axis of `...` is divided.
_Division = dict[int | None, tuple[Any, ...]]


def _division(specs: Iterable[Any], axes: Iterable[Axes]) -> _Division:
    """The first array that divides an axis decides."""
    division: _Division = {}
    for spec, own in zip(specs, axes, strict=True):
        for entry, axis in zip(spec, own, strict=False):
            names = entry if isinstance(entry, tuple) else () if entry is None else (entry,)
            is_free = not any(name in used for used in division.values() for name in names)
            if names and is_free and axis is not None:
                division.setdefault(axis, names)
    return division


def _specs(division: _Division, axes: Iterable[Axes]) -> tuple[Any, ...]:
    return tuple(PartitionSpec(*map(division.get, each)) for each in axes)


def _explicit_axes(mesh: Any) -> set[Any]:
    kinds = zip(mesh.axis_names, mesh.axis_types, strict=True)
    return {name for name, kind in kinds if kind == AxisType.Explicit}


def typed_mesh(operands: Sequence[Any]) -> Any:
    """The mesh that an operand's type divides it over, or None. Only explicit axes show there."""
    shardings = (jax.typeof(each).sharding for each in operands)
    return next((each.mesh for each in shardings if any(each.spec)), None)


def on_typed_shards(
    function: Function, operands: Sequence[Any], axes_in: list[Axes], axes_out: list[Axes]
) -> Sequence[Any]:
    """For operands that have a `typed_mesh`. Any other axis that is divided is gathered."""
    mesh = typed_mesh(operands)
    division = _division((jax.typeof(each).sharding.spec for each in operands), axes_in)
    specs = _specs(division, axes_in)
    explicit = _explicit_axes(mesh)
    local: Function = jax.shard_map(
        lambda *parts: tuple(function(*parts)),
        mesh=mesh,
        in_specs=specs,
        out_specs=_specs(division, axes_out),
        # Left empty it means every axis, but for one that an enclosing `vmap` has taken.
        axis_names=explicit if len(explicit) < len(mesh.axis_names) else set(),
    )

    @jax.jit
    def whole(*arrays: Any) -> Any:
        arrays = private.reshard(arrays, tuple(NamedSharding(mesh, each) for each in specs))
        return local(*arrays) if division else function(*arrays)

    return whole(*operands)  # type: ignore[no-any-return]


def on_first_device(function: Function, mesh: Any, results: Sequence[Any]) -> Function:
    """For a side effect, which XLA will not place by itself. Every device gets the `results`."""

    def idle(*_: Any) -> list[Any]:
        return [jnp.zeros(each.shape, each.dtype) for each in results]

    def local(rank: Any, operands: Any) -> list[Any]:
        outputs = jax.lax.cond(rank.sum() == 0, lambda *x: list(function(*x)), idle, *operands)
        return [jax.lax.all_gather(each, mesh.axis_names)[0] for each in outputs]

    def whole(*operands: Any) -> Sequence[Any]:
        # The older partitioner cannot place `axis_index` in a computation that has no results.
        ranks = jnp.arange(mesh.size).reshape(mesh.axis_sizes)
        if explicit := _explicit_axes(mesh):
            typed = PartitionSpec(*(name if name in explicit else None for name in mesh.axis_names))
            ranks = private.reshard(ranks, NamedSharding(mesh, typed))
        specs = PartitionSpec(*mesh.axis_names), PartitionSpec()
        mapped = jax.shard_map(
            local, mesh=mesh, in_specs=specs, out_specs=specs[1], check_vma=False
        )
        return list(mapped(ranks, operands))

    return whole


def lower_partitioned(
    context: Any,
    operands: Sequence[Any],
    function: Function,
    axes_in: list[Axes],
    axes_out: list[Axes],
) -> Any:
    """For shardings that XLA chooses, which it tells us while it compiles."""
    divided = _partitioned(function, axes_in, axes_out)
    results = mlir.lower_fun(divided, multiple_results=True)(context, *operands)
    if results and jax.config.values["jax_compilation_cache_dir"]:
        program = jax.make_jaxpr(function)(*context.avals_in)
        content = str(program), [each.tolist() for each in program.consts], axes_in, axes_out
        private.name_by_content(context, results, repr(content).encode())
    return results


def _partitioned(function: Function, axes_in: list[Axes], axes_out: list[Axes]) -> Function:
    def plan(mesh: Any, operands: Any) -> _Division:
        if mesh.empty:
            return {}
        division = _division((x.sharding.spec if x.sharding else () for x in operands), axes_in)
        sizes = {a: n for x, own in zip(operands, axes_in, strict=True) for a, n in _pairs(own, x)}
        # A kernel must not be given the padding of an uneven division.
        return {a: names for a, names in division.items() if sizes[a] % _parts(mesh, names) == 0}

    def shardings(mesh: Any, division: _Division, axes: list[Axes]) -> tuple[Any, ...]:
        return tuple(NamedSharding(mesh, each) for each in _specs(division, axes))

    def partition(mesh: Any, operands: Any, results: Any) -> Any:
        division = plan(mesh, operands)

        def summed(part: Any, own: Axes) -> Any:
            names = tuple(n for axis, each in division.items() if axis not in own for n in each)
            return jax.lax.psum(part, names) if names else part

        def local(*parts: Any) -> Any:
            return tuple(map(summed, function(*parts), axes_out))

        return mesh, local, shardings(mesh, division, axes_out), shardings(mesh, division, axes_in)

    # It refuses a function that makes a constant array, unless that is inside `jit`.
    divided = custom_partitioning(lambda *operands: tuple(jax.jit(function)(*operands)))
    divided.def_partition(
        partition,
        infer_sharding_from_operands=lambda mesh, operands, _: shardings(
            mesh, plan(mesh, operands), axes_out
        ),
        sharding_rule=_rule(axes_in, axes_out),
    )
    return divided


def _pairs(axes: Axes, array: Any) -> Iterable[tuple[int | None, int]]:
    return zip(axes, array.shape, strict=True)


def _parts(mesh: Any, names: Iterable[Any]) -> int:
    return math.prod(mesh.shape[name] for name in names)


def _rule(axes_in: list[Axes], axes_out: list[Axes]) -> str:
    """As in "a0 x0_1, x1_0 -> a0 x2_1": only the axes of `...` are shared between arrays."""
    arrays = [
        " ".join(f"x{n}_{at}" if axis is None else f"a{axis}" for at, axis in enumerate(own))
        for n, own in enumerate([*axes_in, *axes_out])
    ]
    return f"{', '.join(arrays[: len(axes_in)])} -> {', '.join(arrays[len(axes_in) :])}"
