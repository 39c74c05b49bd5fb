"""Primitives that stand for a function of JAX's arrays, which JAX has to see as one step.

Each has one rule of its own. Under any other transformation it dissolves into its function.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import private
from .partitioning import Function, lower_partitioned
from .sites import Axes
from .values import PACKAGE


def composite(name: str, function: Function, types: Callable[..., Sequence[Any]]) -> Any:
    """`function` takes the operands and the parameters, and `types` their abstract values."""

    def jvp(primals: Sequence[Any], tangents: Sequence[Any], **parameters: Any) -> Any:
        moving = {at: each for at, each in enumerate(tangents) if not isinstance(each, ad.Zero)}

        def of_moving(given: dict[int, Any]) -> Any:
            return function(*(given.get(at, each) for at, each in enumerate(primals)), **parameters)

        return jax.jvp(of_moving, [{at: primals[at] for at in moving}], [moving])

    def transpose(cotangents: Sequence[Any], *operands: Any, **parameters: Any) -> list[Any]:
        linear = {at: x.aval for at, x in enumerate(operands) if ad.is_undefined_primal(x)}

        def of_linear(given: dict[int, Any]) -> list[Any]:
            return [*function(*(given.get(at, x) for at, x in enumerate(operands)), **parameters)]

        (found,) = jax.linear_transpose(of_linear, linear)([*map(ad.instantiate_zeros, cotangents)])
        return [found.get(at) for at in range(len(operands))]

    def batch(operands: Sequence[Any], dims: Sequence[int | None], **parameters: Any) -> Any:
        outputs = jax.vmap(partial(function, **parameters), tuple(dims))(*operands)
        return outputs, [0] * len(outputs)

    primitive = Primitive(f"{PACKAGE}_{name}")
    primitive.multiple_results = True
    primitive.def_impl(function)
    primitive.def_abstract_eval(types)
    ad.primitive_jvps[primitive] = jvp
    ad.primitive_transposes[primitive] = transpose
    batching.primitive_batchers[primitive] = batch
    mlir.register_lowering(primitive, mlir.lower_fun(function, multiple_results=True))
    private.lower_with_devices(primitive)
    return primitive


def _lower_on_shards(context: Any, *operands: Any, function: Function, axes: Any, **_: Any) -> Any:
    if private.can_partition(context):
        return lower_partitioned(context, operands, function, *axes)
    return mlir.lower_fun(function, multiple_results=True)(context, *operands)


_on_shards_p = composite(
    "on_shards", lambda *x, function, **_: function(*x), lambda *_, results, **__: results
)
mlir.register_lowering(_on_shards_p, _lower_on_shards)


def on_shards(
    function: Function,
    operands: Sequence[Any],
    results: Sequence[Any],
    axes_in: Sequence[Axes],
    axes_out: Sequence[Axes],
) -> Sequence[Any]:
    """`function(*operands)`, whose types are `results`, on each device's part of them."""
    axes = tuple(axes_in), tuple(axes_out)
    outputs: Sequence[Any] = _on_shards_p.bind(
        *operands, function=function, results=tuple(results), axes=axes
    )
    return outputs
