"""The transpose of a call that is linear in some operands, for `jax.linear_transpose`."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import ad

from ..common.formulas import gradient_formulas
from .primitive import call_p
from .sites import Site


def _transpose(cotangents: Sequence[Any], *operands: Any, site: Site) -> list[Any]:
    """A linear function's gradient is its transpose, wherever that is taken."""
    linear = [at for at, each in enumerate(operands) if ad.is_undefined_primal(each)]

    def call(given: dict[int, Any]) -> Any:
        return call_p.bind(*(given.get(at, each) for at, each in enumerate(operands)), site=site)

    def gradients_at(value: int) -> dict[int, Any]:
        point = {at: ad.instantiate_zeros(ad.Zero(operands[at].aval)) + value for at in linear}
        found: dict[int, Any] = jax.vjp(call, point)[1]([*map(ad.instantiate_zeros, cotangents)])[0]
        return found

    found = gradients_at(0)
    if _may_depend_on_point(site, linear):
        found = {at: _if_same(site, found[at], other) for at, other in gradients_at(1).items()}
    return [found.get(at) for at in range(len(operands))]


def _may_depend_on_point(site: Site, linear: Sequence[int]) -> bool:
    names = site.names_at(linear)
    saves = gradient_formulas(site.operator, names).saves
    return any(each in saves for each in (*names, *(x.name for x in site.operator.results)))


def _if_same(site: Site, gradient: Any, elsewhere: Any) -> Any:
    """A traced computation cannot raise, so it gives NaN for an operator that is not linear."""
    is_linear = jnp.allclose(gradient, elsewhere, rtol=1e-3, atol=0, equal_nan=True)
    if not (isinstance(is_linear, jax.core.Tracer) or is_linear):
        raise ValueError(f"{site.operator.name}() is not linear, so it has no transpose")
    return jnp.where(is_linear, gradient, jnp.nan)


ad.primitive_transposes[call_p] = _transpose
