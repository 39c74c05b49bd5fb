"""Every private name of PyTorch's that the adapter uses, but for those of `dynamo.py`.

Where a version lacks one, what needs it raises and says so, and everything else works.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib import import_module
from itertools import islice
from operator import attrgetter
from typing import Any, NoReturn

import torch

OLDEST_VERSION = (2, 9)
COMPILER, COMPILER_SETTINGS = "torch._dynamo", "torch._inductor.config"


def check_version() -> None:
    if tuple(map(int, torch.__version__.split(".")[:2])) < OLDEST_VERSION:
        oldest = ".".join(map(str, OLDEST_VERSION))
        raise ImportError(
            f"gradients, tracing and compiling need PyTorch {oldest} or later, and this is "
            f"{torch.__version__}; calls on plain tensors work as they are"
        )


class _Missing:
    """Stands for a name that PyTorch lacks, and raises when it is used."""

    def __init__(self, name: str, feature: str) -> None:
        self.message = (
            f"{feature} cannot work with PyTorch {torch.__version__}, which has no {name}; "
            "calls on plain tensors work as they are"
        )

    def __bool__(self) -> bool:
        return False

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise RuntimeError(self.message)

    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError(self.message)


def find(module: str, name: str, feature: str) -> Any:
    try:
        return attrgetter(name)(import_module(module))
    except (ImportError, AttributeError):
        return _Missing(f"{module}.{name}", feature)


_OPERATORS, _GRAD, _FUNC = "torch.ops", "gradients", "torch.func"
_FUNCTORCH = "torch._C._functorch"

_Key = find("torch._C", "DispatchKey", _OPERATORS)
_KeySet = find("torch._C", "DispatchKeySet", _OPERATORS)
_ExcludeKeys = find("torch._C", "_ExcludeDispatchKeyGuard", "autocast and vmap")
_after_autograd = find("torch._C", "_after_autograd_keyset", _OPERATORS)
_dump_kernels = find("torch._C", "_dispatch_dump", _OPERATORS)
has_kernel = find("torch._C", "_dispatch_has_kernel_for_dispatch_key", _OPERATORS)
below_autograd = find("torch._C", "_AutoDispatchBelowAutograd", _OPERATORS)
any_requires_grad = find("torch._C", "_any_requires_grad", _OPERATORS)
is_zero_tensor = find("torch", "Tensor._is_zerotensor", _GRAD)
is_in_transform = find("torch._C", "_are_functorch_transforms_active", _OPERATORS)

_will_run = find("torch._C", "_will_engine_execute_node", _GRAD)
_SingleLevel = find("torch.autograd.function", "_SingleLevelFunction", _GRAD)
single_level_allowed = find(
    "torch._functorch.utils", "enable_single_level_autograd_function", _FUNC
)
is_forward_grad_enabled = find("torch._C", "_is_fwd_grad_enabled", _GRAD)
set_forward_grad_enabled = find("torch.autograd.forward_ad", "_set_fwd_grad_enabled", _GRAD)

current_transform = find(
    "torch._functorch.pyfunctorch", "retrieve_current_functorch_interpreter", "vmap"
)
unwrap_batched = find(_FUNCTORCH, "_unwrap_batched", "vmap")
wrap_batched = find(_FUNCTORCH, "_add_batch_dim", "vmap")
_is_wrapped = find(_FUNCTORCH, "is_functorch_wrapped_tensor", "vmap")
_is_batched = find(_FUNCTORCH, "is_batchedtensor", "vmap")
_unwrap = find(_FUNCTORCH, "get_unwrapped", "vmap")
_batch_axis = find(_FUNCTORCH, "maybe_get_bdim", "vmap")

_rules = find("torch._library.simple_registry", "singleton", "tracing")
register_named_tuple = find("torch.utils._pytree", "_register_namedtuple", "torch.export.save")
_Tracing = find("torch._guards", "TracingContext", "torch.compile")
_Compiling = find("torch._guards", "CompileContext", "torch.compile")
FunctionalMode = find("torch._subclasses.functional_tensor", "FunctionalTensorMode", "tracing")
TRACING_TENSORS = (
    find("torch._subclasses.fake_tensor", "FakeTensor", "tracing"),
    find("torch._subclasses.functional_tensor", "FunctionalTensor", "tracing"),
)
HAS_SAME_STORAGE_SIZE = find("torch", "ops.aten._has_same_storage_numel.default", _GRAD)
_wrapper = find("torch", "Tensor._make_wrapper_subclass", _GRAD)
_leaves = find("torch.utils._pytree", "tree_leaves", _GRAD)


def wrapper_like(subclass: type, model: torch.Tensor) -> Any:
    """An instance that has the layout of `model`, and no memory."""
    layout = model.shape, model.stride(), model.storage_offset()
    return _wrapper(subclass, *layout, dtype=model.dtype, device=model.device)


def first_of_type(kind: type, arguments: Any) -> Any:
    return next(each for each in _leaves(arguments) if isinstance(each, kind))


def is_compiling() -> bool:
    """In 2.9 the public function covers only Dynamo's part of the work."""
    return torch.compiler.is_compiling() or bool(_Tracing and _Tracing.try_get())


