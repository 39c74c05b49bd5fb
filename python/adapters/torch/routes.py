"""What becomes of each form of a function's call, once it is known that PyTorch has to see it.

The extension sends such calls here already matched, and `torch.compile` traces the same targets.
"""

from operator import attrgetter
from typing import TYPE_CHECKING, Any

import torch

from ..common.calls import form_target
from ..common.description import Form, Function, Target, Values
from ..operators import OPERATORS
from .generators import carrying_generators
from .out import copying_out
from .schemas import FALLBACKS, REFUSED, SCHEMAS
from .shortcut import has_shortcut, shortcut
from .values import constant, extension, with_torch_tensors

if TYPE_CHECKING:
    from .library import Library


def set_routes(library: "Library", function: Function) -> None:
    for position, form in enumerate(function.forms):
        if not _is_ours(form):
            continue
        target = target_of(library, function.name, form)
        operator = library.operators.get(form.overload)
        is_seen = operator is not None or form.overload in library.replacements
        if form.out and not (operator and not form.out_overload):
            is_seen = form.out_overload in library.operators and (is_seen or not form.overload)
        differentiate, defaults = None, ()
        if operator and has_shortcut(operator) and not form.deprecation:
            differentiate = _naming(shortcut(operator), form.result_type)
            defaults = tuple(operator.defaults.values())
        described = OPERATORS.get(form.overload or form.out_overload)
        extension._set_torch_route(
            function.name,
            position,
            tuple(each.name for each in form.parameters),
            target,
            target if is_seen else None,
            differentiate,
            defaults,
            bool(described and (described.autocast or described.is_random)),
        )


def target_of(library: "Library", name: str, form: Form) -> Target:
    types = {each.name: each.type for each in form.parameters}
    form = form._replace(defaults={k: constant(v, types[k]) for k, v in form.defaults.items()})
    if fallback := FALLBACKS.get(form.overload or form.out_overload):
        target = _replaceable(library.replacements, form.overload, _fallback(fallback, form))
    else:
        plain = _entry(library, form.overload or name)
        with_out = _entry(library, form.out_overload) if form.out_overload else None
        result_type = getattr(extension, form.result_type) if form.result_type else None
        if copies_out(library, form):
            with_out = copying_out(library.operators[form.overload], form.out)
        target = form_target(form, plain, with_out or plain, result_type)
        if not (form.overload or form.out_overload):
            target = _refused(name, "it is a generated `out` overload")
    operator = library.operators.get(form.overload or form.out_overload)
    if operator and operator.generators:
        target = carrying_generators(
            target, name, operator.generators, lambda: operator.is_overridden
        )

    def call(given: Values) -> Any:
        return target(with_torch_tensors(name, form, given))

    return call


def copies_out(library: "Library", form: Form) -> bool:
    """Whether it has a generated `out=`, which is no overload of PyTorch's."""
    return bool(form.out) and not form.out_overload and form.overload in library.operators


def _is_ours(form: Form) -> bool:
    """Whether a form's calls are ours to answer, even if only with the reason for refusing."""
    return bool(SCHEMAS or REFUSED) or (form.overload or form.out_overload) in FALLBACKS


def _entry(library: "Library", full_name: str) -> Target:
    if full_name in library.operators:
        return library.operators[full_name].call
    return _refused(full_name, library.failures.get(full_name) or REFUSED.get(full_name, ""))


def _refused(name: str, reason: str) -> Target:
    def call(values: Values) -> Any:
        raise RuntimeError(
            f"{name} is not registered with PyTorch: {reason}. It takes only plain tensors: "
            "detach() one that requires grad, or call under torch.no_grad(), and keep the call "
            "out of traced code"
        )

    return call


def _naming(function: Any, result_type: str) -> Any:
    kind = getattr(extension, result_type) if result_type else None
    return (lambda *args: kind._make(function(*args))) if kind else function


def _replaceable(replacements: dict[str, Target], name: str, target: Target) -> Target:
    """`fakes.py` may be imported after the target has been made."""

    def call(given: Values) -> Any:
        return replacements.get(name, target)(given)

    return call


def _fallback(name: str, form: Form) -> Target:
    """A `torch_fallback`: the call goes to a method of `self`, or to one of `torch.ops`."""
    op = attrgetter(name)(torch.ops) if "." in name else None
    leading = [] if form.deprecation else form.parameters[: form.positional]
    positional = [each.name for each in leading if each.name != "self"]

    def call(given: Values) -> Any:
        self = given.pop("self")
        # PyTorch names some arguments differently, so they go by position while they can.
        args = []
        for each in positional:
            if each not in given:
                break
            args.append(given.pop(each))
        return getattr(self, name)(*args, **given) if op is None else op(self, *args, **given)

    return call
