"""Makes a call on JAX's arrays, whichever transformations are under way."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import batching

from ..common.batching import Batched, fold, takes_one_call
from ..common.calls import leaves, packed
from ..common.description import Operator, Values
from ..operators import OPERATORS
from . import private
from .partitioning import Function, on_typed_shards, typed_mesh
from .primitive import call_p
from .request import number_operand
from .shapes import output_shapes
from .sites import Axes, Site, fill, split
from .support import REFUSED
from .values import PACKAGE, as_arrays, complete


def described(full_name: str) -> Operator:
    if full_name in REFUSED:
        raise NotImplementedError(f"JAX cannot trace {PACKAGE}.{full_name}: {REFUSED[full_name]}")
    return OPERATORS[full_name]


def outputs_of(operator: Operator, given: Values, fill_value: Any = None) -> list[Any]:
    """The new values of the written arguments, and then the results."""
    values = complete(operator, given)
    shapes, bounded = output_shapes(operator, values)
    site, operands = split(operator, values)
    if bounded and fill_value is None:
        raise TypeError(
            f"{operator.name}(): the size of '{operator.outputs[bounded[0]].name}' depends on the "
            f"data: call {PACKAGE}.jax.{operator.name}(..., fill_value=...) to pad it to its bound"
        )
    fillers = tuple((output, len(operands) + n) for n, output in enumerate(bounded))
    operands += [jnp.full(shapes[at].shape, fill_value, shapes[at].dtype) for at in bounded]
    site = replace(site.with_outputs(shapes), fillers=fillers)
    if typed_mesh(operands) is None:
        flat = _bind(site, *operands)
    else:
        axes = site.axes(operands, list(leaves(shapes)))
        flat = on_typed_shards(partial(_bind, site), operands, *axes)
    return list(fill(site.outputs, flat))


def _bind(site: Site, *operands: Any) -> Sequence[Any]:
    # Without this, `shard_map` would give a replicated argument the gradient of one shard only.
    axes = frozenset().union(*map(private.varying_axes, operands))
    outputs: Sequence[Any] = call_p.bind(*(private.vary(x, axes) for x in operands), site=site)
    return outputs


def declared_results(operator: Operator, outputs: Sequence[Any]) -> Any:
    """What the schema says that it returns. What the operator writes is not seen by the caller."""
    return packed([outputs[at] for at in operator.returns])


def _batch(operands: Sequence[Any], dims: Sequence[int | None], *, site: Site) -> Any:
    operator, operands = site.operator, as_arrays(operands)
    moved = {
        at: jnp.moveaxis(operands[at], dim, 0) for at, dim in enumerate(dims) if dim is not None
    }
    size = next(iter(moved.values())).shape[0]
    marked = [Batched(moved[at]) if at in moved else each for at, each in enumerate(operands)]
    if site.is_batchable and takes_one_call(operator, values := site.arguments(marked)):
        outputs = outputs_of(operator, fold(operator, values, size, jnp))
        pairs = zip(operator.outputs, outputs, strict=True)
        places = [(each.leading or (0,))[0] for each, value in pairs for _ in leaves(value)]
        return list(leaves(outputs)), places
    flat = _loop(site, [moved.get(at, each) for at, each in enumerate(operands)], tuple(moved))
    return flat, [0] * len(flat)


def _loop(site: Site, operands: Sequence[Any], mapped: tuple[int, ...]) -> Sequence[Any]:
    """A call for each example, along the first axis of the operands at the positions `mapped`."""
    if typed_mesh(operands) is None:
        if _runs_at_once(operands):
            site, numbers = site.with_number_slots(len(operands))
            operands = [*operands, *map(number_operand, numbers)]
        return _compiled_loop(site, mapped)(*operands)

    def axes(array: Any, is_mapped: bool = True) -> Axes:
        return tuple(0 if is_mapped and axis == 0 else None for axis in range(array.ndim))

    loop = partial(_each_example, site, mapped)
    results = jax.eval_shape(loop, *(jax.ShapeDtypeStruct(x.shape, x.dtype) for x in operands))
    axes_in = [axes(each, at in mapped) for at, each in enumerate(operands)]
    return on_typed_shards(loop, operands, axes_in, [*map(axes, results)])


def _runs_at_once(operands: Sequence[Any]) -> bool:
    """Whether no transformation can see a call. Under `jit` even a new array is a tracer."""
    return not any(isinstance(x, jax.core.Tracer) for x in (*operands, jax.lax.iota("int32", 1)))


def _each_example(site: Site, mapped: tuple[int, ...], *arrays: Any) -> Sequence[Any]:
    def one_example(parts: dict[int, Any]) -> Sequence[Any]:
        return _bind(site, *(parts.get(at, each) for at, each in enumerate(arrays)))

    return jax.lax.map(one_example, {at: arrays[at] for at in mapped})  # type: ignore[no-any-return]


@lru_cache(maxsize=32)
def _compiled_loop(site: Site, mapped: tuple[int, ...]) -> Function:
    """Outside `jit`, JAX would compile `lax.map` at every call, and keep thousands of those."""
    return jax.jit(partial(_each_example, site, mapped))


batching.primitive_batchers[call_p] = _batch
