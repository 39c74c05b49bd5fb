"""Makes it an error to differentiate a formula through a result that has no derivative.

Callers take such a result for a constant. Inside a formula, that would drop a term of the second
derivative.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any, NoReturn

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from ..common.calls import leaves, map_leaves
from ..common.description import Operator, Values
from ..common.formulas import constant_arguments, unexplained_error, unexplained_results
from ..operators import OPERATORS
from .values import PACKAGE, is_inexact


def guarded(
    operator: Operator, arguments: Values, outputs: Sequence[Any], used: Collection[str]
) -> list[Any]:
    """A call's outputs, of which a formula varies with those that are `used`."""
    with_tangents = {name for each in operator.tangents for name in each.targets}
    names = (unexplained_results(operator) - with_tangents).intersection(used)
    if not (names and any(each.evaluate for each in operator.gradients)):
        return list(outputs)
    constants = constant_arguments(operator)
    tensors = [each.name for each in operator.arguments if each.holds_tensors]
    given = leaves([arguments.get(name) for name in tensors if name not in constants])
    sources = [each for each in given if is_inexact(each)]

    def guard(name: str, array: Any) -> Any:
        result = operator.full_name, name
        return _identity(result, array, sources) if is_inexact(array) else array

    return [
        map_leaves(partial(guard, each.name), value) if each.name in names else value
        for each, value in zip(operator.outputs, outputs, strict=True)
    ]


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _identity(result: tuple[str, str], array: Any, sources: list[Any]) -> Any:
    return array


@partial(_identity.defjvp, symbolic_zeros=True)
def _identity_jvp(result: tuple[str, str], primals: Any, tangents: Any) -> tuple[Any, Any]:
    array, sources = primals
    moving = [each for each in tangents[1] if not isinstance(each, SymbolicZero)]
    tangent = _missing_p.bind(array, *moving, result=result) if moving else jnp.zeros_like(array)
    return _identity(result, array, sources), tangent


def _refuse(*_: Any, result: tuple[str, str]) -> NoReturn:
    raise unexplained_error(OPERATORS[result[0]], result[1])


def _transpose(cotangent: Any, *operands: Any, result: tuple[str, str]) -> list[None]:
    if not isinstance(cotangent, ad.Zero):
        _refuse(result=result)
    return [None] * len(operands)


# The tangent of its first operand, which may be traced as long as nothing needs its value.
_missing_p = Primitive(f"{PACKAGE}_missing_tangent")
_missing_p.def_impl(_refuse)
_missing_p.def_abstract_eval(lambda array, *_, **__: array)
mlir.register_lowering(_missing_p, _refuse)
ad.primitive_jvps[_missing_p] = _refuse
ad.primitive_transposes[_missing_p] = _transpose
batching.primitive_batchers[_missing_p] = lambda operands, dims, result: (
    _missing_p.bind(*operands, result=result),
    dims[0],
)
