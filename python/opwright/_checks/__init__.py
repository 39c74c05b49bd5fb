"""The checks behind `opwright.testing.check`."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from .body import body_in_project, check_body
from .call import Call
from .kernels import check_kernels, run_on_each_device


def run_checks(
    operator: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[str, ...]:
    function, body = _function_and_body(operator)
    call = Call.of(function, args, kwargs)
    outcomes = dict(run_on_each_device(call))
    passed = list(check_kernels(call, outcomes))
    if body := body or body_in_project(call):
        check_body(call, body, outcomes)
        passed.append("body")
    if find_spec("torch") and find_spec(f"{call.package}.torch"):
        from .pytorch import check_with_pytorch

        passed += check_with_pytorch(call, device=next(iter(outcomes)))
    if find_spec("jax") and "cpu" in outcomes and find_spec(f"{call.package}._adapters.jax"):
        from .jax import check_with_jax

        passed += check_with_jax(call, outcomes["cpu"])
    return tuple(passed)


def _function_and_body(operator: Any) -> tuple[Any, Callable[..., Any] | None]:
    """The extension's function, and the Python that `opwright.operator` made it of, if it did."""
    if pickles := sys.modules.get("opwright._pickles"):
        operator = pickles.plain(operator)
    if type(operator).__module__ != "opwright._decorated":
        return operator, None
    return operator.func, getattr(operator, "__wrapped__", None)
