"""Gathers overloads under their names, and reports what cannot be bound or reached."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from ...schema.model.operator import Operator
from ...schema.model.signature import Kind, base_of, python_name
from ...schema.text.diagnostics import Diagnostics
from ...schema.text.limits import MAX_NAME
from ..derived import out_variants
from .converters import is_readable, is_returnable
from .model import METHOD, PACKAGE, Function, Overload
from .order import order_overloads
from .overloads import lower_overloads, merge_out_twins
from .runtime_names import MODULE_NAMES, TENSOR_NAMES

# A name's places are the bits of one word in the runtime.
_MAX_PLACES = 32


_Placed = tuple[Operator, tuple[str, ...]]


def lower_functions(operators: Sequence[Operator], diagnostics: Diagnostics) -> list[Function]:
    """One function for each name that can be bound, in order of first appearance."""
    return _functions(_placed(operators, diagnostics), diagnostics)


def check_functions(operators: Sequence[Operator], diagnostics: Diagnostics) -> None:
    """Report what `lower_functions` would, in a fraction of its time.

    The narrower of two overloads goes first, so one can be hidden only by an equal, or by being
    deprecated. Names with neither are not ordered.
    """
    placed = list(_placed(operators, diagnostics))
    names = Counter(operator.name for operator, _ in placed)
    outlines = Counter(_outline(operator) for operator, _ in placed if names[operator.name] > 1)
    suspects = {name for (name, _), count in outlines.items() if count > 1}
    suspects |= {each.name for each in operators if each.deprecated_signatures}
    _functions((each for each in placed if each[0].name in suspects), diagnostics)


def _outline(operator: Operator) -> tuple[str, frozenset[tuple[str, Kind]]]:
    """Equal for two overloads that take the same calls. `out=` hides its arguments' own names."""
    return operator.name, frozenset(
        ("out" if each.keyword_only and each.is_mutable else each.name, each.kind)
        for each in operator.signature.arguments
    )


def _placed(operators: Sequence[Operator], diagnostics: Diagnostics) -> Iterator[_Placed]:
    submodules = {each.python_module for each in operators if each.python_module}
    for operator in operators:
        if not _is_bindable(operator, diagnostics):
            continue
        if places := tuple(_places(operator, submodules, diagnostics)):
            yield operator, places


def _functions(placed: Iterable[_Placed], diagnostics: Diagnostics) -> list[Function]:
    by_name: dict[str, list[Overload]] = {}
    for operator, places in placed:
        overloads = by_name.setdefault(operator.name, [])
        overloads += lower_overloads(operator, operator.signature, places)
        functions = tuple(each for each in places if each != METHOD) or places
        for variant in out_variants(operator):
            home = by_name.setdefault(variant.name, [])
            home += lower_overloads(operator, variant, functions)
    return [
        Function(name, _free_name(name, by_name), _ordered(overloads, diagnostics))
        for name, overloads in by_name.items()
    ]


def _free_name(name: str, taken: Collection[str]) -> str:
    """What Python code calls the function: a reserved word gains underscores until it is new."""
    spelling = python_name(name)
    while spelling != name and spelling in taken:
        spelling += "_"
    return spelling


def _is_bindable(operator: Operator, diagnostics: Diagnostics) -> bool:
    forms = {each.argument: each.form for each in operator.accepts}
    signature = operator.signature
    types = [a.type for a in signature.arguments if not is_readable(a.type, forms.get(a.name))]
    types += [each.type for each in signature.returns if not is_returnable(each.type)]
    if types:
        message = f"'{operator.full_name}' is not bound: Python has no {base_of(types[0])} to pass"
        diagnostics.warning(operator.location, message)
    return not types


def _places(
    operator: Operator, submodules: Collection[str], diagnostics: Diagnostics
) -> Iterator[str]:
    name, module = operator.name, operator.python_module
    if module and len(module) > MAX_NAME:
        message = f"its python_module is longer than the limit of {MAX_NAME} characters"
        diagnostics.error(operator.location, message)
    clashes = []
    if "method" in operator.variants:
        if name in TENSOR_NAMES:
            clashes.append(f"as a method: Tensor has its own '{name}', which is kept")
        else:
            yield METHOD
    if "function" in operator.variants:
        if (module or name) in MODULE_NAMES:
            clashes.append(f"as a function: the package has its own '{module or name}'")
        elif not module and name in submodules:
            clashes.append(f"as a function: '{name}' is also a python_module")
        else:
            yield module or PACKAGE
    for clash in clashes:
        diagnostics.warning(operator.location, f"'{operator.full_name}' is left out {clash}")


def _ordered(overloads: list[Overload], diagnostics: Diagnostics) -> tuple[Overload, ...]:
    if len(overloads) == 1:
        return tuple(overloads)
    if len({METHOD, PACKAGE}.union(*(each.places for each in overloads))) > _MAX_PLACES:
        message = f"one name can be in at most {_MAX_PLACES - 2} python_modules"
        diagnostics.error(overloads[0].signature.location, message)
    ordered, hidden = order_overloads(merge_out_twins(overloads))
    for position, taker in hidden.items():
        overload = ordered[position]
        subject = "a deprecated signature of" if overload.deprecation else "overload"
        diagnostics.warning(
            overload.signature.location,
            f"no Python call can reach {subject} '{overload.signature.full_name}'",
            f"'{taker.signature.full_name}' takes every call that it would",
        )
    return tuple(ordered)
