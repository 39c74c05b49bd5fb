"""The transpose of a call that is linear in some operands, for `jax.linear_transpose`."""

from collections.abc import Sequence
from typing import Any

import jax
from jax.interpreters import ad

from ..common.description import Operator
from ..common.formulas import gradient_formulas
from .primitive import call_p
from .sites import Site


def _transpose(cotangents: Sequence[Any], *operands: Any, site: Site) -> list[Any]:
    """A linear function's gradient is its transpose, wherever that is taken."""
    linear = [at for at, each in enumerate(operands) if ad.is_undefined_primal(each)]
    _require_linear(site.operator, site.names_at(linear))
    seeds = {at: each for at, each in enumerate(cotangents) if not isinstance(each, ad.Zero)}

    def call(given: dict[int, Any]) -> Any:
        outputs = call_p.bind(*(given.get(at, x) for at, x in enumerate(operands)), site=site)
        return {at: outputs[at] for at in seeds}

    # A kernel may divide by an argument in which it is linear, for another's gradient.
    ones = {at: ad.instantiate_zeros(ad.Zero(operands[at].aval)) + 1 for at in linear}
    found = jax.vjp(call, ones)[1](seeds)[0]
    return [found.get(at) for at in range(len(operands))]


def _require_linear(operator: Operator, names: Sequence[str]) -> None:
    gradient_formulas(operator, names)
    if any(each not in operator.linear or {*names} & {*operator.linear[each]} for each in names):
        raise ValueError(
            f"{operator.name}() is not linear in {' and '.join(names)}, as far as its body or its "
            "formulas show, so it has no transpose. If it is linear, give it a formula for that "
            "gradient or tangent which names neither those arguments nor a result"
        )


ad.primitive_transposes[call_p] = _transpose
