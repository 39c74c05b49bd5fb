"""Turns a signature into Python argument lists: names, aliases, deprecations and `out=`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...schema.model.operator import DeprecatedKeyword, DeprecatedSignature, Operator
from ...schema.model.signature import Argument, Signature, python_name
from .converters import converter
from .model import KeywordAlias, Overload, Parameter


def lower_overloads(
    operator: Operator, signature: Signature, places: tuple[str, ...]
) -> Iterator[Overload]:
    """The overload for `signature`, then one for each argument list that it used to have."""
    current = _overload(operator, signature, signature.arguments, places)
    yield current
    if signature is not operator.signature:
        return
    for old in operator.deprecated_signatures:
        overload = _overload(operator, signature, old.signature.arguments, places)
        warning = _deprecation(_call_form(overload), _call_form(current), old)
        yield replace(overload, deprecation=warning)


def merge_out_twins(overloads: Sequence[Overload]) -> list[Overload]:
    """Fold each `out` overload into the one that has the same inputs, as an optional keyword."""
    merged = [each for each in overloads if not each.is_out]
    for out in (each for each in overloads if each.is_out):
        twins = (index for index, each in enumerate(merged) if _is_twin(each, out))
        if (index := next(twins, None)) is None:
            merged.append(out)
        else:
            merged[index] = _with_out(merged[index], out)
    position = {id(each.signature): index for index, each in enumerate(overloads)}
    return sorted(merged, key=lambda each: position[id(each.signature)])


def _overload(
    operator: Operator, signature: Signature, arguments: Sequence[Argument], places: tuple[str, ...]
) -> Overload:
    generated = signature.arguments[len(operator.signature.arguments) :]
    outputs = generated or _outputs(signature, arguments)
    accepts = {each.argument: each for each in operator.accepts}
    parameters = [
        Parameter(python_name(each.name), (each,), not each.default, accepts.get(each.name))
        for each in arguments
        if not outputs or each not in outputs
    ]
    if outputs:
        parameters.append(Parameter("out", outputs, required=True))
    positional = sum(not each.keyword_only for each in arguments)
    aliases = tuple(_aliases(operator, parameters))
    return Overload(
        operator, signature, tuple(parameters), positional, aliases, places, bool(outputs)
    )


def _outputs(signature: Signature, arguments: Sequence[Argument]) -> tuple[Argument, ...]:
    """The arguments that `out=` stands for. Any other keyword-only buffer keeps its name."""
    if not signature.overload:
        return ()
    outputs = tuple(each for each in arguments if each.keyword_only and each.is_mutable)
    if not outputs or any(each.is_optional or each.default for each in outputs):
        return ()
    if any(each.name == "out" and each not in outputs for each in arguments):
        return ()
    returns_them = bool(signature.returns) and all(each.is_mutable for each in signature.returns)
    return outputs if returns_them or "out" in signature.overload else ()


def _aliases(operator: Operator, parameters: Sequence[Parameter]) -> Iterator[KeywordAlias]:
    for index, parameter in enumerate(parameters):
        if len(parameter.arguments) > 1:
            continue
        name = parameter.argument.name
        if name != parameter.name:
            yield KeywordAlias(name, index)
        for old in operator.deprecated_kwargs:
            if old.use == name:
                subject = f"{operator.name}(): the keyword '{old.name}'"
                warning = _deprecation(subject, f"'{parameter.name}'", old)
                for spelling in dict.fromkeys((old.name, python_name(old.name))):
                    yield KeywordAlias(spelling, index, warning)


def _deprecation(old: str, new: str, dates: DeprecatedKeyword | DeprecatedSignature) -> str:
    since = f" since {dates.since}" if dates.since else ""
    removal = f" and will be removed in {dates.remove_in}" if dates.remove_in else ""
    return f"{old} is deprecated{since}{removal}; use {new} instead"


def _call_form(overload: Overload) -> str:
    return f"{overload.operator.name}({', '.join(each.name for each in overload.parameters)})"


def _is_twin(plain: Overload, out: Overload) -> bool:
    if plain.is_out or plain.out_twin or plain.deprecation or out.deprecation:
        return False
    return (
        len(plain.parameters) == len(out.parameters) - 1
        and set(out.places) <= set(plain.places)
        and plain.operator.release_gil == out.operator.release_gil
        and list(map(_facts, plain.parameters)) == list(map(_facts, out.parameters[:-1]))
    )


def _facts(parameter: Parameter) -> tuple[object, ...]:
    """What a caller can observe of a parameter."""
    argument = parameter.argument
    default = argument.default and repr(argument.default.value)
    return parameter.name, converter(parameter), parameter.accepts, default, argument.keyword_only


def _with_out(plain: Overload, out: Overload) -> Overload:
    spellings = {each.name for each in plain.aliases}
    return replace(
        plain,
        parameters=(*plain.parameters, replace(out.parameters[-1], required=False)),
        aliases=plain.aliases + tuple(each for each in out.aliases if each.name not in spellings),
        out_twin=out.signature,
    )
