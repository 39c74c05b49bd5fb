"""The checks that need only the compiled kernels."""

from collections.abc import Callable, Iterator
from typing import Any

from .. import _C
from .._C import Tensor
from .call import Call, Outcome, leaves
from .compare import difference


def check_kernels(call: Call, outcomes: dict[str, Outcome]) -> Iterator[str]:
    for device, outcome in outcomes.items():
        _check_inputs(call, device, outcome)
        _check_results(call, device, outcome)
        _check_strides(call, device, outcome)
    yield from ("inputs", "results", "strides")
    if len(outcomes) > 1:
        found = difference(*(_effects(call, outcome) for outcome in outcomes.values()))
        _expect_none(found, f"{call.name}: CPU and CUDA disagree")
        yield "devices"


def run_on_each_device(call: Call) -> Iterator[tuple[str, Outcome]]:
    devices = ["cpu", "cuda"] if _has_cuda(call) else ["cpu"]
    missing = []
    for device in devices:
        try:
            yield device, call.run(device)
        except NotImplementedError as error:
            missing.append(error)
    if len(missing) == len(devices):
        raise missing[0]


def _has_cuda(call: Call) -> bool:
    try:
        call.extension._to_device(_C.zeros(1), "cuda")
    except RuntimeError:
        return False
    return True


def _check_inputs(call: Call, device: str, outcome: Outcome) -> None:
    before = {
        label: value
        for name in call.arguments
        for label, value in leaves(name, call.arguments[name])
        if isinstance(value, Tensor) and not call.is_written(label)
    }
    found = difference(before, {label: outcome.arguments[label] for label in before}, exact=True)
    _expect_none(found, f"{call.name} on {device} changed an input that is not marked Tensor(a!)")


def _check_results(call: Call, device: str, outcome: Outcome) -> None:
    found = difference(_effects(call, outcome), _effects(call, call.run(device, fill=0xFF)))
    fault = "leaves part of a result unwritten, or reads memory that it has not written"
    _expect_none(found, f"{call.name} on {device} {fault}")


def _check_strides(call: Call, device: str, outcome: Outcome) -> None:
    for name, value in call.arguments.items():
        if not any(isinstance(each, Tensor) and each.ndim for _, each in leaves(name, value)):
            continue
        for layout, lay_out in _LAYOUTS.items():
            try:
                strided = call.run(device, lay_out={name: lay_out})
            except ValueError:
                continue  # Refusing the layout is right too.
            found = difference(_effects(call, outcome), _effects(call, strided))
            fault = (
                f"ignores the strides of {name} ({layout}); follow them, or require `contiguous`"
            )
            _expect_none(found, f"{call.name} on {device} {fault}")


def _effects(call: Call, outcome: Outcome) -> dict[str, Any]:
    written = {label: each for label, each in outcome.arguments.items() if call.is_written(label)}
    return written | outcome.results


def _expect_none(found: str, fault: str) -> None:
    if found:
        raise AssertionError(f"{fault}: {found}")


def _spread(tensor: Tensor, gaps: Callable[[int], int], order: slice) -> Tensor:
    """A copy in which the nth fastest dimension steps `gaps(n)` times further than it must."""
    strides, stride = [0] * tensor.ndim, 1
    for n, dim in enumerate(range(tensor.ndim)[order]):
        strides[dim] = stride * gaps(n)
        stride = strides[dim] * max(tensor.shape[dim], 1)
    gaps_too = _C.zeros(stride * tensor.element_size(), dtype=_C.uint8).view(tensor.dtype)
    return gaps_too.as_strided(tensor.shape, strides).copy_(tensor)


_ROW_MAJOR = slice(None, None, -1)
_LAYOUTS: dict[str, Callable[[Tensor], Tensor]] = {
    "every second element": lambda t: _spread(t, lambda n: 2 if n == 0 else 1, _ROW_MAJOR),
    "gaps between rows": lambda t: _spread(t, lambda n: 2 if n > 0 else 1, _ROW_MAJOR),
    "gaps in the first dimension": lambda t: _spread(
        t, lambda n: 1 + (n == t.ndim - 1), _ROW_MAJOR
    ),
    "transposed": lambda t: _spread(t, lambda n: 1, slice(None)),
}
