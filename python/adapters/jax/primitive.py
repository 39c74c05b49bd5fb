"""The one primitive that stands for any call of the package's operators, and its lowering."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
from jax.extend.core import Primitive
from jax.interpreters import mlir, xla
from jax.sharding import PartitionSpec

from ..common.calls import leaves
from . import private
from .partitioning import lower_partitioned, on_first_device
from .request import aliases, encode, number_operand
from .shapes import output_shapes
from .sites import Site
from .support import CAPTURED
from .values import PACKAGE, extension

# Exported modules know the handlers by these names.
TARGET = f"opwright.{PACKAGE}"
CAPTURED_TARGET = f"{TARGET}:captured"

_HANDLERS, _NAMES = extension._xla_handlers()
_POSITIONS = {name: position for position, name in enumerate(_NAMES)}

call_p = Primitive(f"{PACKAGE}_call")
call_p.multiple_results = True


def _effects(site: Site) -> set[Any]:
    if site.has_own_state:
        return {private.RandomDrawEffect()}
    return set() if site.operator.outputs else {private.CheckEffect()}


def _abstract(*operands: Any, site: Site) -> tuple[list[Any], set[Any]]:
    outputs, _ = output_shapes(site.operator, site.arguments(operands))
    return [_like(each, operands) for each in leaves(outputs)], _effects(site)


def _like(output: Any, operands: Sequence[Any]) -> Any:
    """Inside `shard_map`, an output differs among the same devices as the operands do."""
    if not operands:
        return jax.core.ShapedArray(output.shape, output.dtype)
    sharding = operands[0].sharding.update(spec=PartitionSpec())
    return operands[0].update(
        shape=output.shape, dtype=output.dtype, weak_type=False, sharding=sharding
    )


def _lower(context: Any, *operands: Any, site: Site, is_cuda: bool = False) -> Any:
    name, has_effect = site.operator.full_name, bool(_effects(site))
    if is_cuda and "cuda" not in _HANDLERS:
        raise RuntimeError(
            f"{name}(): the arrays are on a GPU, but {PACKAGE} was built without CUDA"
        )
    again = partial(call_p.bind, site=site)
    if has_effect and (mesh := private.automatic_mesh(context)):
        once = on_first_device(again, mesh, context.avals_out)
        return mlir.lower_fun(once, multiple_results=True)(context, *operands)
    if site.is_batchable and private.can_partition(context):
        axes = site.axes(context.avals_in, context.avals_out)
        return lower_partitioned(context, operands, again, *axes)
    rule = jax.ffi.ffi_lowering(
        CAPTURED_TARGET if is_cuda and name in CAPTURED else TARGET,
        operand_output_aliases=aliases(site),
        has_side_effect=has_effect,
    )
    return rule(context, *operands, arguments=encode(site, _POSITIONS[name]), operator=name)


def _run_eagerly(*operands: Any, site: Site) -> Any:
    """JAX keeps what it compiles for each site, so a number that changes must not be part of it."""
    site, numbers = site.with_number_slots(len(operands))
    return xla.apply_primitive(call_p, *operands, *map(number_operand, numbers), site=site)


call_p.def_impl(_run_eagerly)
call_p.def_effectful_abstract_eval(_abstract)
mlir.register_lowering(call_p, _lower)
mlir.register_lowering(call_p, partial(_lower, is_cuda=True), platform="cuda")
private.lower_with_devices(call_p)

jax.ffi.register_ffi_target(TARGET, _HANDLERS["cpu"], platform="cpu")
if "cuda" in _HANDLERS:
    jax.ffi.register_ffi_target(TARGET, _HANDLERS["cuda"], platform="CUDA")
    jax.ffi.register_ffi_target(CAPTURED_TARGET, _HANDLERS["captured_cuda"], platform="CUDA")
