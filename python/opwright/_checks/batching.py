"""Tests the promise of `batchable`: that a part of the positions gives that part of the results."""

from functools import partial

import torch

from .torch_calls import TorchCall, map_arguments, tensors_of


def check_batchable(call: TorchCall) -> None:
    leading = call.leading

    def doubled(name: str, tensor: torch.Tensor) -> torch.Tensor:
        """With one more axis, along which the second example differs from the first."""
        if not leading(name):
            return tensor
        before, after = leading(name)
        axes = list(range(before, tensor.ndim - after))
        other = tensor.view(torch.uint8) if tensor.element_size() == 1 else tensor
        return torch.stack([other, other.flip(axes)], before).view(tensor.dtype)

    def part(axis: int, start: int, length: int, name: str, tensor: torch.Tensor) -> torch.Tensor:
        if not leading(name):
            return tensor
        narrowed = tensor.narrow(leading(name)[0] + axis, start, length)
        return narrowed.clone(memory_format=torch.contiguous_format)

    arguments = map_arguments({k: v for k, v in call.arguments().items() if k != "out"}, doubled)
    model, before, after = next(
        (tensor, *leading(name))
        for name in filter(leading, arguments)
        for tensor in tensors_of({name: arguments[name]}).values()
    )
    whole = call.pure_effects(arguments)
    starts = _starts(call, whole)
    for axis, size in enumerate(model.shape[before : model.ndim - after]):
        for start, length in ((0, 1), (1, size - 1)) if size > 1 else ():
            alone = call.pure_effects(map_arguments(arguments, partial(part, axis, start, length)))
            expected = {k: t.narrow(starts[k] + axis, start, length) for k, t in whole.items()}
            if found := call.difference(expected, alone):
                raise AssertionError(
                    f"{call.call.name} is not batchable, since some positions along '...' give "
                    f"other values without the rest: {found}"
                )


def _starts(call: TorchCall, effects: dict[str, torch.Tensor]) -> dict[str, int]:
    """Where `...` starts in each of a call's effects."""
    outputs, returns = call.described.outputs, call.described.returns

    def start(label: str) -> int:
        name, _, rest = label.partition("[")
        if name != "result":
            return int(call.declared(name).leading[0])
        return int(
            outputs[returns[int(rest.partition("]")[0]) if len(returns) > 1 else 0]].leading[0]
        )

    return {label: start(label) for label in effects}
