"""The transpose of a call that is linear in some operands, for `jax.linear_transpose`."""

from collections.abc import Collection, Sequence
from typing import Any

import jax
from jax.interpreters import ad

from ..common.formulas import constant_outputs, gradient_formulas
from .primitive import call_p
from .sites import Site


def _transpose(cotangents: Sequence[Any], *operands: Any, site: Site) -> list[Any]:
    """A linear function's gradient is its transpose, wherever that is taken."""
    linear = [at for at, each in enumerate(operands) if ad.is_undefined_primal(each)]
    seeds = {at: each for at, each in enumerate(cotangents) if not isinstance(each, ad.Zero)}
    _require_linear(site, site.names_at(linear), seeds)

    def call(given: dict[int, Any]) -> Any:
        outputs = call_p.bind(*(given.get(at, x) for at, x in enumerate(operands)), site=site)
        return {at: outputs[at] for at in seeds}

    # A kernel may divide by an argument in which it is linear, for another's gradient.
    ones = {at: ad.instantiate_zeros(ad.Zero(operands[at].aval)) + 1 for at in linear}
    found = jax.vjp(call, ones)[1](seeds)[0]
    return [found.get(at) for at in range(len(operands))]


def _require_linear(site: Site, names: Sequence[str], outputs: Collection[int]) -> None:
    operator, linear = site.operator, site.operator.linear
    gradient_formulas(operator, names)  # It raises for a formula that is missing.
    constant = site.by_output_position(dict.fromkeys(constant_outputs(operator)))
    is_linear = all(each in linear and {*names}.isdisjoint(linear[each]) for each in names)
    if not is_linear or constant.keys() & outputs:
        raise ValueError(
            f"{operator.name}() is not linear in {' and '.join(names)}, as far as its body or its "
            "formulas show, so it has no transpose. If it is linear, give it a formula for that "
            "gradient or tangent which names neither those arguments nor a result"
        )


ad.primitive_transposes[call_p] = _transpose
