"""The names that JAX keeps private, or spells differently from one version to the next."""

from collections.abc import Sequence
from hashlib import sha256
from importlib import import_module
from typing import Any

import jax
from jax.interpreters import mlir

OLDEST = (0, 6, 2)
if jax.__version_info__ < OLDEST:
    raise ImportError(
        f"tracing an operator needs JAX {'.'.join(map(str, OLDEST))} or later, "
        f"not {jax.__version__}"
    )

_effects: Any = import_module("jax._src.effects")
_dispatch: Any = import_module("jax._src.dispatch")
_partitioning: Any = import_module("jax._src.custom_partitioning")
_lax: Any = jax.lax
_IO_EFFECT = import_module("jax._src.callback")._IOEffect

Inconclusive: type[Exception] = import_module("jax._src.core").InconclusiveDimensionOperation
reshard: Any = getattr(jax, "reshard", None) or import_module("jax.experimental.shard").reshard


class _Effect(_effects.Effect):  # type: ignore[misc]
    """Keeps a call that nothing uses. A serialised export holds the name of the subclass."""

    def __str__(self) -> str:
        return type(self).__name__


class CheckEffect(_Effect):
    """It may be repeated by `jax.checkpoint`, but must not run for examples that skip it.

    `vmap` runs a branch or a loop's body for every example, unless it finds this very effect there.
    """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CheckEffect) or other is _IO_EFFECT

    def __hash__(self) -> int:
        return hash(_IO_EFFECT)


class RandomDrawEffect(_Effect):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, RandomDrawEffect)

    def __hash__(self) -> int:
        return hash(RandomDrawEffect)


for _kind in (CheckEffect, RandomDrawEffect):
    _effects.lowerable_effects.add_type(_kind)
    _effects.control_flow_allowed_effects.add_type(_kind)
    _effects.custom_derivatives_allowed_effects.add_type(_kind)
    # Differentiating a `scan` would otherwise drop the call.
    _effects.partial_eval_kept_effects.add_type(_kind)
_effects.remat_allowed_effects.add_type(CheckEffect)


def lower_with_devices(primitive: Any) -> None:
    """`custom_partitioning` needs them, and JAX cannot see one that a lowering rule will use."""
    _dispatch.prim_requires_devices_during_lowering.add(primitive)


def can_partition(context: Any) -> bool:
    """Whether XLA will divide this computation among devices, and can call back to ask how."""
    module = context.module_context
    devices = getattr(module.axis_context, "device_assignment", None)
    return len(devices or ()) > 1 and not module.lowering_parameters.for_export


def name_by_content(context: Any, results: Sequence[Any], content: bytes) -> None:
    """For the `custom_partitioning` call that gives these results of a lowering.

    JAX names it by the address of its callbacks, which differs from one process to the next and
    says nothing of what it computes. The disk cache needs a name that does.
    """
    call = results[0].owner
    if "backend_config" not in call.attributes:
        return
    callbacks, module = _partitioning._sharding_callbacks, context.module_context
    own = callbacks[call.attributes["backend_config"].value.encode()]
    devices = [each.id for each in module.axis_context.device_assignment]
    name = sha256(content + repr((own.mesh, devices, module.platforms)).encode()).hexdigest()
    module.add_keepalive(callbacks.setdefault(name.encode(), own))
    # JAX has an option to leave the first out of its cache's key.
    for attribute in ("backend_config", "opwright.content"):
        call.attributes[attribute] = mlir.ir.StringAttr.get(name)


def automatic_mesh(context: Any) -> Any:
    """The mesh of a computation that XLA divides among several devices, or None."""
    axes = context.module_context.axis_context
    if (count := getattr(axes, "num_devices", 1)) == 1:
        return None
    return axes.abstract_mesh or jax.sharding.AbstractMesh((count,), ("device",))


def with_64_bits() -> Any:
    """A context manager."""
    home = jax if hasattr(jax, "enable_x64") else import_module("jax.experimental")
    return home.enable_x64(True)


def varying_axes(array: Any) -> frozenset[Any]:
    """The axes of an enclosing `shard_map` along which an array differs."""
    aval = jax.typeof(array)
    return frozenset(aval.mat.varying if hasattr(aval, "mat") else aval.vma)


def vary(array: Any, axes: frozenset[Any]) -> Any:
    """The same array, typed as differing along `axes`. Its gradient is then summed over them."""
    if not (missing := tuple(sorted(axes - varying_axes(array), key=str))):
        return array
    if hasattr(_lax, "pcast"):
        return _lax.pcast(array, missing, to="varying")
    return _lax.pvary(array, missing)
