"""The model of one `func:` string. `str()` of any part gives its canonical spelling."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from keyword import iskeyword
from typing import NamedTuple, TypeAlias

from ..text.source import NOWHERE, Location


class Kind(Enum):
    """What a base type holds. `SymInt` and `DeviceIndex` are INT, `SymBool` is BOOL, and so on."""

    TENSOR = "Tensor"
    INT = "int"
    FLOAT = "float"
    COMPLEX = "complex"
    BOOL = "bool"
    STR = "str"
    SCALAR = "Scalar"
    SCALAR_TYPE = "ScalarType"
    LAYOUT = "Layout"
    MEMORY_FORMAT = "MemoryFormat"
    DEVICE = "Device"
    GENERATOR = "Generator"
    STORAGE = "Storage"
    STREAM = "Stream"
    QSCHEME = "QScheme"
    ANY = "Any"

    # Kinds are looked up for every argument, and Enum's own hash is a Python call.
    __hash__ = object.__hash__


@dataclass(frozen=True, slots=True)
class Alias:
    """`(a|b! -> *)`. A bare `!` has no sets."""

    sets: tuple[str, ...]
    is_write: bool
    sets_after: tuple[str, ...] = ()

    def __str__(self) -> str:
        if not self.sets:
            return "!"
        after = f" -> {'|'.join(self.sets_after)}" if self.sets_after else ""
        return f"({'|'.join(self.sets)}{'!' * self.is_write}{after})"


# Types are few and shared, so each keeps what is asked of it for every argument.
@dataclass(frozen=True)
class BaseType:
    kind: Kind
    name: str
    alias: Alias | None = None

    @cached_property
    def _facts(self) -> _Facts:
        return _Facts(self, self.kind.value, (self.alias,) if self.alias else ())

    def __str__(self) -> str:
        return f"{self.name}{self.alias or ''}"


@dataclass(frozen=True)
class OptionalType:
    element: Type

    @cached_property
    def _facts(self) -> _Facts:
        base, spelling, aliases = self.element._facts
        return _Facts(base, f"{spelling}?", aliases)

    def __str__(self) -> str:
        return f"{self.element}?"


@dataclass(frozen=True)
class ListType:
    element: Type
    size: int | None = None
    alias: Alias | None = None

    @cached_property
    def _facts(self) -> _Facts:
        base, spelling, aliases = self.element._facts
        return _Facts(base, f"{spelling}[]", (self.alias, *aliases) if self.alias else aliases)

    def __str__(self) -> str:
        return f"{self.element}[{'' if self.size is None else self.size}]{self.alias or ''}"


class _Facts(NamedTuple):
    base: BaseType
    spelling: str
    aliases: tuple[Alias, ...]


Type: TypeAlias = BaseType | OptionalType | ListType


def base_of(type_: Type) -> BaseType:
    """The type inside every `?` and `[]`."""
    return type_._facts.base


def without_optional(type_: Type) -> Type:
    while isinstance(type_, OptionalType):
        type_ = type_.element
    return type_


def without_aliases(type_: Type) -> Type:
    if isinstance(type_, OptionalType):
        return OptionalType(without_aliases(type_.element))
    if isinstance(type_, ListType):
        return ListType(without_aliases(type_.element), type_.size)
    return BaseType(type_.kind, type_.name)


def plain_spelling(type_: Type) -> str:
    """A type without what callers cannot see: `SymInt(a)[2]?` is `int[]?`."""
    return type_._facts.spelling


def python_name(name: str) -> str:
    """A name as Python code can write it: `from` is `from_`."""
    return f"{name}_" if iskeyword(name) else name


def aliases_of(type_: Type) -> tuple[Alias, ...]:
    """The annotations at every level of a type, outermost first."""
    return type_._facts.aliases


# A default has its argument's type: `float x=1` is 1.0, `Mean` is 1, `int[2] x=1` is (1, 1).
# A ScalarType, Layout, MemoryFormat, QScheme or Device is its usual name: `long` is "int64".
Value: TypeAlias = "bool | int | float | complex | str | tuple[Value, ...] | None"


@dataclass(frozen=True, slots=True)
class Default:
    value: Value
    text: str


class _Typed:
    """What arguments and returns have in common."""

    __slots__ = ()
    type: Type

    @property
    def kind(self) -> Kind:
        return self.type._facts.base.kind

    @property
    def is_optional(self) -> bool:
        return isinstance(self.type, OptionalType)

    @property
    def is_tensor(self) -> bool:
        """Whether this is `Tensor` or `Tensor?`, as opposed to a list of them."""
        return self.type._facts.spelling in ("Tensor", "Tensor?")

    @property
    def is_mutable(self) -> bool:
        """Whether this holds tensors that the operator writes to."""
        base, _, aliases = self.type._facts
        return bool(aliases) and base.kind is Kind.TENSOR and any(a.is_write for a in aliases)

    @property
    def alias_sets(self) -> frozenset[str]:
        return frozenset(name for alias in aliases_of(self.type) for name in alias.sets)


@dataclass(frozen=True, slots=True)
class Argument(_Typed):
    name: str
    type: Type
    default: Default | None = None
    keyword_only: bool = False
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.type} {self.name}" + (f"={self.default.text}" if self.default else "")


@dataclass(frozen=True, slots=True)
class Return(_Typed):
    name: str | None
    type: Type
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    def __str__(self) -> str:
        return f"{self.type} {self.name}" if self.name else str(self.type)


@dataclass(frozen=True, slots=True)
class Signature:
    """`namespace::name.overload(arguments) -> returns`. Absent names are ""."""

    namespace: str
    name: str
    overload: str
    arguments: tuple[Argument, ...]
    returns: tuple[Return, ...]
    # `-> None` means the same as `-> ()`, but PyTorch tells them apart.
    returns_none: bool = False
    location: Location = field(default=NOWHERE, compare=False, repr=False)

    @property
    def full_name(self) -> str:
        """`name.overload`, which is unique in a schema."""
        return f"{self.name}.{self.overload}" if self.overload else self.name

    @property
    def out_arguments(self) -> tuple[Argument, ...]:
        """The keyword-only tensors that are written to; these make an `out` overload."""
        return tuple(each for each in self.arguments if each.keyword_only and each.is_mutable)

    @property
    def result_names(self) -> tuple[str, ...]:
        """What a contract calls each return: its name, else `result` or `result0`, `result1`..."""
        several = len(self.returns) > 1
        return tuple(
            each.name or (f"result{index}" if several else "result")
            for index, each in enumerate(self.returns)
        )

    @property
    def return_types(self) -> list[str]:
        """The `plain_spelling` of each return."""
        return [plain_spelling(each.type) for each in self.returns]

    def argument(self, name: str) -> Argument | None:
        return next((each for each in self.arguments if each.name == name), None)

    def __str__(self) -> str:
        parts = [str(each) for each in self.arguments]
        positional = sum(not each.keyword_only for each in self.arguments)
        if positional < len(parts):
            parts.insert(positional, "*")
        returns = ", ".join(map(str, self.returns))
        if self.returns_none:
            returns = "None"
        elif len(self.returns) != 1:
            returns = f"({returns})"
        prefix = f"{self.namespace}::" if self.namespace else ""
        return f"{prefix}{self.full_name}({', '.join(parts)}) -> {returns}"
