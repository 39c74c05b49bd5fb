"""Operators as C++ sees them. Every name here is a legal identifier and every type is spelt out."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum

from ...schema.model.operator import Operator
from ...schema.model.signature import Kind, Signature, aliases_of
from .contracts import Locals
from .table_model import Action, Kernel, Parameter, Table
from .types import combined_type


@dataclass(frozen=True, slots=True)
class Declaration:
    """A public function or method. Only its trailing parameters have defaults."""

    name: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True, slots=True)
class Placement:
    """The parameters that decide where a call runs.

    `options` are a factory's dtype, layout and device, each None if it has no such parameter.
    """

    tensors: tuple[Parameter, ...]
    options: tuple[Parameter | None, ...] = ()

    @property
    def sources(self) -> tuple[Parameter, ...]:
        device = self.options[-1] if self.options else None
        return (*self.tensors, device) if device else self.tensors


class Origin(Enum):
    KERNEL = "kernel"
    ARGUMENT = "argument"
    ALLOCATED = "allocated"


@dataclass(frozen=True, slots=True)
class Result:
    """One return. `name` is its parameter or local variable, or an expression for its part of what
    the kernel returns.
    """

    type: str
    origin: Origin = Origin.KERNEL
    name: str = ""


@dataclass(frozen=True, slots=True)
class Overload:
    """One signature: an entry's own, or an `out` variant that is generated for it.

    It is called as `<namespace>::entry::<entry>`, with every argument in schema order. `locals`
    has its plan, and `received` an expression for each listed result that the kernel makes.
    `forwarded_parameters` are those of the overload that a delegate or an `autogen` variant calls.
    """

    operator: Operator
    signature: Signature
    entry: str
    parameters: tuple[Parameter, ...]
    results: tuple[Result, ...]
    function: Declaration | None
    method: Declaration | None
    table: Table
    placement: Placement
    locals: Locals | None = None
    received: Mapping[str, str] = field(default_factory=dict)
    shape_function: Kernel | None = None
    forwarded_parameters: tuple[Parameter, ...] = ()

    @property
    def header(self) -> str:
        return header_of(self.signature)

    @property
    def return_types(self) -> tuple[str, ...]:
        return tuple(each.type for each in self.results)

    @property
    def return_type(self) -> str:
        return combined_type(self.return_types)

    @property
    def owns_table(self) -> bool:
        return self.table.name == self.entry

    @property
    def checks_devices(self) -> bool:
        tensors = self.placement.tensors
        several = len(tensors) > 1 or any(not each.argument.is_tensor for each in tensors)
        return self.operator.device_check and several

    @property
    def written(self) -> tuple[Parameter, ...]:
        return tuple(each for each in self.parameters if each.argument.is_mutable)

    @property
    def outputs(self) -> tuple[Parameter, ...]:
        """The parameters that make this an `out` overload."""
        return tuple(each for each in self.written if each.argument.keyword_only)

    @property
    def kernel_arguments(self) -> tuple[str, ...]:
        if self.locals:
            return tuple(self.locals.kernel_arguments())
        return tuple(each.name for each in self.parameters)

    @property
    def stream_sources(self) -> tuple[Parameter, ...]:
        """What gives a CUDA wrapper its device. For a factory, `out=` may be all that does."""
        added = (each for each in self.table.parameters if each not in self.parameters)
        return (*(each for each in added if each.argument.is_tensor), *self.placement.sources)

    @property
    def unaliased(self) -> list[tuple[str, list[str]]]:
        """Each new result that a kernel returns, and the tensors whose memory it must not have."""
        if not any(route.kernel for route in self.table.routes):
            return []
        others = [each.name for each in self.parameters if each.argument.kind is Kind.TENSOR]
        others += [each.name for each in self.results if each.origin is Origin.ALLOCATED]
        pairs = []
        for result, declared in zip(self.results, self.signature.returns, strict=True):
            is_new = declared.kind is Kind.TENSOR and not aliases_of(declared.type)
            if is_new and result.origin is Origin.KERNEL:
                pairs += [(result.name, [*others])] if others else []
                others.append(result.name)
        return pairs

    @property
    def returns_directly(self) -> bool:
        """Whether the kernel's result is the entry point's, with nothing left to check."""
        is_all_returned = all(each.origin is Origin.KERNEL for each in self.results)
        return is_all_returned and not (self.received or self.unaliased)

    @property
    def has_delegate(self) -> bool:
        """Whether a structured `out` overload describes the results, whichever kernel runs."""
        return bool(self.table.forward and self.table.forward.shape_function)

    @property
    def delegates(self) -> bool:
        """Whether a structured `out` overload serves the keys that have no kernel."""
        return bool(self.table.fallback and self.table.fallback.action is Action.DELEGATE)

    @property
    def only_delegates(self) -> bool:
        return self.delegates and len(self.table.routes) == 1

    @property
    def can_infer(self) -> bool:
        """Whether a call can be checked without running a kernel."""
        return self.locals is not None or self.has_delegate

    @property
    def kernels(self) -> tuple[Kernel, ...]:
        """What the author must define for this overload, apart from a scalar function."""
        if not self.owns_table:
            return ()
        kernels = (self.shape_function, *(route.kernel for route in self.table.routes))
        return tuple({each.identity: each for each in kernels if each}.values())


def header_of(signature: Signature) -> str:
    return f"ops/{signature.name}.h"


@dataclass(frozen=True, slots=True)
class Package:
    """`overloads` is keyed by full name, and lacks those with a type that C++ has no form of.

    `instances` gives, for the identity of each template kernel, what all its entries need of it.
    """

    name: str
    namespace: str
    operators: tuple[Operator, ...]
    overloads: dict[str, Overload]
    instances: dict[Hashable, tuple[tuple[str, ...], ...]]
    allows_missing_kernels: bool
    toolkit_names: tuple[str, ...]
