"""The checks of an operator's registration and gradients, which PyTorch provides."""

import importlib
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from torch.autograd.gradcheck import GradcheckError
from torch.utils.dlpack import from_dlpack

from .call import Call, map_tensors

# Finite differences in float32 need a long step, and are rough even then.
_GRADCHECK_SETTINGS: dict[torch.dtype, dict[str, Any]] = {
    torch.float64: {},
    torch.float32: {"eps": 1e-2, "atol": 1e-2, "rtol": 2e-2},
}
_MOST_ELEMENTS_ONE_BY_ONE = 1000


def check_with_pytorch(call: Call, device: str) -> Iterator[str]:
    library = importlib.import_module(f"{call.package}.torch")._library
    operator = library.operators.get(call.name)
    if operator is None or (device == "cuda" and not torch.cuda.is_available()):
        return
    # A call that writes to `out=` has no gradient.
    gradients = operator.described.gradients if call.arguments.get("out") is None else ()
    differentiable = [name for each in gradients if each.evaluate for name in each.targets]

    with _Recorder(each.op for each in library.operators.values()) as recorder:
        call.function(**_torch_arguments(call, device, differentiable))
    try:
        torch.library.opcheck(recorder.op, recorder.args, recorder.kwargs)
    except Exception as error:
        raise AssertionError(f"{call.name} fails opcheck: {error}") from error
    yield "opcheck"

    for dtype in _GRADCHECK_SETTINGS:
        if _gradcheck(call, _torch_arguments(call, device, differentiable, dtype), dtype):
            yield "gradcheck"
            break


class _Recorder(torch.overrides.TorchFunctionMode):
    """Catches which of `ops` a call goes to, and its arguments as the dispatcher gets them."""

    def __init__(self, ops: Iterable[object]) -> None:
        self.ops = set(ops)
        self.op: Any = None
        self.args: tuple[Any, ...] = ()
        self.kwargs: dict[str, Any] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in self.ops:
            self.op, self.args, self.kwargs = func, args, kwargs or {}
        return func(*args, **kwargs or {})


def _torch_arguments(
    call: Call, device: str, differentiable: list[str], dtype: torch.dtype | None = None
) -> dict[str, Any]:
    """New tensors, of which those that can, require grad. `dtype` replaces the dtypes of those."""

    def copy(name: str) -> Any:
        place = "cpu" if name in call.on_host else device
        return map_tensors(call.arguments[name], lambda t: from_dlpack(t).to(place, copy=True))

    arguments = {name: copy(name) for name in call.arguments}
    tensors = {name: each for name, each in arguments.items() if isinstance(each, torch.Tensor)}
    wanted = [
        name
        for name, each in tensors.items()
        if name in differentiable and (each.is_floating_point() or each.is_complex())
    ]
    replaced = {tensors[name].dtype for name in wanted if tensors[name].is_floating_point()}
    for name, tensor in tensors.items():
        converted = tensor.to(dtype) if dtype and tensor.dtype in replaced else tensor
        arguments[name] = converted.requires_grad_(name in wanted)
    return arguments


def _gradcheck(call: Call, arguments: dict[str, Any], dtype: torch.dtype) -> bool:
    """Whether it could run: something has a gradient, and the operator takes `dtype`."""
    inputs = {name: each for name, each in arguments.items() if getattr(each, "requires_grad", 0)}

    def function(*tensors: torch.Tensor) -> Any:
        result = call.function(**arguments | dict(zip(inputs, tensors, strict=True)))
        return tuple(result) if isinstance(result, tuple) else result

    if not inputs:
        return False
    try:
        function(*inputs.values())
    except TypeError:
        return False
    large = sum(each.numel() for each in inputs.values()) > _MOST_ELEMENTS_ONE_BY_ONE
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Input #.* is not a double precision")
            settings = _GRADCHECK_SETTINGS[dtype]
            torch.autograd.gradcheck(function, tuple(inputs.values()), fast_mode=large, **settings)
    except GradcheckError as error:
        raise AssertionError(f"{call.name} fails gradcheck in {dtype}: {error}") from error
    return True
