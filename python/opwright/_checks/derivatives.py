"""Compares `backward` and `tangents` with finite differences, and so their own derivatives."""

import warnings
from collections.abc import Collection, Iterator
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.autograd.gradcheck import GradcheckError

from .directions import (
    FIRST_SEED,
    First,
    check_large_gradient,
    check_second,
    gradient_of,
    tangent_of,
)
from .torch_calls import Arguments, TorchCall, is_inexact, map_arguments, tensors_of, with_tensors

# Finite differences in float32 need a long step, and are rough even then.
_SETTINGS: dict[torch.dtype, dict[str, Any]] = {
    torch.float64: {"eps": 1e-6, "atol": 1e-5, "rtol": 1e-3},
    torch.float32: {"eps": 1e-2, "atol": 1e-2, "rtol": 2e-2},
}
_MOST_ELEMENTS_ONE_BY_ONE = 1000


def check_derivatives(call: TorchCall) -> Iterator[str]:
    seeds = {name for each in call.described.tangents for name in each.seeds}
    seed_of = call.described.tangent_of
    moving = {key for key in call.call.arguments if seed_of(call.schema_name(key)) in seeds}
    firsts = []
    if found := _in_widest_dtype(call, wanted := call.with_formula()):
        _check_gradients(call, found[0], wanted, found[1])
        yield "gradcheck"
        firsts.append((_check_func_grad(call, found[0], wanted), found[1]))
        yield "func.grad"
    if call.call.arguments.get("out") is None and (found := _in_widest_dtype(call, moving)):
        _check_tangents(call, found[0], moving, found[1])
        yield "tangents"
        firsts.append((tangent_of(call, found[0], moving), found[1]))
    # A list, so that all are checked.
    if any([check_second(call, first, _SETTINGS[dtype]) for first, dtype in firsts]):  # noqa: C419
        yield "second derivatives"


def _in_widest_dtype(
    call: TorchCall, names: Collection[str]
) -> tuple[Arguments, torch.dtype] | None:
    """None unless something varies, and the operator takes float64 or float32."""
    for dtype in _SETTINGS:
        arguments = call.arguments(names, dtype)
        if not any(map(is_inexact, tensors_of({k: arguments[k] for k in names}).values())):
            return None
        try:
            call.pure_effects(arguments)
        except TypeError:
            continue
        return arguments, dtype
    return None


def _check_func_grad(call: TorchCall, arguments: Arguments, names: Collection[str]) -> First:
    try:
        first, by_autograd = gradient_of(call, arguments, names)
        found = call.difference(by_autograd, first.function(first.inputs))
    except RuntimeError as error:
        raise AssertionError(f"{call.call.name} fails under torch.func.grad: {error}") from error
    if found:
        raise AssertionError(f"{call.call.name} differs between autograd and torch.func: {found}")
    return first


def _check_gradients(
    call: TorchCall, arguments: Arguments, names: Collection[str], dtype: torch.dtype
) -> None:
    tracked = map_arguments(
        arguments, lambda k, t: t.detach().requires_grad_(k in names and is_inexact(t))
    )
    inputs = tuple(tensors_of(tracked).values())

    def function(*tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
        given = with_tensors(arguments, tensors)
        return tuple(call.differentiable_effects(given, "gradient").values())

    if sum(each.numel() for each in inputs if each.requires_grad) > _MOST_ELEMENTS_ONE_BY_ONE:
        check_large_gradient(call, arguments, names, _SETTINGS[dtype])
        return
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input #.* is not a double precision")
            torch.autograd.gradcheck(function, inputs, **_SETTINGS[dtype])
    except GradcheckError as error:
        raise AssertionError(f"{call.call.name} fails gradcheck in {dtype}: {error}") from error


def _check_tangents(
    call: TorchCall, arguments: Arguments, names: Collection[str], dtype: torch.dtype
) -> None:
    """Each argument moves alone, in a random direction."""
    settings, generator = _SETTINGS[dtype], torch.Generator().manual_seed(FIRST_SEED)
    for label, tensor in tensors_of({name: arguments[name] for name in sorted(names)}).items():
        if not is_inexact(tensor):
            continue

        def at(value: torch.Tensor, moved: torch.Tensor = tensor) -> dict[str, torch.Tensor]:
            given = map_arguments(arguments, lambda _, t: value if t is moved else t)
            return call.differentiable_effects(given, "tangent")

        direction = torch.randn(tensor.shape, dtype=tensor.dtype, generator=generator).to(
            tensor.device
        )
        after, before = (at(tensor + sign * settings["eps"] * direction) for sign in (1, -1))
        with forward_ad.dual_level():
            duals = at(forward_ad.make_dual(tensor, direction))
            found = {name: forward_ad.unpack_dual(each).tangent for name, each in duals.items()}
        for name, tangent in found.items():
            if tangent is None:
                continue
            expected = (after[name] - before[name]) / (2 * settings["eps"])
            if not torch.allclose(
                tangent, expected, settings["rtol"], settings["atol"], equal_nan=True
            ):
                raise AssertionError(
                    f"{call.call.name} has a wrong tangent in {dtype}: as {label} moves, that of "
                    f"{name} is {(tangent - expected).abs().max():.3g} from finite differences"
                )
