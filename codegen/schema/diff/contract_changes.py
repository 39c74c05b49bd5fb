"""Compares two contracts. A change not shown to accept every old call counts as a break."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ..model.contract import Contract, Specialization, TensorSpec
from ..model.operator import Operator
from ..model.shape import LEADING, DtypeSource, Shape, Unknown
from .signature_changes import Change

# For each of some tensors, the dtypes that it may have while the variables are held fixed.
_Row = tuple[frozenset[str], ...]
_BOTH = "[False, True]"


def contract_changes(old: Operator, new: Operator, renames: dict[str, str]) -> Iterator[Change]:
    if old.contract is None and new.contract is None:
        return
    results = dict(zip(old.signature.result_names, new.signature.result_names, strict=False))
    before, after = _View(old, results | renames), _View(new, {})
    for name in before.specs | after.specs:
        if name in before.names and name in after.names:
            yield from _spec_changes(name, before, after)
    shared = [name for name in before.specs if name in after.specs]
    yield from _dtype_changes(shared, before, after)
    yield from _specialization_changes(before, after)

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
        self.keys = [key for group in contract.dtypes for key, _ in group.by_key]
        self.copied = operator.copied
        self.meanings = dict(renames)
        runs = (run.name for run in contract.runs if run is not LEADING)
        self.meanings |= {name: f"run.{index}" for index, name in enumerate(runs)}
        counts: Counter[str] = Counter()
        for binding in contract.bindings:
            if binding.name not in self.meanings:
                tensor = renames.get(binding.tensor, binding.tensor)
                counts[tensor] += 1
                self.meanings[binding.name] = f"{tensor}.{counts[tensor]}"

    def neutral(self, text: str) -> str:
        words = re.findall(r"""\w+|"[^"]*"|'[^']*'|\S""", text)
        return " ".join(self.meanings.get(word, word) for word in words)

    def shapes(self, spec: TensorSpec) -> dict[str, Shape]:
        return {self.neutral(shape.text.partition("[")[2]): shape for shape in spec.shapes}

    def demands(self, spec: TensorSpec) -> set[str]:
        """What a caller must provide. A layout is nothing to one whose argument is copied."""
        if spec.name in self.copied:
            return {"cpu"} if spec.cpu else set()
        strides = enumerate(reversed(spec.strides or ()))
        return {
            *(flag for flag in ("contiguous", "channels_last", "cpu") if getattr(spec, flag)),
            *(f"stride {axis} {self.neutral(size.text)}" for axis, size in strides if size),
            *(f"aligned {2**power}" for power in range(1, (spec.aligned or 1).bit_length())),
        }

    def promises(self, spec: TensorSpec) -> tuple[object, ...]:
        """What a caller may rely on of a result, apart from any bounds."""
        [shape] = spec.shapes
        sizes = [Unknown() if isinstance(each, Unknown) else each for each in shape.dimensions]
        like, channels_last = self.contract.order_of(spec)
        texts = (replace(shape, dimensions=tuple(sizes)).as_tuple, like or "")
        condition = spec.condition.text if spec.condition else ""
        return (*map(self.neutral, (*texts, condition)), spec.cpu, channels_last)

    def specializations(self) -> dict[str, Specialization]:
        """A `bool` with both values restricts nothing."""
        every = self.contract.specializations
        return {self.neutral(s.size.text): s for s in every if repr(sorted(s.values)) != _BOTH}

    def requirements(self) -> dict[str, str]:
        return {self.neutral(each.text): each.text for each in self.contract.requires}

    def dtype_rows(self, tensors: list[str], key: str) -> set[_Row]:
        variables = [name for group in self.contract.dtypes for name in group.variables]
        rows = set()
        served = (dict(each.by_key).get(key, each.combinations) for each in self.contract.dtypes)
        for choice in product(*served):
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
        if is_result:
            is_bounded = any(isinstance(d, Unknown) and d.limit for d in old.shapes[0].dimensions)
            is_same = before.promises(old) == after.promises(new)
            differs = not is_same or [*old_shapes] != [*new_shapes]
            breaks = not is_same or is_bounded
        else:
            old_demands, new_demands = before.demands(old), after.demands(new)
            keeps_shapes = _keeps_choices(old_shapes, new_shapes)
            breaks = not (keeps_shapes and new_demands <= old_demands)
            differs = breaks or (old_shapes.keys(), old_demands) != (new_shapes.keys(), new_demands)
        if differs and (is_result or before.neutral(old.text) != after.neutral(new.text)):
            how = f"from '{old.text}' to '{new.text}'" if old.text != new.text else "its order"
            yield Change(breaks, f"'{name}' changed {how}")
    elif new:
        yield Change(not is_result, f"'{name}' is now '{new.text}'")
    elif old:
        loss = ", so 'out=' is gone" if is_result else ""
        yield Change(is_result, f"'{name}' is no longer held to '{old.text}'{loss}")


def _keeps_choices(old: dict[str, Shape], new: dict[str, Shape]) -> bool:
    """Whether each old alternative is there, behind no rival that it was not behind before."""

    def ahead_of(key: str, shapes: dict[str, Shape]) -> set[str]:
        rank = shapes[key].rank
        earlier = list(shapes)[: list(shapes).index(key)]
        return {each for each in earlier if rank is None or shapes[each].rank in (None, rank)}

    return all(key in new and ahead_of(key, new) <= ahead_of(key, old) for key in old)


def _dtype_changes(tensors: list[str], before: _View, after: _View) -> Iterator[Change]:
    for key in dict.fromkeys(before.keys + after.keys) or [""]:
        old, new = before.dtype_rows(tensors, key), after.dtype_rows(tensors, key)
        where = f" on {key}" if key else ""
        yield from (Change(True, f"no longer takes {r}{where}") for r in _beyond(old, new, tensors))
        yield from (Change(False, f"now takes {r}{where}") for r in _beyond(new, old, tensors))


def _specialization_changes(before: _View, after: _View) -> Iterator[Change]:
    old, new = before.specializations(), after.specializations()
    for key, each in (old | new).items():
        if key not in new:
            yield Change(False, f"'{each.size.text}' may now have any value")
        elif key not in old or set(old[key].values) != set(each.values):
            breaks = key not in old or not set(old[key].values) <= set(each.values)
            yield Change(breaks, f"'{each.size.text}' must now be in {list(each.values)}")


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
