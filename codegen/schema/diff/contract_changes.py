"""Compares two contracts. A change not shown to accept every old call counts as a break."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from ..model.contract import Contract, DtypeSource, TensorSpec
from ..model.operator import Operator
from .signature_changes import Change

# For each of some tensors, the dtypes that it may have while the variables are held fixed.
_Row = tuple[frozenset[str], ...]


def contract_changes(old: Operator, new: Operator, renames: dict[str, str]) -> Iterator[Change]:
    if old.contract is None and new.contract is None:
        return
    results = dict(zip(old.signature.result_names, new.signature.result_names, strict=False))
    before, after = _View(old, results | renames), _View(new, {})
    for name in before.specs | after.specs:
        if name in before.names and name in after.names:
            yield from _spec_changes(name, before, after)
    shared = [name for name in before.specs if name in after.specs]
    old_rows, new_rows = before.dtype_rows(shared), after.dtype_rows(shared)
    yield from (
        Change(True, f"no longer takes {each}") for each in _beyond(old_rows, new_rows, shared)
    )
    yield from (Change(False, f"now takes {each}") for each in _beyond(new_rows, old_rows, shared))
    old_requires, new_requires = before.requirements(), after.requirements()
    for key, text in (old_requires | new_requires).items():
        if key not in old_requires:
            yield Change(True, f"now requires '{text}'")
        elif key not in new_requires:
            yield Change(False, f"no longer requires '{text}'")


class _View:
    """A contract without the names that only its author sees."""

    def __init__(self, operator: Operator, renames: dict[str, str]) -> None:
        signature = operator.signature
        self.contract = contract = operator.contract or Contract()
        names = [*(each.name for each in signature.arguments), *signature.result_names]
        self.names = {renames.get(name, name) for name in names}
        self.specs = {
            renames.get(s.name, s.name): s for s in (*contract.arguments, *contract.results)
        }
        self.meanings = dict(renames)
        for binding in reversed(contract.bindings):
            axis = next(each.axis for each in binding.solutions if each)
            self.meanings[binding.name] = f"{renames.get(binding.tensor, binding.tensor)}.{axis}"

    def neutral(self, text: str) -> str:
        words = re.findall(r"""\w+|"[^"]*"|'[^']*'|\S""", text)
        return " ".join(self.meanings.get(word, word) for word in words)

    def shapes(self, spec: TensorSpec) -> set[str]:
        return {self.neutral(shape.text.partition("[")[2]) for shape in spec.shapes}

    def demands(self, spec: TensorSpec) -> set[str]:
        strides = enumerate(reversed(spec.strides or ()))
        return {
            *(flag for flag in ("contiguous", "cpu") if getattr(spec, flag)),
            *(f"stride {axis} {self.neutral(size.text)}" for axis, size in strides if size),
            *(f"aligned {2**power}" for power in range(1, (spec.aligned or 1).bit_length())),
        }

    def requirements(self) -> dict[str, str]:
        return {self.neutral(each.text): each.text for each in self.contract.requires}

    def dtype_rows(self, tensors: list[str]) -> set[_Row]:
        variables = [name for group in self.contract.dtypes for name in group.variables]
        rows = set()
        for choice in product(*(group.combinations for group in self.contract.dtypes)):
            values = dict(zip(variables, (dtype for each in choice for dtype in each), strict=True))
            rows.add(tuple(self.dtypes(self.specs[name], values) for name in tensors))
        return rows

    def dtypes(self, spec: TensorSpec, values: dict[str, str]) -> frozenset[str]:
        return frozenset(
            values[dtype.name] if dtype.source is DtypeSource.VARIABLE else self.neutral(dtype.name)
            for dtype in (shape.dtype for shape in spec.shapes)
        )


def _spec_changes(name: str, before: _View, after: _View) -> Iterator[Change]:
    old, new = before.specs.get(name), after.specs.get(name)
    is_result = old in before.contract.results or new in after.contract.results
    if old and new:
        old_shapes, new_shapes = before.shapes(old), after.shapes(new)
        old_demands, new_demands = before.demands(old), after.demands(new)
        if is_result:
            old_demands, new_demands = old_demands & {"cpu"}, new_demands & {"cpu"}
        if (old_shapes, old_demands) != (new_shapes, new_demands):
            relaxed = old_shapes <= new_shapes and new_demands <= old_demands
            breaks = is_result or not relaxed
            yield Change(breaks, f"'{name}' changed from '{old.text}' to '{new.text}'")
    elif new:
        yield Change(not is_result, f"'{name}' is now '{new.text}'")
    elif old:
        loss = ", so 'out=' is gone" if is_result else ""
        yield Change(is_result, f"'{name}' is no longer held to '{old.text}'{loss}")


def _beyond(rows: set[_Row], others: set[_Row], tensors: list[str]) -> list[str]:
    """The rows that none of the others covers, in words."""
    extra = [
        row
        for row in rows - others
        if not any(all(map(frozenset.issubset, row, other)) for other in others)
    ]
    return sorted(
        ", ".join(
            f"{name}: {' or '.join(sorted(each))}" for name, each in zip(tensors, row, strict=True)
        )
        for row in extra
    )
