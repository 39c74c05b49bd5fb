"""The immutable model of a schema file: its entries and their keys."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from ..text.source import NOWHERE, Location
from .signature import Kind, Signature
from .tables import KEY_ENUMERATORS

if TYPE_CHECKING:
    from .body import Body
    from .contract import Contract, TensorSpec
    from .expression import Call
    from .formula import Gradient

DISPATCH_KEYS = tuple(KEY_ENUMERATORS)
# In order of precedence, for an entry that has several.
COMPOSITE_KEYS = (
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
    "CompositeImplicitAutograd",
)


@dataclass(frozen=True, slots=True)
class Kernel:
    """One key of `dispatch`. Keys outside DISPATCH_KEYS and COMPOSITE_KEYS have no effect."""

    key: str
    name: str
    location: Location = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class DeprecatedKeyword:
    name: str
    use: str
    since: str | None = None
    remove_in: str | None = None
    location: Location = field(default=NOWHERE, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class DeprecatedSignature:
    """An older argument list. Names and types are the operator's; what it omits has a default."""

    signature: Signature
    since: str | None = None
    remove_in: str | None = None


class AcceptedKind(Enum):
    """The values of `accepts`."""

    COPY = "copy"
    DATA = "data"
    NDARRAY = "ndarray"
    SUBSCRIPT = "subscript"


@dataclass(frozen=True, slots=True)
class Accepts:
    """What Python may pass beyond an argument's type. `data(dtype, self)` fills `dtype_from`."""

    argument: str
    form: AcceptedKind
    dtype_from: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Autocast:
    """`to` is `float32`, `lower` or `promote`. Results go back to the dtype of `result_like`."""

    to: str
    result_like: str = ""


@dataclass(frozen=True, slots=True)
class Operator:
    """One entry. `dispatch` is empty when the key is absent."""

    signature: Signature
    variants: tuple[str, ...] = ("function",)
    dispatch: tuple[Kernel, ...] = ()
    device_check: bool = True
    device_guard: bool = True
    python_module: str | None = None
    manual_cpp_binding: bool = False
    structured: bool = False
    # The full name of a `structured` overload that takes the same inputs.
    structured_delegate: str | None = None
    # The `out` variants asked for: these inputs, then the outputs. In place, `self` is only read.
    autogen: tuple[Signature, ...] = ()
    doc: str = ""
    deprecated_kwargs: tuple[DeprecatedKeyword, ...] = ()
    deprecated_signatures: tuple[DeprecatedSignature, ...] = ()
    accepts: tuple[Accepts, ...] = ()
    release_gil: bool | None = None
    # The `onnx` key is either an operator's name or a call of one.
    onnx: str | None = None
    onnx_call: Call | None = None
    # Its result is its first argument, perhaps with another dtype, device or layout.
    is_cast: bool = False
    torch_fallback: str | None = None
    contract: Contract | None = None
    elementwise: str | None = None
    body: Body | None = None
    backward: tuple[Gradient, ...] = ()
    # These have results and written arguments where `backward` has arguments.
    tangents: tuple[Gradient, ...] = ()
    # What the error for a missing formula says to do, if not to write one.
    formula_advice: str = ""
    batchable: bool = False
    gufunc: bool = False
    autocast: Autocast | None = None
    tags: tuple[str, ...] = ()
    # As written, if `signature` needed another overload name to differ from another namespace's.
    declared_as: Signature | None = None

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def full_name(self) -> str:
        return self.signature.full_name

    @property
    def location(self) -> Location:
        return self.signature.location

    @property
    def copied(self) -> tuple[str, ...]:
        """The arguments that `accepts` lets the entry point copy."""
        return tuple(each.argument for each in self.accepts if each.form is AcceptedKind.COPY)

    @property
    def result_specs(self) -> dict[str, TensorSpec]:
        """The contract's line for each result that has one."""
        return {each.name: each for each in self.contract.results} if self.contract else {}

    @property
    def describes_tensors(self) -> bool:
        """Whether it has a shape function of its own, or lines under `tensors`."""
        return self.structured or bool(self.contract and self.contract.has_tensors)

    @property
    def is_batchable(self) -> bool:
        return self.batchable or bool(self.elementwise)

    @property
    def is_random(self) -> bool:
        draws = any(each.kind is Kind.GENERATOR for each in self.signature.arguments)
        return draws or "nondeterministic_seeded" in self.tags


@dataclass(frozen=True, slots=True)
class Schema:
    """The valid entries of one or more files, in file order."""

    operators: tuple[Operator, ...]
