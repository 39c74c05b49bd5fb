"""What becomes of a call that the extension has matched, and found to be for JAX."""

from collections.abc import Callable
from functools import wraps
from operator import attrgetter
from typing import Any

import jax

from ..common.calls import form_target, named, packed
from ..common.description import Target, Values
from ..operators import FUNCTIONS
from . import differentiation, transposes  # noqa: F401  Importing them gives the primitive its rules.
from .calls import declared_results, described, outputs_of
from .primitive import CAPTURED_TARGET, TARGET
from .values import PACKAGE, extension

_FORMS = {each.name: each.forms for each in FUNCTIONS}

DISABLED_CHECKS = tuple(map(jax.export.DisabledSafetyCheck.custom_call, (TARGET, CAPTURED_TARGET)))


def call(name: str, position: int, given: dict[int, Any], options: Values | None) -> Any:
    """`given` goes by the parameters' positions. Only the functional form has `options`."""
    form = _FORMS[name][position]
    values = named(form, given)
    writes = bool(form.overload and described(form.overload).written)
    if values.get("out") is not None and form.out:
        writes = True
    is_named = form.result_type and not (writes and options is not None)
    result_type = getattr(extension, form.result_type) if is_named else None
    plain, with_out = (_target(name, each, options) for each in (form.overload, form.out_overload))
    return form_target(form, plain, with_out, result_type)(values)


def _target(name: str, overload: str, options: Values | None) -> Target:
    def call(values: Values) -> Any:
        if not overload:
            raise TypeError(f"{name}(): JAX's arrays cannot be written, so leave out `out=`")
        operator = described(overload)
        if options is not None:
            return packed(outputs_of(operator, values, **options))
        if operator.written:
            raise TypeError(
                f"{name}() writes to '{operator.written[0]}', but JAX's arrays cannot be written: "
                f"call {PACKAGE}.jax.{name}, which returns the new values"
            )
        return declared_results(operator, outputs_of(operator, values))

    return call


def functional(name: str, submodule: str = "") -> Callable[..., Any]:
    """The function of that name in `<package>.jax`."""
    is_own = any(each.name == "fill_value" for form in _FORMS[name] for each in form.parameters)

    @wraps(attrgetter(f"{submodule}.{name}".lstrip("."))(extension), ("__name__", "__doc__"))
    def function(*args: Any, **kwargs: Any) -> Any:
        options = {"fill_value": None if is_own else kwargs.pop("fill_value", None)}
        return extension._call_in_jax(name, submodule, options, *args, **kwargs)

    return function
