"""Checks derivatives along random directions: second ones, and the gradients of large tensors."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, func
from torch.autograd import forward_ad

from .torch_calls import Arguments, TorchCall, is_inexact, tensors_of, with_tensors

Tensors = dict[str, Tensor]

# Not a seed that users choose. A direction that equals the argument would hide a norm's faults.
FIRST_SEED = 0x2545F491


class First(NamedTuple):
    """A first derivative, as a function of the arguments that vary and of what it is `sent`."""

    name: str
    function: Callable[[Tensors], Tensors]
    inputs: Tensors
    sent: Collection[str]


def gradient_of(
    call: TorchCall, arguments: Arguments, names: Collection[str]
) -> tuple[First, Tensors]:
    """By `torch.func.grad`, and its value by autograd."""
    effects, inputs = _as_function(call, arguments, names, "gradient")
    leaves = {label: each.detach().requires_grad_() for label, each in inputs.items()}
    outputs = {label: each for label, each in effects(leaves).items() if each.requires_grad}
    sent = _random({f"the gradient of {label}": each for label, each in outputs.items()})

    def loss(found: Tensors, weights: Tensors) -> Tensor:
        return _dot({k: weights[f"the gradient of {k}"] for k in outputs}, found)

    def gradient(given: Tensors) -> Tensors:
        found: Tensors = func.grad(lambda x: loss(effects(x), given))({k: given[k] for k in inputs})
        return found

    by_autograd = torch.autograd.grad(loss(outputs, sent), [*leaves.values()], allow_unused=True)
    pairs = zip(inputs.items(), by_autograd, strict=True)
    expected = {k: torch.zeros_like(x) if each is None else each for (k, x), each in pairs}
    return First("gradient", gradient, inputs | sent, sent), expected


def tangent_of(call: TorchCall, arguments: Arguments, names: Collection[str]) -> First:
    effects, inputs = _as_function(call, arguments, names, "tangent")
    sent = _random({f"the tangent of {label}": each for label, each in inputs.items()})
    with forward_ad.dual_level():
        duals = effects({k: forward_ad.make_dual(x, x.clone()) for k, x in inputs.items()})
        moving = [k for k, x in duals.items() if forward_ad.unpack_dual(x).tangent is not None]

    def tangent(given: Tensors) -> Tensors:
        primals = {label: given[label] for label in inputs}
        seeds = {label: given[f"the tangent of {label}"] for label in inputs}
        found = func.jvp(effects, (primals,), (seeds,))[1]
        return {label: found[label] for label in moving}

    return First("tangent", tangent, inputs | sent, sent)


def check_large_gradient(
    call: TorchCall, arguments: Arguments, names: Collection[str], settings: dict[str, Any]
) -> None:
    """`gradcheck` has a mode for this, but its tolerance grows with the tensors."""
    effects, inputs = _as_function(call, arguments, names, "gradient")
    for label, direction in _random(inputs, seed=1).items():
        point = inputs[label].detach()

        def at(value: Tensor, moved: str = label) -> Tensors:
            return effects(inputs | {moved: value})

        leaf = point.detach().requires_grad_()
        if not (outputs := {k: each for k, each in at(leaf).items() if each.requires_grad}):
            continue
        weights = {k: each.sgn() for k, each in _random(outputs, seed=2).items()}
        (gradient,) = torch.autograd.grad(_dot(weights, outputs), leaf, materialize_grads=True)
        farther, nearer = (_slope(at, point, direction, settings["eps"] / k) for k in (1, 2))
        found, wanted = _dot({"": gradient}, {"": direction}), _dot(weights, nearer)
        # Rounding and kinks make the two steps disagree about as much as they mislead.
        doubt = _norm({k: farther[k] - nearer[k] for k in outputs})
        last_place = max(torch.finfo(each.dtype).eps for each in outputs.values())
        doubt += last_place * _norm(outputs).detach().clamp(min=1) / settings["eps"]
        allowed = settings["rtol"] * _norm({k: nearer[k] for k in outputs}) + 5 * doubt
        if not (found - wanted).abs() <= allowed:
            raise AssertionError(
                f"{call.call.name} has a wrong gradient for {label}: along one direction its "
                f"formulas give {found:.6g}, and finite differences {wanted:.6g}"
            )


def check_second(call: TorchCall, first: First, settings: dict[str, Any]) -> bool:
    """Each input moves alone. Says whether any argument had a second derivative to check."""
    has_checked = False
    is_close = partial(torch.allclose, rtol=settings["rtol"], atol=settings["atol"], equal_nan=True)
    for label, direction in _random(first.inputs, seed=1).items():
        point = first.inputs[label]

        def at(value: Tensor, moved: str = label) -> Tensors:
            return first.function(first.inputs | {moved: value})

        expected, nearer = (_slope(at, point, direction, settings["eps"] / k) for k in (1, 2))
        if not all(is_close(expected[k], nearer[k]) for k in expected):
            continue  # The first derivative jumps here.
        for mode, compare in (("reverse", _in_reverse), ("forward", _in_forward)):
            # That is what a missing formula raises.
            with suppress(NotImplementedError):
                for found, wanted in compare(at, point, direction, expected):
                    if not is_close(found, wanted):
                        raise AssertionError(
                            f"{call.call.name} has a wrong second derivative: as {label} moves, "
                            f"{mode} mode puts its {first.name}'s change "
                            f"{(found - wanted).abs().max():.3g} from finite differences"
                        )
                has_checked |= label not in first.sent
    return has_checked


def _in_forward(
    at: Callable[[Tensor], Tensors], point: Tensor, direction: Tensor, expected: Tensors
) -> list[tuple[Tensor, Tensor]]:
    found = func.jvp(at, (point,), (direction,))[1]
    return [(found[label], each) for label, each in expected.items()]


def _in_reverse(
    at: Callable[[Tensor], Tensors], point: Tensor, direction: Tensor, expected: Tensors
) -> list[tuple[Tensor, Tensor]]:
    """This gives one number, which is taken against the size of what is summed for it."""
    weights = _random(expected, seed=2)
    gradient = func.grad(lambda x: _dot(weights, at(x)))(point)
    size = _norm(expected).clamp(min=1)
    return [(_dot({"": gradient}, {"": direction}) / size, _dot(weights, expected) / size)]


def _slope(
    at: Callable[[Tensor], Tensors], point: Tensor, direction: Tensor, step: float
) -> Tensors:
    after, before = at(point + step * direction), at(point - step * direction)
    return {label: (after[label] - before[label]) / (2 * step) for label in after}


def _as_function(
    call: TorchCall, arguments: Arguments, names: Collection[str], key: str
) -> tuple[Callable[[Tensors], Tensors], Tensors]:
    """The call's inexact effects as a function of the inexact tensors in `names`, and those."""
    tensors = tensors_of(arguments)

    def effects(varied: Tensors) -> Tensors:
        found = call.differentiable_effects(
            with_tensors(arguments, (tensors | varied).values()), key
        )
        return {label: each for label, each in found.items() if is_inexact(each)}

    varied = {k: x for k, x in tensors.items() if k.partition("[")[0] in names and is_inexact(x)}
    return effects, varied


def _random(models: Tensors, seed: int = 0) -> Tensors:
    generator = torch.Generator().manual_seed(FIRST_SEED + seed)
    return {
        label: torch.randn(x.shape, dtype=x.dtype, generator=generator).to(x.device)
        for label, x in models.items()
    }


def _dot(first: Tensors, second: Tensors) -> Tensor:
    terms = ((each.conj() * second[label]).real.sum() for label, each in first.items())
    return sum(terms, torch.zeros(()))


def _norm(tensors: Tensors) -> Tensor:
    return _dot(tensors, tensors).sqrt()
