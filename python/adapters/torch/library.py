"""Registers a package's operators with PyTorch, each part when the program can first need it."""

import importlib
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from threading import RLock
from typing import Any

import torch

from .. import after_import
from ..common import description
from ..common.calls import packed
from ..common.description import Target
from ..operators import FUNCTIONS, OPERATORS
from . import lazy, private
from .autocast import KEYS, run_autocast
from .autograd import AutogradKernel
from .caches import Fingerprint
from .callees import Callees
from .effects import register_effect
from .fake import fake_results
from .layouts import define_kept_copy
from .operator import Operator
from .out import define_out_check
from .overrides import Overrides
from .routes import copies_out, set_routes
from .schemas import NAMESPACE, SCHEMAS
from .values import PACKAGE, extension
from .vmap import run_batched, run_random

_lock = RLock()


def library() -> "Library":
    """The one that serves the loaded extension, however often these modules are imported."""
    with _lock:
        if "torch" not in extension._kept:
            private.check_version()
            extension._kept["torch"] = Library()
            extension._kept["torch"].register()
    found: Library = extension._kept["torch"]
    return found


class Library:
    """`failures` has the reason for each overload that this version of PyTorch would not take.

    `replacements` stand in for a `torch_fallback`, and come from the package's `fakes.py`.
    `sharding` is that module, once the program has imported DTensor.
    """

    def __init__(self) -> None:
        self.namespace, self.extension = NAMESPACE, extension
        self.handle = torch.library.Library(NAMESPACE, "FRAGMENT")
        self.operators: dict[str, Operator] = {}
        self.failures: dict[str, str] = {}
        self.replacements: dict[str, Target] = {}
        self.callees = Callees(self.operators)
        self._fingerprint = Fingerprint()
        self._overrides = Overrides(self.handle, self._fingerprint)
        self.sharding: Any = None
        self._is_finished = False

    def register(self) -> None:
        """All that needs nothing of the package itself, which may still be being imported."""
        for full_name, schema in SCHEMAS.items():
            described = OPERATORS[full_name]
            try:
                self.define(
                    described, schema, extension._find_overload(described.entry or full_name, True)
                )
            except Exception as error:  # noqa: BLE001
                self.failures[full_name] = f"PyTorch refused it ({str(error).strip()})"
        tensors = (tensor for each in self.operators.values() for tensor in each.tensors)
        if any(each.layout and each.layout.alignment > 1 for each in tensors):
            define_kept_copy(self.handle)
        if SCHEMAS:
            self._overrides.watch()
        forms = [form for each in FUNCTIONS for form in each.forms]
        for name, parts in {f.overload: f.out for f in forms if copies_out(self, f)}.items():
            define_out_check(self.operators[name], len(parts))
        for name in {form.result_type for form in forms} - {""}:
            if private.register_named_tuple:
                kind = getattr(extension, name)
                private.register_named_tuple(kind, serialized_type_name=f"{PACKAGE}.{name}")
        for module, step, feature in (
            (private.COMPILER, self._meet_compiler, "torch.compile"),
            (private.COMPILER_SETTINGS, self._fingerprint.publish, "the compiler's caches"),
            ("torch.distributed.tensor", self._meet_dtensor, "DTensor"),
        ):
            after_import(module, partial(self._attempt, step, feature))

    def finish(self) -> None:
        """Import the author's `fakes.py`, and then let the extension send calls here."""
        if self._is_finished:
            return
        if find_spec(f"{PACKAGE}.fakes"):
            with private.replacing_fakes():
                importlib.import_module(f"{PACKAGE}.fakes")
        for function in FUNCTIONS:
            set_routes(self, function)
        self._is_finished = True

    def define(
        self,
        described: description.Operator,
        schema: str,
        direct: Callable[..., Any],
        fake: Callable[..., Any] | None = None,
    ) -> Operator:
        operator = Operator(self, described, schema, direct)
        kernels: dict[str, Callable[..., Any]] = {
            "CompositeExplicitAutograd": operator.kernel,
            "Autograd": AutogradKernel(operator),
        }
        offers = {}
        if operator.tensors:
            kernels |= {key: partial(kernel, operator) for key, kernel in lazy.KERNELS.items()}
            offers["FuncTorchBatched"] = partial(run_batched, operator)
        if described.is_random:
            kernels["FuncTorchVmapMode"] = partial(run_random, operator)
        for device, key in KEYS.items() if described.autocast else ():
            offers[key] = partial(run_autocast, operator, device)
            private.register_in_python(operator.op, key, offers[key])
        self._overrides.register(operator, kernels, offers)
        if described.has_effect:
            register_effect(operator)
        torch.library.register_fake(operator.op, fake or self._fake(operator), lib=self.handle)
        self.operators[described.full_name] = operator
        if self.sharding:
            self.sharding.register_rule(operator)
        return operator

    def _fake(self, operator: Operator) -> Callable[..., Any]:
        def fake(*args: Any, **kwargs: Any) -> Any:
            if not self._is_finished:
                self.finish()
                return private.current_fake(operator.qualified_name)(*args, **kwargs)
            values = operator.by_name(args, kwargs)
            return packed(fake_results(operator.described.full_name, operator.run_directly, values))

        return fake

    def _meet_compiler(self) -> None:
        from .tracing import substitute

        for function in FUNCTIONS:
            substitute(self, function)

    def _meet_dtensor(self) -> None:
        self.sharding = importlib.import_module(".sharding", __package__)
        for operator in self.operators.values():
            self.sharding.register_rule(operator)

    def _attempt(self, step: Callable[[], None], feature: str) -> None:
        """These run inside someone's import of PyTorch, which our failure must not break."""
        try:
            step()
        except Exception as error:  # noqa: BLE001
            message = f"{PACKAGE} cannot be used with {feature}: {error}"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
