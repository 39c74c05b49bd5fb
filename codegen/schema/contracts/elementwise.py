"""What `elementwise` asks of an entry, so that loops can be generated from one scalar function."""

from __future__ import annotations

from collections.abc import Iterator

from ..model.constants import OPAQUE_DTYPES, QUANTIZED_DTYPES
from ..model.contract import Contract
from ..model.operator import Operator
from ..model.shape import Wildcard
from ..model.signature import plain_spelling
from ..text.source import Location

_ARGUMENT_TYPES = ("Tensor", "int", "float", "bool", "Scalar")


def elementwise_faults(operator: Operator) -> Iterator[tuple[Location, str]]:
    signature, contract = operator.signature, operator.contract
    for kernel in operator.dispatch:
        if kernel.key in ("CPU", "CUDA"):
            yield kernel.location, f"'elementwise' generates the {kernel.key} kernel itself"
    for argument in signature.arguments:
        if plain_spelling(argument.type) not in _ARGUMENT_TYPES:
            yield argument.location, f"an elementwise operator cannot take '{argument.type}'"
    if not any(argument.is_tensor for argument in signature.arguments):
        yield signature.location, "an elementwise operator needs a tensor argument"
    elif not _has_one_output(operator):
        yield signature.location, "an elementwise operator returns one new tensor, or writes to one"
    if contract:
        yield from _contract_faults(contract, signature.location)


def _contract_faults(contract: Contract, location: Location) -> Iterator[tuple[Location, str]]:
    if contract.dimensions or contract.specializations:
        yield location, "an elementwise function takes no 'dimensions', and cannot 'specialize'"
    for spec in (*contract.arguments, *contract.results):
        if spec.returned:
            yield spec.location, "an elementwise result is filled by the loop, and not 'returned'"
        if [shape.dimensions for shape in spec.shapes] != [(Wildcard.LEADING,)] or spec.cpu:
            yield spec.location, "a tensor of an elementwise operator is written 'dtype[...]'"
        elif unfit := contract.dtypes_of(spec.shapes[0]) & {*OPAQUE_DTYPES, *QUANTIZED_DTYPES}:
            yield spec.location, f"an elementwise operator cannot compute in {min(unfit)}"


def _has_one_output(operator: Operator) -> bool:
    returns = operator.signature.returns
    written = [argument for argument in operator.signature.arguments if argument.is_mutable]
    if not written:
        return [str(each.type) for each in returns] == ["Tensor"]
    return len(written) == 1 and [each.type for each in returns] in ([], [written[0].type])
