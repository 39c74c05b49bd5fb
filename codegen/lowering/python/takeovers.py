"""Finds calls that still work under a new schema, but reach another overload than they did."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...schema.diff.changes import Difference
from ...schema.model.operator import Schema
from ...schema.text.diagnostics import Diagnostics
from .functions import lower_functions
from .model import Overload
from .order import contested


def takeovers(old: Schema, new: Schema) -> Iterator[Difference]:
    """An overload takes calls over by being added, widened or moved ahead of another."""
    before, after = (lower_functions(each.operators, Diagnostics()) for each in (old, new))
    orders = {function.name: function.overloads for function in after}
    for function in before:
        for position, overload in enumerate(function.overloads):
            earlier = function.overloads[:position]
            for taker in _ahead_of(overload, orders.get(function.name, ())):
                taken = contested(taker, overload).difference(
                    *(contested(each, overload) for each in earlier)
                )
                if taken:
                    description = f"'{taker.signature.full_name}' now takes some of its calls"
                    yield Difference(overload.signature.full_name, True, description)


def _ahead_of(old: Overload, order: Sequence[Overload]) -> Sequence[Overload]:
    """The other operators' overloads that are tried before what `old` has become."""
    name = old.signature.full_name
    heirs = (each for each in order if each.signature.full_name == name)
    heir = next((each for each in heirs if contested(each, old)), None)
    ahead = order[: order.index(heir)] if heir else ()
    return [each for each in ahead if each.signature.full_name != name]
