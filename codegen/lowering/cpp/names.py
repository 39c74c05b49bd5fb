"""Turns the schema's names into C++ identifiers that are legal and distinct."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import count

from ...schema.model.contract import DtypeGroup
from ...schema.model.operator import Operator
from .reserved import PACKAGE_NAMESPACES, RUNTIME_NAMESPACES, is_global, is_reserved


@cache
def cpp_name(name: str) -> str:
    """The name itself, with a trailing underscore if C++ reserves it."""
    return f"{name}_" if is_reserved(name) else name


def namespace_name(name: str) -> str:
    """As `cpp_name`, for a namespace, which cannot share its name with anything in sight."""
    if "." in name:
        return "::".join(map(namespace_name, name.split(".")))
    hides = name in PACKAGE_NAMESPACES | RUNTIME_NAMESPACES or is_global(name)
    return f"{name}_" if hides else cpp_name(name)


class Scope:
    """Hands out identifiers that differ from one another."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = set(taken)

    def fresh(self, name: str) -> str:
        name = cpp_name(name)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def template_parameters(
    groups: Iterable[DtypeGroup], operator: Operator, entry: str, scope: Scope
) -> dict[str, str]:
    """A name for each dtype variable that hides no namespace, nor the template that it is of."""
    function = cpp_name((operator.elementwise or "").rpartition("::")[2])
    hidden = {entry, function, "opwright", "std", *PACKAGE_NAMESPACES, *RUNTIME_NAMESPACES}
    parameters = {}
    for variable in (name for group in groups for name in group.variables):
        while (name := scope.fresh(variable)) in hidden:
            pass
        parameters[variable] = name
    return parameters


class OverloadSet:
    """Names functions in one C++ scope, where only their parameter types tell overloads apart."""

    def __init__(self, unavailable: Iterable[str] = ()) -> None:
        self._unavailable = frozenset(unavailable)
        self._meanings: dict[tuple[str, Hashable], Hashable] = {}

    def declare(self, name: str, parameters: Hashable, meaning: Hashable, suffix: str) -> str:
        """`name`, unless another function has it with these parameters: then `name_suffix`.

        Declarations with an equal `meaning` are the same function, and get the same name.
        """
        if name in self._unavailable:
            name += "_"
        return next(
            candidate
            for candidate in _candidates(name, suffix)
            if self._meanings.setdefault((candidate, parameters), meaning) == meaning
        )


def _candidates(name: str, suffix: str) -> Iterator[str]:
    yield name
    if suffix:
        yield cpp_name(f"{name}_{suffix}")
    for number in count(2):
        yield cpp_name(f"{name}_{number}")
