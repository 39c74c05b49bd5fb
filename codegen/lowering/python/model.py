"""Operators as Python's callers see them: functions, their overloads and their parameters."""

from __future__ import annotations

from dataclasses import dataclass

from ...schema.model.operator import AcceptedKind, Accepts, Operator
from ...schema.model.signature import (
    Argument,
    BaseType,
    Kind,
    ListType,
    Signature,
    without_optional,
)

# A place is where a name is bound: on Tensor, in the package, or else in the submodule so named.
METHOD = "<Tensor>"
PACKAGE = "<package>"


@dataclass(frozen=True, slots=True)
class Parameter:
    """What the caller passes as one value. It has several arguments only for `out=(a, b)`."""

    name: str
    arguments: tuple[Argument, ...]
    required: bool
    accepts: Accepts | None = None

    @property
    def argument(self) -> Argument:
        return self.arguments[0]

    @property
    def form(self) -> AcceptedKind | None:
        return self.accepts.form if self.accepts else None


@dataclass(frozen=True, slots=True)
class KeywordAlias:
    """Another spelling of the parameter at `index`. `deprecation` is its warning, if it has one."""

    name: str
    index: int
    deprecation: str = ""


@dataclass(frozen=True, slots=True)
class Overload:
    """One argument list, and the signature that it calls.

    With an `out` twin, the last parameter is an optional `out`, and giving it calls the twin.
    """

    operator: Operator
    signature: Signature
    parameters: tuple[Parameter, ...]
    positional: int
    aliases: tuple[KeywordAlias, ...]
    places: tuple[str, ...]
    is_out: bool = False
    out_twin: Signature | None = None
    deprecation: str = ""

    @property
    def required(self) -> int:
        """How many parameters there are, up to the last that has no default."""
        return max((n for n, each in enumerate(self.parameters, 1) if each.required), default=0)

    @property
    def result_model(self) -> Parameter | None:
        """The parameter whose kind of array the results have, unless it is called as a method."""
        arrays = (each for each in self.parameters if each.argument.kind is Kind.TENSOR)
        return next((each for each in arrays if each.form in (None, AcceptedKind.COPY)), None)

    def parameters_at(self, place: str) -> tuple[Parameter, ...]:
        """What stands between the parentheses: everything but a method's `self`."""
        if place != METHOD:
            return self.parameters
        return tuple(each for each in self.parameters if each.argument.name != "self")

    @property
    def varargs(self) -> Parameter | None:
        """The `int[]` that may be spelt as separate arguments: the only one after `self`."""
        positional = self.parameters[: self.positional]
        if [each.argument.name == "self" for each in positional] not in ([False], [True, False]):
            return None
        last = positional[-1].argument
        inner = without_optional(last.type)
        is_flat = isinstance(inner, ListType) and isinstance(inner.element, BaseType)
        return positional[-1] if is_flat and last.kind is Kind.INT else None


@dataclass(frozen=True, slots=True)
class Function:
    """Everything bound under one name, with its overloads in the order that they are tried."""

    name: str
    python_name: str
    overloads: tuple[Overload, ...]

    @property
    def places(self) -> tuple[str, ...]:
        return tuple(sorted({place for each in self.overloads for place in each.places}))

    @property
    def is_gufunc(self) -> bool:
        return any(each.operator.gufunc for each in self.overloads)

    def overloads_at(self, place: str) -> tuple[Overload, ...]:
        """Those that are not deprecated."""
        current = (each for each in self.overloads if not each.deprecation)
        return tuple(each for each in current if place in each.places)
