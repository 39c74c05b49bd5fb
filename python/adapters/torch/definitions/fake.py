"""Gives PyTorch's tracers the results of a call, with no data."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import torch

from ...common.outlines import Outline
from ...common.patterns import Unknown
from ...common.shapes import dimension_values, judge, outline_results, placing_values
from ...common.symbols import COMPARISONS, Operand, Symbols
from .. import private
from .values import PACKAGE

_SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def guards() -> Any:
    """Importing this takes a second, which only a trace with symbols should pay."""
    return import_module("torch.fx.experimental.symbolic_shapes")


class TorchSymbols(Symbols):
    def neutral(self, value: Any) -> Any:
        if isinstance(value, torch.dtype):
            return _name(value)
        if isinstance(value, torch.device):
            # A model can be traced for a device that only PyTorch knows.
            return str(value) if value.type in ("cpu", "cuda") else "meta"
        if not isinstance(value, torch.Tensor):
            return value
        operand = Operand(tuple(value.shape), _name(value.dtype), self.neutral(value.device))
        if value.layout != torch.strided:
            return operand
        # A tensor inside a transform has no storage.
        storage = None if private.is_in_transform() else value.untyped_storage()
        return operand._replace(
            strides=value.stride(), offset=value.storage_offset(), storage=storage
        )

    def is_symbolic(self, value: Any) -> bool:
        return isinstance(value, _SYMBOLIC)

    def example(self, symbol: Any) -> Any:
        hint = symbol.node.hint
        return None if hint is None else symbol.node.pytype(hint)

    def fix(self, symbol: Any) -> Any:
        return guards().guard_scalar(symbol) if self.is_symbolic(symbol) else symbol

    def known(self, a: Any, comparison: str, b: Any) -> bool | None:
        answer = COMPARISONS[comparison](a, b)
        if isinstance(answer, bool):
            return answer
        if guards().statically_known_true(answer):
            return True
        return False if guards().statically_known_true(torch.sym_not(answer)) else None

    def decide(self, a: Any, comparison: str, b: Any, otherwise: bool | None = None) -> bool:
        answer = COMPARISONS[comparison](a, b)
        if otherwise is None or isinstance(answer, bool):
            return bool(answer)
        return bool((guards().guard_or_true if otherwise else guards().guard_or_false)(answer))

    def assume(self, a: Any, comparison: str, b: Any) -> None:
        torch._check(COMPARISONS[comparison](a, b))

    def min(self, a: Any, b: Any) -> Any:
        return torch.sym_min(a, b)

    def max(self, a: Any, b: Any) -> Any:
        return torch.sym_max(a, b)


class _ShapesOnly(TorchSymbols):
    """No dimension depends on strides, so a training step is spared reading them."""

    def neutral(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            return Operand(value.shape, _name(value.dtype), self.neutral(value.device))
        return super().neutral(value)


def fake_results(
    full_name: str, call: Callable[[dict[str, Any]], Any], values: Mapping[str, Any]
) -> list[torch.Tensor | None]:
    """One for each new result. `call` takes such `values` to that overload of the extension."""
    outlines = outline_results(full_name, call, values, TorchSymbols())
    if outlines is None:
        raise NotImplementedError(
            f"{PACKAGE}.{full_name} cannot be traced until its results are described: add "
            f"`tensors:` to its schema entry, or use torch.library.register_fake in "
            f"{PACKAGE.replace('.', '/')}/fakes.py"
        )
    devices = [getattr(each, "device", each) for each in placing_values(full_name, values)]
    device = next((each for each in devices if each.type != "cpu"), torch.device("cpu"))
    return [each and _allocate(each, device) for each in outlines]


def judge_call(call: Callable[[dict[str, Any]], Any], values: Mapping[str, Any]) -> None:
    judge(call, values, TorchSymbols())


def dimensions(full_name: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return dimension_values(full_name, values, _ShapesOnly())


def _allocate(outline: Outline, device: torch.device) -> torch.Tensor:
    sizes = [_new_size(each.limit) if isinstance(each, Unknown) else each for each in outline.sizes]
    return torch.empty_permuted(
        sizes,
        tuple(outline.order or range(len(sizes))),
        dtype=getattr(torch, outline.dtype),
        device="cpu" if outline.on_host else device,
    )


def _new_size(limit: Any) -> Any:
    if isinstance(limit, int) and limit == 0:
        return 0
    size = torch.library.get_ctx().new_dynamic_size()
    if limit is not None:
        torch._check(size <= limit)
    return size


def _name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")
