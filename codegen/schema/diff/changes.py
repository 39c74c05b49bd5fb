"""Compares two schemas as their callers see them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..model.operator import COMPOSITE_KEYS, DISPATCH_KEYS, Operator, Schema
from ..model.signature import Signature
from .contract_changes import contract_changes
from .signature_changes import Change, added_and_removed, signature_changes


class Difference(NamedTuple):
    operator: str
    breaks: bool
    description: str


def differences(old: Schema, new: Schema) -> Iterator[Difference]:
    """What changed, in the old file's order, and then what was added."""
    before, after = _overloads(old), _overloads(new)
    added = {name: operator for name, operator in after.items() if name not in before}
    by_name: dict[str, list[Operator]] = {}
    for operator in after.values():
        by_name.setdefault(operator.name, []).append(operator)
    for name, operator in before.items():
        if name in after:
            changes = list(_operator_changes(operator, after[name]))
        else:
            changes = [_removal(operator, by_name.get(operator.name, []), added)]
        yield from (Difference(name, *change) for change in dict.fromkeys(changes))
    old_names = {operator.name for operator in before.values()}
    for name, operator in added.items():
        what = "overload" if operator.name in old_names else "operator"
        yield Difference(name, False, f"{what} added")


def _overloads(schema: Schema) -> dict[str, Operator]:
    """Every overload that can be called, whether it is declared or comes from `autogen`."""
    overloads = {}
    for operator in schema.operators:
        overloads[operator.full_name] = operator
        for variant in operator.autogen:
            overloads[variant.full_name] = Operator(
                variant, dispatch=operator.dispatch, python_module=operator.python_module
            )
    return overloads


def _removal(operator: Operator, remaining: list[Operator], added: dict[str, Operator]) -> Change:
    """Another overload may take the plain calls, but `torch.ops` and saved models go by name."""
    for heir in remaining:
        is_new = heir.full_name in added
        if (is_new or heir.deprecated_signatures) and not _breaks(
            _operator_changes(operator, heir)
        ):
            added.pop(heir.full_name, None)
            uses = "torch.ops and saved models know it by its old name"
            return Change(True, f"its calls now go to '{heir.full_name}', but {uses}")
    return Change(True, "overload removed" if remaining else "operator removed")


def _breaks(changes: Iterable[Change]) -> bool:
    return any(change.breaks for change in changes)


def _operator_changes(old: Operator, new: Operator) -> Iterator[Change]:
    renames = {each.name: each.use for each in new.deprecated_kwargs}
    changes = list(signature_changes(old.signature, new.signature, renames))
    if _breaks(changes) and _is_kept(old.signature, new, renames, with_current=False):
        changes = [Change(False, "the old signature is now deprecated")]
    yield from changes
    yield from _deprecation_changes(old, new, renames)
    yield from added_and_removed("variant", old.variants, new.variants)
    if old.python_module != new.python_module and "function" in old.variants:
        modules = [
            f"'{each.python_module}'" if each.python_module else "none" for each in (old, new)
        ]
        yield Change(True, f"python_module changed from {modules[0]} to {modules[1]}")
    yield from _dispatch_changes(old, new)
    yield from added_and_removed("support for", _abilities(old, renames), _abilities(new, {}))
    yield from _transformation_changes(old, new, renames)
    yield from contract_changes(old, new, renames)


def _transformation_changes(
    old: Operator, new: Operator, renames: dict[str, str]
) -> Iterator[Change]:
    flowing = {renames.get(n, n) for each in old.backward if each.formula for n in each.arguments}
    for name in (n for each in new.backward if not each.formula for n in each.arguments):
        if name in flowing:
            yield Change(True, f"'{name}' is now non_differentiable")
    if old.is_batchable != new.is_batchable:
        # The values are the same either way, from one call or from many.
        yield Change(False, "now batchable" if new.is_batchable else "no longer batchable")
    before, after = _autocast(old, renames), _autocast(new, {})
    if before != after:
        yield Change(True, f"autocast changed from {before} to {after}")
    if old.is_random != new.is_random:
        yield Change(True, "now random" if new.is_random else "no longer random")


def _autocast(operator: Operator, renames: dict[str, str]) -> str:
    if not operator.autocast:
        return "none"
    model = renames.get(operator.autocast.result_like, operator.autocast.result_like)
    return f"'{operator.autocast.to}'" + (f" with results like '{model}'" if model else "")


def _is_kept(form: Signature, new: Operator, renames: dict[str, str], with_current: bool) -> bool:
    """Whether a deprecated signature, or perhaps the current one, takes every call of `form`."""
    candidates = [each.signature for each in new.deprecated_signatures]
    candidates += [new.signature] if with_current else []
    return any(not _breaks(signature_changes(form, each, renames)) for each in candidates)


def _deprecation_changes(old: Operator, new: Operator, renames: dict[str, str]) -> Iterator[Change]:
    for keyword in old.deprecated_kwargs:
        meant = renames.get(keyword.use, keyword.use)
        if renames.get(keyword.name, keyword.name) != meant:
            yield Change(True, f"deprecated keyword '{keyword.name}' no longer means '{meant}'")
    known = {each.name for each in old.deprecated_kwargs}
    known |= {each.name for each in old.signature.arguments}
    for keyword in new.deprecated_kwargs:
        if keyword.name not in known:
            yield Change(False, f"deprecated keyword '{keyword.name}' added")
    for each in old.deprecated_signatures:
        if not _is_kept(each.signature, new, renames, with_current=True):
            yield Change(True, f"deprecated signature '{each.signature}' removed")


def _dispatch_changes(old: Operator, new: Operator) -> Iterator[Change]:
    if old.structured_delegate or new.structured_delegate:
        # The shared kernels are compared on the overload that holds them.
        if old.structured_delegate and new.structured_delegate:
            yield from added_and_removed("kernel for", _own_keys(old), _own_keys(new))
        return
    before, after = _served_keys(old), _served_keys(new)
    if lost := [key for key in before if key not in after]:
        yield Change(True, f"no longer has a kernel for {', '.join(lost)}")
    if gained := [key for key in after if key not in before]:
        yield Change(False, f"now has a kernel for {', '.join(gained)}")


def _own_keys(operator: Operator) -> list[str]:
    return [kernel.key for kernel in operator.dispatch if kernel.key in DISPATCH_KEYS]


def _served_keys(operator: Operator) -> list[str]:
    keys = {kernel.key for kernel in operator.dispatch}
    if keys & set(COMPOSITE_KEYS) or not (keys or operator.elementwise):
        return list(DISPATCH_KEYS)
    if operator.elementwise:
        keys |= {"CPU", "CUDA"}
    if operator.describes_tensors:
        keys.add("Meta")
    return [key for key in DISPATCH_KEYS if key in keys]


def _abilities(operator: Operator, renames: dict[str, str]) -> list[str]:
    """What else a caller may be relying on."""
    differentiable = [name for each in operator.backward for name in each.arguments]
    with_tangents = [name for each in operator.tangents if each.formula for name in each.arguments]
    flags = {
        "tensors on different devices": not operator.device_check,
        "broadcasting, axis= and lists": operator.gufunc,
        "ONNX export": operator.onnx or operator.onnx_call,
        "PyTorch's autograd and tracing": operator.torch_fallback,
    }
    return [
        *(ability for ability, present in flags.items() if present),
        *(f"gradients of {renames.get(name, name)}" for name in differentiable),
        *(f"tangents of {renames.get(name, name)}" for name in with_tangents),
        *(f"{a.form.value} as {renames.get(a.argument, a.argument)}" for a in operator.accepts),
    ]
