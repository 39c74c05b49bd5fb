"""Checks that every form of a call gives the same values, or the same refusal, by every route."""

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

import numpy as np
import torch

from .call import Call
from .kernels import check_kernels
from .torch_calls import Arguments, TorchCall, map_arguments, tensors_of, with_tensors

Effects = dict[str, torch.Tensor]
Route = Callable[[Arguments], Effects]

# This shows a graph nothing that the call as given does not.
_SPELT_OUT = "defaults spelt out"
_EMPTY = "empty tensors"


def check_routes(call: TorchCall) -> None:
    routes = _Routes(call)
    for form, change in _forms(call).items():
        if form == _EMPTY:
            _check_kernel(call, form, change(call.arguments()))
        expected = _outcome(call.effects, change(call.arguments()))
        for name, route in (("itself", call.effects), *routes.for_form(form)):
            if found := _disagreement(call, expected, _outcome(route, change(call.arguments()))):
                fault = f"differs between a plain call and {name}"
                if name == "itself":
                    fault = "has a kernel that gives other results when it is called again"
                raise AssertionError(f"{call.call.name} with {form} {fault}: {found}")


def _check_kernel(call: TorchCall, form: str, arguments: Arguments) -> None:
    """Before any route is blamed for it, or PyTorch's memory is damaged."""
    other = Call.of(call.call.function, (), arguments)
    try:
        list(check_kernels(other, {call.device: other.run(call.device)}))
    except AssertionError as error:
        raise AssertionError(f"with {form}, {error}") from None
    except Exception:  # noqa: BLE001
        return  # A refusal, which every route has to repeat.


def _forms(call: TorchCall) -> dict[str, Callable[[Arguments], Arguments]]:
    def spelt_out(arguments: Arguments) -> Arguments:
        given = {call.schema_name(keyword) for keyword in arguments}
        rest = (each for each in call.described.arguments if each.name not in given)
        plain = ("bool", "int", "float", "str", "Scalar")
        defaults = {each.name: each.default for each in rest if each.type.rstrip("?[]") in plain}
        return arguments | defaults

    def emptied(name: str, tensor: torch.Tensor) -> torch.Tensor:
        # All at once, so that no index is left to point into an empty tensor.
        leading = call.leading(name)
        if call.described.batchable and name != "out":
            has_axis = leading and tensor.ndim > sum(leading)
            return tensor.narrow(leading[0], 0, 0).clone() if leading and has_axis else tensor
        return tensor[:0].clone() if tensor.ndim else tensor

    def with_numpy(arguments: Arguments) -> Arguments:
        return {name: _numpy_scalar(value) for name, value in arguments.items()}

    def has_number(value: Any) -> bool:
        return _numpy_scalar(value) is not value

    return {
        "the arguments as given": lambda arguments: arguments,
        _SPELT_OUT: spelt_out,
        **(
            {"NumPy scalars": with_numpy}
            if any(map(has_number, call.call.arguments.values()))
            else {}
        ),
        "strided tensors": lambda arguments: map_arguments(arguments, _strided),
        "tensors at an offset": lambda arguments: map_arguments(arguments, _at_offset),
        _EMPTY: lambda arguments: map_arguments(arguments, emptied),
    }


def _numpy_scalar(value: Any) -> Any:
    kinds = {bool: np.bool_, int: np.int64, float: np.float32}
    is_small = type(value) in kinds and abs(value) < 2**63
    return kinds[type(value)](value) if is_small else value


def _strided(_: str, tensor: torch.Tensor) -> torch.Tensor:
    return tensor.new_empty((*tensor.shape, 2))[..., 0].copy_(tensor)


def _at_offset(_: str, tensor: torch.Tensor) -> torch.Tensor:
    return tensor.new_empty(tensor.numel() + 1)[1:].view(tensor.shape).copy_(tensor)


class _Routes:
    def __init__(self, call: TorchCall) -> None:
        self.call = call
        self._programs: dict[object, Any] = {}

        def effects(arguments: Arguments) -> Effects:
            return call.effects(arguments)

        # The compiler counts recompilations by code object, and soon gives up on one.
        own = FunctionType(effects.__code__.replace(), globals(), closure=effects.__closure__)
        self.compiled = torch.compile(own, fullgraph=True, dynamic=False, backend="aot_eager")

    def for_form(self, form: str) -> Iterator[tuple[str, Route]]:
        call = self.call
        yield "one with grad", self.with_grad
        yield "one under no_grad", torch.no_grad()(self.with_grad)
        yield "one under inference_mode", torch.inference_mode()(call.effects)
        can_repeat = not call.described.is_random or any(
            "Generator" in each.type for each in call.described.arguments
        )
        if can_repeat:
            yield "vmap", self.mapped
        has_generator = any("Generator" in type(v).__name__ for v in call.call.arguments.values())
        if form != _SPELT_OUT and not has_generator:
            yield "torch.compile", self.compiled
            yield "torch.export", self.exported

    def with_grad(self, arguments: Arguments) -> Effects:
        return self.call.effects(self.call.tracked(arguments))

    def mapped(self, arguments: Arguments) -> Effects:
        batch = [each[None] for each in tensors_of(arguments).values()]

        def example(*tensors: torch.Tensor) -> Effects:
            return self.call.effects(with_tensors(arguments, tensors))

        effects = torch.vmap(example, randomness="same")(*batch)
        return {label: each[0] for label, each in effects.items()}

    def exported(self, arguments: Arguments) -> Effects:
        """A program serves every layout, whichever it was exported with."""
        call, tensors = self.call, tuple(tensors_of(arguments).values())

        class Model(torch.nn.Module):
            def forward(self, *inputs: torch.Tensor) -> Effects:
                return call.effects(with_tensors(arguments, inputs))

        key = (
            repr(map_arguments(arguments, lambda _, tensor: tensor.shape)),
            *map(type, arguments.values()),
        )
        if key not in self._programs:
            self._programs[key] = torch.export.export(Model(), tensors, strict=False).module()
        effects: Effects = self._programs[key](*tensors)
        return effects


def _outcome(route: Route, arguments: Arguments) -> Effects | Exception:
    with torch.random.fork_rng(devices=[]):
        try:
            return route(arguments)
        except Exception as error:  # noqa: BLE001
            return error


def _disagreement(call: TorchCall, first: Effects | Exception, second: Effects | Exception) -> str:
    if isinstance(first, dict) and isinstance(second, dict):
        return call.difference(first, second)
    # The compiler quotes the error inside one of its own.
    is_quoted = str(first) in str(second) or repr(str(first))[1:-1] in str(second)
    if isinstance(first, Exception) and isinstance(second, Exception) and is_quoted:
        return ""
    one, other = (
        f"raises {e!r}" if isinstance(e, Exception) else "succeeds" for e in (first, second)
    )
    return f"one {one}, and the other {other}"
