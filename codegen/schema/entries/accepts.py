"""Reads `accepts`: what Python may pass for an argument beyond its type."""

from __future__ import annotations

from ..model.constants import DTYPE_CODES
from ..model.operator import AcceptedKind, Accepts
from ..model.signature import Argument, Kind, Signature, plain_spelling
from ..text.diagnostics import Diagnostics, ReadError, choose_from
from ..text.document import Node
from ..text.tokens import Tokens
from ..text.values import argument_named, as_pairs, as_text

_FORMS = {form.value: form for form in AcceptedKind}
_DTYPE_SOURCES = ("ScalarType", "Tensor")


def read_accepts(node: Node, signature: Signature, diagnostics: Diagnostics) -> tuple[Accepts, ...]:
    accepted = []
    for key, value in as_pairs(node, "'accepts'"):
        with diagnostics:
            argument = argument_named(signature, key.value, key.location)
            accepted.append(_read_form(Tokens(as_text(value, "a form")), argument, signature))
    return tuple(accepted)


def _read_form(tokens: Tokens, argument: Argument, signature: Signature) -> Accepts:
    location, word = tokens.here(), tokens.name("a form")
    if not (form := _FORMS.get(word)):
        raise ReadError(location, f"unknown form '{word}'", choose_from(word, _FORMS))
    if form is AcceptedKind.SUBSCRIPT and plain_spelling(argument.type) != "Any":
        raise ReadError(location, f"'{word}' needs an 'Any' argument, not '{argument.type}'")
    if form is not AcceptedKind.SUBSCRIPT and argument.kind is not Kind.TENSOR:
        raise ReadError(location, f"'{word}' needs a tensor argument, not '{argument.type}'")
    if form in (AcceptedKind.COPY, AcceptedKind.DATA) and argument.is_mutable:
        raise ReadError(location, f"'{argument.name}' is written to, so it cannot be a copy")

    def dtype_source() -> str:
        where, name = tokens.here(), tokens.name("an argument")
        if name in DTYPE_CODES and not signature.argument(name):
            return name
        source = argument_named(signature, name, where)
        if source is argument or plain_spelling(source.type).rstrip("?") not in _DTYPE_SOURCES:
            raise ReadError(where, f"'{source.name}' must be another ScalarType or Tensor argument")
        return source.name

    has_sources = form is AcceptedKind.DATA and tokens.accept("(")
    sources = tokens.separated(dtype_source, ")") if has_sources else []
    tokens.expect_end()
    return Accepts(argument.name, form, tuple(sources))