def is_exporting() -> bool:
    """In 2.9 Dynamo takes the public function to be always true. The flag is gone in 2.16."""
    flag: bool | None = getattr(torch.compiler, "_is_exporting_flag", None)
    return torch.compiler.is_exporting() if flag is None else flag


def is_in_torch_compile() -> bool:
    """Whether the graph that is being traced will run in this process, and never be saved."""
    if is_exporting():
        return False
    return torch.compiler.is_dynamo_compiling() or bool(_Compiling and _Compiling.try_get())


def are_functional(values: Iterable[Any]) -> bool:
    return any(type(each) is TRACING_TENSORS[1] for each in values)


def is_in_forward_mode() -> bool:
    level: int = getattr(torch.autograd.forward_ad, "_current_level", 0)
    return level >= 0


def is_jit_tracing() -> bool:
    return bool(torch.jit.is_tracing())  # type: ignore[attr-defined, no-untyped-call]


def is_tracing() -> bool:
    """Whether calls are being recorded in a graph, by any of PyTorch's tracers."""
    if is_compiling() or is_jit_tracing():
        return True
    tracer = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return tracer is not None and tracer.get_proxy_mode() is not None


def unwrap_all(tensor: torch.Tensor) -> tuple[torch.Tensor, list[Any]]:
    """What lies under every level of torch.func, and the stride of each axis that is mapped."""
    strides = []
    while _is_wrapped(tensor):
        if _is_batched(tensor):
            strides.append(_unwrap(tensor).stride(_batch_axis(tensor)))
        tensor = _unwrap(tensor)
    return tensor, strides


def view_base(tensor: torch.Tensor) -> torch.Tensor | None:
    return getattr(tensor, "_base", None)


def autograd_function(name: str, **methods: Callable[..., Any]) -> Any:
    """The `apply` of a function that works at one level of torch.func, as built-in operators do."""
    if not _SingleLevel:
        return _SingleLevel
    function: Any = type(name, (_SingleLevel,), {k: staticmethod(v) for k, v in methods.items()})
    # The engine calls the node's `apply`, whose only work is to look for `backward`.
    if hasattr(function, "_backward_cls"):
        function._backward_cls.apply = methods["backward"]
    function._compiled_autograd_key = getattr(torch.autograd.Function, "_compiled_autograd_key", 0)
    return function.apply


def is_gradient_taken(ctx: Any, position: int) -> bool:
    """Whether the running backward pass has a use for the gradient of that one of its tensors."""
    try:
        return bool(_will_run(ctx.next_functions[position][0]))
    except (RuntimeError, AttributeError):
        return True  # It raises for a leaf that `autograd.grad` was asked about.


def without_key(key: str) -> AbstractContextManager[None]:
    guard: AbstractContextManager[None] = _ExcludeKeys(_KeySet(getattr(_Key, key)))
    return guard


def keys_below_autograd(keys: Any) -> Any:
    return keys & _after_autograd if _after_autograd else _after_autograd()


@cache
def device_key_next(raw_keys: int) -> Any:
    """That of the CPU or CUDA, or None if something else below autograd wants such a call."""
    key = keys_below_autograd(_KeySet.from_raw_repr(raw_keys)).highestPriorityTypeId()
    return key if key in (_Key.CPU, _Key.CUDA) else None


