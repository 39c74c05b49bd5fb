"""The names that JAX keeps private, or spells differently from one version to the next."""

from importlib import import_module
from typing import Any

import jax

OLDEST = (0, 6, 2)
if jax.__version_info__ < OLDEST:
    raise ImportError(
        f"tracing an operator needs JAX {'.'.join(map(str, OLDEST))} or later, "
        f"not {jax.__version__}"
    )

_effects: Any = import_module("jax._src.effects")
_dispatch: Any = import_module("jax._src.dispatch")
_lax: Any = jax.lax

Inconclusive: type[Exception] = import_module("jax._src.core").InconclusiveDimensionOperation
reshard: Any = getattr(jax, "reshard", None) or import_module("jax.experimental.shard").reshard


def new_effect(name: str, may_repeat: bool) -> Any:
    """Keeps a call that nothing uses. `jax.checkpoint` refuses one unless it `may_repeat`."""
    kind = type(name, (_effects.Effect,), {"__str__": lambda _: name})
    _effects.lowerable_effects.add_type(kind)
    _effects.control_flow_allowed_effects.add_type(kind)
    _effects.custom_derivatives_allowed_effects.add_type(kind)
    if may_repeat:
        _effects.remat_allowed_effects.add_type(kind)
    return kind()


def lower_with_devices(primitive: Any) -> None:
    """`custom_partitioning` needs them, and JAX cannot see one that a lowering rule will use."""
    _dispatch.prim_requires_devices_during_lowering.add(primitive)


def can_partition(context: Any) -> bool:
    """Whether XLA will divide this computation among devices, and can call back to ask how."""
    module = context.module_context
    devices = getattr(module.axis_context, "device_assignment", None)
    return len(devices or ()) > 1 and not module.lowering_parameters.for_export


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
