"""A body is compiled for each choice of dtypes, constants and optional arguments."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

from ..schema.model.contract import TensorSpec
from ..schema.model.operator import Operator


@dataclass(frozen=True)
class Instance:
    """The dtype of each variable, each specialised value, and the optional arguments left out."""

    dtypes: tuple[tuple[str, str], ...] = ()
    constants: tuple[tuple[str, int], ...] = ()
    absent: tuple[str, ...] = ()

    def dtype_of(self, spec: TensorSpec) -> str:
        name = spec.shapes[0].dtype.name
        return dict(self.dtypes).get(name, name)

    def __str__(self) -> str:
        values = [f"{name} = {value}" for name, value in (*self.dtypes, *self.constants)]
        return ", ".join([*values, *(f"{name} = None" for name in self.absent)])


def optional_arguments(operator: Operator) -> list[str]:
    """Those of the original entry. A derivative's others come and go with them."""
    assert operator.body
    return [each.name for each in operator.body.original.signature.arguments if each.is_optional]


def instances_of(operator: Operator) -> list[Instance]:
    """In the order of the kernel's template instances. Optional arguments vary fastest."""
    assert operator.contract
    groups, fixed = operator.contract.dtypes, operator.contract.specializations
    dtypes = [[tuple(zip(e.variables, row, strict=True)) for row in e.combinations] for e in groups]
    constants = [[(each.name, value) for value in each.values] for each in fixed]
    presences = [((), (name,)) for name in optional_arguments(operator)]
    return [
        Instance(sum(rows, ()), values, sum(absent, ()))
        for rows, values, absent in product(
            product(*dtypes), product(*constants), product(*presences)
        )
    ]
