"""A dispatch table as C++ sees it: its kernels, and what is generated to reach them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from ...cxx.homes import Home, ScalarFunction
from ...schema.model.signature import Argument, Kind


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
class Kernel:
    """A function that the author defines, in `kernels` or a namespace inside that.

    Each of its `template_parameters` has one of `template_kinds`: `class`, or a value's type.
    """

    qualified_namespace: str
    name: str
    parameters: tuple[Parameter, ...]
    return_type: str
    template_parameters: tuple[str, ...] = ()
    template_kinds: tuple[str, ...] = ()
    stream: str | None = None
    stream_type: str = "cudaStream_t"

    @property
    def qualified_name(self) -> str:
        return f"{self.qualified_namespace}::{self.name}"

    @property
    def parameter_types(self) -> tuple[str, ...]:
        stream = (self.stream_type,) if self.stream else ()
        return stream + tuple(each.type for each in self.parameters)

    @property
    def identity(self) -> tuple[str, tuple[str, ...], tuple[str, ...]]:
        """Equal for the declarations of one kernel that several entries share."""
        return (self.qualified_name, self.template_kinds, self.parameter_types)


class Action(Enum):
    """What serves a dispatch key."""

    KERNEL = "kernel"  # the author's kernel, as it stands
    TEMPLATE = "template"  # the instance of the author's kernel that suits the dtypes
    CUDA = "cuda"  # either of those, on the caller's stream
    HIP = "hip"  # the same, for a backend that the project brings
    NOTHING = "nothing"  # Meta: allocating the results was all the work
    ELEMENTWISE_CPU = "elementwise_cpu"
    ELEMENTWISE_CUDA = "elementwise_cuda"
    DELEGATE = "delegate"  # a structured `out` overload, given new results or `self`
    COPY_OUT = "copy_out"  # the overload that an `autogen` variant was made from


@dataclass(frozen=True, slots=True)
class Route:
    """`key` is an enumerator of DispatchKey, or FALLBACK.

    `instances` has the template arguments of each instance, or None where this key lacks it. With
    a `home`, the function that the table holds is defined beside the author's code there.
    """

    key: str
    action: Action
    kernel: Kernel | None = None
    instances: tuple[tuple[str, ...] | None, ...] = ()
    home: Home | None = None

    @property
    def needs_cuda(self) -> bool:
        return self.action in (Action.CUDA, Action.ELEMENTWISE_CUDA)

    @property
    def launcher(self) -> str | None:
        """The kind of function that is generated for this route, if it needs one."""
        if self.needs_cuda:
            return Action.CUDA.value
        if self.home:
            return "at_home"
        return None if self.action in (Action.KERNEL, Action.NOTHING) else self.action.value

    def target(self, table: Table) -> str:
        """The function that the table holds."""
        if self.launcher:
            return f"launch::{self.key}::{table.name}"
        return self.kernel.qualified_name if self.kernel else "opwright::detail::do_nothing"


FALLBACK = "Composite"


@dataclass(frozen=True, slots=True)
class Elementwise:
    """A scalar function, and the C++ element type of each tensor that it reads or writes.

    `source` is None if no file defines it.
    """

    qualified_namespace: str
    name: str
    source: ScalarFunction | None
    template_parameters: tuple[str, ...]
    arguments: tuple[tuple[Parameter, str | None], ...]
    output: Parameter
    output_type: str

    @property
    def template_arguments(self) -> tuple[str, ...]:
        """As many of the dtype variables as the author's function has template parameters for."""
        return self.template_parameters[: self.source.template_size if self.source else 0]

    @property
    def is_deduced(self) -> bool:
        """Whether the arguments say all that the dtype variables could, and in the right order."""
        if not self.source:
            return False
        has_choice = max(self.source.template_size, len(self.template_parameters)) > 1
        return has_choice and {*self.template_parameters} <= {*self.input_types}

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

    If the kernels are templates, the table's functions first take the position of the instance to
    run.
    """

    name: str
    parameters: tuple[Parameter, ...]
    return_type: str
    routes: tuple[Route, ...]
    has_instances: bool = False
    elementwise: Elementwise | None = None
    forward: Forward | None = None

    @property
    def parameter_types(self) -> tuple[str, ...]:
        return ("size_t",) * self.has_instances + tuple(each.type for each in self.parameters)

    @property
    def fallback(self) -> Route | None:
        return self.route(FALLBACK)

    def route(self, key: str) -> Route | None:
        return next((route for route in self.routes if route.key == key), None)
