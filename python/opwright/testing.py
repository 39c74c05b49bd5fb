"""Tests an operator against its own schema."""

from collections.abc import Callable

__all__ = ["check"]


def check(operator: Callable[..., object], /, *args: object, **kwargs: object) -> tuple[str, ...]:
    """Call `operator` on copies of the arguments, and raise AssertionError at the first fault.

    Returns the names of the checks that could run:

    - "bounds": on the CPU, nothing is written just outside a result, an argument or a temporary
    - "inputs": arguments that the schema does not mark as written are unchanged
    - "results": every element of each result is written, and is the same each time
    - "strides": strided arguments are refused, or give what contiguous ones do
    - "devices": CPU and CUDA agree, where there is a kernel and a device for both
    - "body": each kernel gives what the body does, when Python runs it at each position

    Where PyTorch is installed, and they apply:

    - "opcheck": PyTorch's own, and every form of the call means the same by every route
    - "gradcheck", "tangents": the formulas agree with finite differences
    - "func.grad": `torch.func.grad` gives what autograd does
    - "second derivatives": those that have formulas agree with finite differences of the first
    - "batchable": positions along `...` do not depend on one another

    Where JAX is installed, and can trace the operator:

    - "jit": the results are those of the plain call
    - "jax.grad": the gradient agrees with finite differences
    """
    from ._checks import run_checks

    return run_checks(operator, args, kwargs)
