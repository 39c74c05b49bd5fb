"""The checks that need only the compiled kernels."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

import numpy as np

from .call import Call, Layout, Outcome, is_tensor, leaves
from .compare import difference

# Besides zero. The first makes NaN or -1, which a maximum would pass over, and the second is huge.
_FILLS = (0xFF, 0x7B)


def check_kernels(call: Call, outcomes: dict[str, Outcome]) -> Iterator[str]:
    for device, outcome in outcomes.items():
        _check_inputs(call, device, outcome)
        _check_results(call, device, outcome)
        _check_strides(call, device, outcome)
    yield from ("bounds", "inputs", "results", "strides")
    if len(outcomes) > 1:
        found = difference(_effects(call, outcomes["cpu"]), _effects(call, outcomes["cuda"]))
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
        call.extension._copy_array(np.zeros(1), "cuda")
    except RuntimeError:
        return False
    return True


def _check_inputs(call: Call, device: str, outcome: Outcome) -> None:
    before = {
        label: value
        for name in call.arguments
        for label, value in leaves(name, call.arguments[name])
        if is_tensor(value) and not call.is_written(label)
    }
    found = difference(before, {label: outcome.arguments[label] for label in before}, exact=True)
    _expect_none(found, f"{call.name} on {device} changed an input that is not marked Tensor(a!)")


def _check_results(call: Call, device: str, outcome: Outcome) -> None:
    found = difference(_effects(call, outcome), _effects(call, call.run(device)))
    _expect_none(found, f"{call.name} on {device} gives other results when it is called again")
    fault = "leaves part of a result unwritten, or reads memory that it has not written"
    for fill in _FILLS:
        found = difference(_effects(call, outcome), _effects(call, call.run(device, fill)))
        _expect_none(found, f"{call.name} on {device} {fault}")


def _check_strides(call: Call, device: str, outcome: Outcome) -> None:
    for name, value in call.arguments.items():
        if not any(is_tensor(each) and each.ndim for _, each in leaves(name, value)):
            continue
        for description, layout in _LAYOUTS.items():
            try:
                strided = call.run(device, layouts={name: layout})
            except (ValueError, RuntimeError):
                continue  # Refusing the layout is right too, as ATen's checks do with the latter.
            found = difference(_effects(call, outcome), _effects(call, strided))
            fault = f"ignores the strides of {name} ({description}) instead of refusing them"
            _expect_none(found, f"{call.name} on {device} {fault}")


def _effects(call: Call, outcome: Outcome) -> dict[str, Any]:
    written = {label: each for label, each in outcome.arguments.items() if call.is_written(label)}
    return written | outcome.results


def _expect_none(found: str, fault: str) -> None:
    if found:
        raise AssertionError(f"{fault}: {found}")


def _strides(shape: Sequence[int], doubled: Container[int]) -> tuple[int, ...]:
    """Row-major strides, with a gap after each step along the `doubled` dimensions."""
    strides, stride = [0] * len(shape), 1
    for dim in reversed(range(len(shape))):
        strides[dim] = stride * (2 if dim in doubled else 1)
        stride = strides[dim] * max(shape[dim], 1)
    return tuple(strides)


_LAYOUTS: dict[str, Layout] = {
    "every second element": lambda shape: _strides(shape, [len(shape) - 1]),
    "gaps between rows": lambda shape: _strides(shape, range(len(shape) - 1)),
    "gaps in the first dimension": lambda shape: _strides(shape, [0]),
    "transposed": lambda shape: _strides(shape[::-1], [])[::-1],
    "reversed": lambda shape: tuple(-stride for stride in _strides(shape, [])),
}
