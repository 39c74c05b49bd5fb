"""Operators as C++ sees them. Every name here is a legal identifier and every type is spelt out."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum

from ..schema.model import Operator
from ..schema.signature import Argument, Kind, Signature
from .contract_model import Checks
from .types import combined_type


@dataclass(frozen=True, slots=True)
class Parameter:
    """`default` is an expression whose temporaries last to the end of the full expression."""

    argument: Argument
    name: str
    type: str
    default: str | None = None

    @property
    def is_scalar(self) -> bool:
        return self.argument.kind is Kind.SCALAR


@dataclass(frozen=True, slots=True)
class Declaration:
    """A public function or method. Only its trailing parameters have defaults."""

    name: str
    parameters: tuple[Parameter, ...]


@dataclass(frozen=True, slots=True)
class Kernel:
    """A function that the author defines, in `kernels` or a namespace inside that."""

    qualified_namespace: str
    name: str
    parameters: tuple[Parameter, ...]
    return_type: str
    template_parameters: tuple[str, ...] = ()
    stream: str | None = None

    @property
    def qualified_name(self) -> str:
        return f"{self.qualified_namespace}::{self.name}"

    @property
    def parameter_types(self) -> tuple[str, ...]:
        stream = ("cudaStream_t",) if self.stream else ()
        return stream + tuple(each.type for each in self.parameters)

    @property
    def identity(self) -> tuple[str, int, tuple[str, ...]]:
        """Equal for the declarations of one kernel that several entries share."""
        return (self.qualified_name, len(self.template_parameters), self.parameter_types)


class Action(Enum):
    """What serves a dispatch key."""

    KERNEL = "kernel"  # the author's kernel, as it stands
    TEMPLATE = "template"  # the instance of the author's kernel that suits the dtypes
    CUDA = "cuda"  # either of those, on the caller's stream
    NOTHING = "nothing"  # Meta: allocating the results was all the work
    ELEMENTWISE_CPU = "elementwise_cpu"
    ELEMENTWISE_CUDA = "elementwise_cuda"
    DELEGATE = "delegate"  # a structured `out` overload, given new results or `self`
    COPY_OUT = "copy_out"  # the overload that an `autogen` variant was made from


@dataclass(frozen=True, slots=True)
class Route:
    """`key` is an enumerator of DispatchKey, or FALLBACK."""

    key: str
    action: Action
    kernel: Kernel | None = None

    @property
    def needs_cuda(self) -> bool:
        return self.action in (Action.CUDA, Action.ELEMENTWISE_CUDA)

    @property
    def launcher(self) -> str | None:
        """The kind of function that is generated for this route, if it needs one."""
        if self.action in (Action.KERNEL, Action.NOTHING):
            return None
        return Action.CUDA.value if self.needs_cuda else self.action.value

    def target(self, table: Table) -> str:
        """The function that the table holds."""
        if self.launcher:
            return f"launch::{self.key}::{table.name}"
        return self.kernel.qualified_name if self.kernel else "opwright::detail::do_nothing"


FALLBACK = "Composite"


@dataclass(frozen=True, slots=True)
class Elementwise:
    """A scalar function, and the C++ element type of each tensor that it reads or writes.

    `header` is the author's file that defines it, or None if there is no such file.
    """

    qualified_namespace: str
    name: str
    header: str | None
    template_parameters: tuple[str, ...]
    arguments: tuple[tuple[Parameter, str | None], ...]
    output: Parameter
    output_type: str

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter, element in self.arguments if element)

    @property
    def input_types(self) -> tuple[str, ...]:
        return tuple(element for _, element in self.arguments if element)

    @property
    def number_type(self) -> str:
        """The element type that a `Scalar` argument is converted to."""
        return (*self.input_types, self.output_type)[0]

    @property
    def scalars(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter, element in self.arguments if not element)


@dataclass(frozen=True, slots=True)
class Forward:
    """A call of another overload's entry point, by a delegate or an `autogen` variant.

    `outputs` are the parameters that are written to, with None for a result to allocate.
    `copies_self` is set when the callee works in place, and so must be given a copy.
    """

    entry: str
    header: str
    arguments: tuple[str, ...]
    outputs: tuple[Parameter | None, ...]
    shape_function: Kernel | None = None
    copies_self: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    """The kernels of one overload, which its contract's `out=` form shares.

    Each of `instances` gives a C++ type for every dtype variable. When there are any, the table's
    functions first take the position of the one to run.
    """

    name: str
    parameters: tuple[Parameter, ...]
    return_type: str
    routes: tuple[Route, ...]
    instances: tuple[tuple[str, ...], ...] = ()
    elementwise: Elementwise | None = None
    forward: Forward | None = None

    @property
    def parameter_types(self) -> tuple[str, ...]:
        return ("size_t",) * bool(self.instances) + tuple(each.type for each in self.parameters)

    @property
    def fallback(self) -> Route | None:
        return next((route for route in self.routes if route.key == FALLBACK), None)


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

    It is called as `<namespace>::entry::<entry>`, with every argument in schema order.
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
    checks: Checks | None = None
    shape_function: Kernel | None = None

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
    def separations(self) -> tuple[tuple[Parameter, tuple[Parameter, ...]], ...]:
        """Each output that the kernel takes for its own, and the tensors it must not overlap."""
        outputs = () if self.owns_table else self.parameters[-len(self.results) :]
        tensors = [each for each in self.parameters if each.argument.kind is Kind.TENSOR]
        return tuple(
            (output, tuple(each for each in tensors if each is not output))
            for output in (self.written if self.table.elementwise else outputs)
        )

    @property
    def kernel_arguments(self) -> tuple[str, ...]:
        instance = (self.checks.instance,) if self.checks and self.checks.instance else ()
        allocated = (each.name for each in self.results if each.origin is Origin.ALLOCATED)
        return (*instance, *(each.name for each in self.parameters), *allocated)

    @property
    def returns_directly(self) -> bool:
        """Whether the kernel's result is the entry point's, with nothing left to check."""
        is_checked = self.checks and self.checks.returned
        return not is_checked and all(each.origin is Origin.KERNEL for each in self.results)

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
    offers_scratch: bool