def kernel_keys(qualified_name: str) -> list[str]:
    """The dispatch key of each kernel that an operator has, even one that another hides."""
    listing = _dump_kernels(qualified_name) if _dump_kernels else ""
    return re.findall(r"^(\w+).*: .* :: .*\[ .*\]$", listing, re.MULTILINE)


def register_in_python(op: Any, key: str, kernel: Callable[..., Any]) -> None:
    """`register_autocast` can replace only a kernel that the Python dispatcher has too."""
    op.py_impl(getattr(_Key, key))(kernel)


def allow_replacing(namespace: str, name: str, key: str) -> None:
    """In 2.9 a second kernel from Python is an error by default."""
    getattr(torch.library, "_impls", set()).discard(f"{namespace}/{name}/{key}")


@contextmanager
def replacing_fakes() -> Iterator[None]:
    """Likewise a second fake kernel, which is what a package's `fakes.py` is for."""
    defaults = torch.library.register_fake.__kwdefaults__ or {}
    before = dict(defaults)
    defaults.update({name: True for name in before if name == "allow_override"})
    try:
        yield
    finally:
        defaults.update(before)


def current_fake(qualified_name: str) -> Callable[..., Any] | None:
    kernel: Callable[..., Any] | None = _rules.find(qualified_name).fake_impl.kernel
    return kernel


def withdraw_fakes(qualified_name: str) -> None:
    """Fake tensors then go to the operator's Meta kernel."""
    _rules.find(qualified_name).fake_impl.kernels.clear()


def register_effect(op: Any) -> None:
    """Have the compiler keep each call of `op`, in order."""
    effects = "torch._higher_order_ops.effects"
    feature = f"compiling {op}"
    find(effects, "_register_effectful_op", feature)(
        op, find(effects, "_EffectType", feature).ORDERED
    )


def untraced() -> AbstractContextManager[None]:
    disable = find("torch.fx.experimental.proxy_tensor", "disable_proxy_modes_tracing", "tracing")
    guard: AbstractContextManager[None] = disable()
    return guard


def _budget_of_region() -> float | None:
    tracing = import_module("torch.fx.traceback")
    key = getattr(tracing, "MEMORY_BUDGET_ANNOTATION_KEY", None)
    budget: float | None = tracing.get_current_meta().get("custom", {}).get(key)
    return budget


def memory_budget() -> float:
    """Below 1, the compiler saves memory by making calls again in the backward pass."""
    if (budget := _budget_of_region()) is not None:
        return budget
    return float(import_module("torch._functorch.config").activation_memory_budget)


def can_save_outputs() -> bool:
    """With a budget of zero for its region, the compiler saves only the graph's inputs."""
    return _budget_of_region() != 0


@contextmanager
def never_recomputed() -> Iterator[None]:
    """What is traced meanwhile is saved, under any activation checkpoint or memory budget."""
    mode = find("torch.fx.experimental.proxy_tensor", "get_proxy_mode", "tracing")()
    nodes = mode.tracer.graph.nodes if mode else ()
    before, budget = len(nodes), memory_budget()
    yield
    for node in islice(reversed(nodes), len(nodes) - before):
        # With a budget of exactly zero, the compiler looks at no node's wishes.
        if budget == 0:
            node.meta["memory_budget"] = sys.float_info.epsilon
        is_at_risk = node.meta.pop("recompute", None) or budget < 1
        if is_at_risk and isinstance(node.meta.get("val"), torch.Tensor):
            policies = import_module("torch.utils.checkpoint").CheckpointPolicy
            node.meta["recompute"] = policies.MUST_SAVE


def assert_dtype(tensor: torch.Tensor) -> None:
    """Have a graph that no guard protects refuse any other dtype here."""
    torch.ops.aten._assert_tensor_metadata.default(tensor, dtype=tensor.dtype)


def add_to_cache_keys(name: str, fingerprint: str) -> None:
    """Inductor's settings are part of the key of each cache, and this one is a free-form dict."""
    settings = "unsafe_marked_cacheable_functions"
    find(COMPILER_SETTINGS, settings, "caching compiled graphs").update({name: fingerprint})
    # In newer versions each thread has settings of its own, which start from the defaults.
    with suppress(AttributeError, KeyError):
        import_module(COMPILER_SETTINGS)._config[settings].default[name] = fingerprint


def arguments_of(op: Any) -> list[Any]:
    arguments: list[Any] = op._schema.arguments
    return arguments
