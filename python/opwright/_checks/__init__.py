"""The checks behind `opwright.testing.check`."""

from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from .call import Call
from .kernels import check_kernels, run_on_each_device


def run_checks(
    operator: Callable[..., object], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> tuple[str, ...]:
    call = Call.of(operator, args, kwargs)
    outcomes = dict(run_on_each_device(call))
    passed = list(check_kernels(call, outcomes))
    if find_spec("torch") and find_spec(f"{call.package}.torch"):
        from .pytorch import check_with_pytorch

        passed += check_with_pytorch(call, device=next(iter(outcomes)))
    if find_spec("jax") and "cpu" in outcomes and find_spec(f"{call.package}._adapters.jax"):
        from .jax import check_with_jax

        passed += check_with_jax(call, outcomes["cpu"])
    return tuple(passed)
