"""Reads `deprecated_kwargs` and `deprecated_signatures`, and refuses those that have expired."""

from __future__ import annotations

import re

from ..model.operator import DeprecatedKeyword, DeprecatedSignature
from ..model.signature import Signature, plain_spelling, python_name
from ..signatures.parser import has_known_types, parse_signature
from ..text.diagnostics import Diagnostics, ReadError, choose_from
from ..text.document import Node
from ..text.source import Text
from ..text.values import argument_named, as_list, as_name, as_pairs, as_text

_RELEASE = re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})*")


def read_deprecated_kwargs(
    node: Node, signature: Signature, diagnostics: Diagnostics, version: str | None
) -> tuple[DeprecatedKeyword, ...]:
    keywords = []
    taken = {python_name(argument.name) for argument in signature.arguments}
    for key, value in as_pairs(node, "'deprecated_kwargs'"):
        with diagnostics:
            name = as_name(key, "a deprecated keyword")
            if python_name(name) in taken:
                message = (
                    f"deprecated keyword '{name}' is already a name in '{signature.full_name}'"
                )
                diagnostics.error(key.location, message, "write 'old_name: new_name'")
            taken.add(python_name(name))
            use, since, remove_in = _deprecation(value, "use", f"'{name}'", diagnostics, version)
            argument = argument_named(signature, use.value.strip(), use.location)
            keywords.append(DeprecatedKeyword(name, argument.name, since, remove_in, key.location))
    return tuple(keywords)


def read_deprecated_signatures(
    node: Node, signature: Signature, diagnostics: Diagnostics, version: str | None
) -> tuple[DeprecatedSignature, ...]:
    signatures = []
    for item in as_list(node, "'deprecated_signatures'"):
        with diagnostics:
            text, since, remove_in = _deprecation(item, "func", "signature", diagnostics, version)
            old = parse_signature(text, diagnostics, signature.returns)
            if has_known_types(old):
                _check_old_signature(old, signature, diagnostics)
            signatures.append(DeprecatedSignature(old, since, remove_in))
    return tuple(signatures)


def _check_old_signature(old: Signature, new: Signature, diagnostics: Diagnostics) -> None:
    if old.name != new.name:
        message = f"a deprecated signature of '{new.name}' cannot be named '{old.name}'"
        diagnostics.error(old.location, message)
    if old.return_types != new.return_types:
        message = f"a deprecated signature must return what '{new.full_name}' returns"
        diagnostics.error(old.location, message, "the '->' part can be left out")
    errors = diagnostics.error_count
    for argument in old.arguments:
        with diagnostics:
            current = argument_named(new, argument.name, argument.location)
            if plain_spelling(current.type) != plain_spelling(argument.type):
                message = f"'{argument.name}' is '{current.type}' now, not '{argument.type}'"
                raise ReadError(argument.location, message, "only the order can differ")
    for argument in new.arguments if diagnostics.error_count == errors else ():
        if argument.default is None and old.argument(argument.name) is None:
            message = f"the deprecated signature gives no value for '{argument.name}'"
            diagnostics.error(old.location, message, "add it here, or give it a default")


def _deprecation(
    node: Node, main_key: str, what: str, diagnostics: Diagnostics, version: str | None
) -> tuple[Text, str | None, str | None]:
    """The main value, `since` and `remove_in`, from the short form or the long."""
    if isinstance(node, Text):
        return node, None, None
    keys = (main_key, "since", "remove_in")
    pairs = as_pairs(node, "a deprecation's long form")
    values = {key.value: value for key, value in pairs}
    since, remove_in = (_version(values.get(key), key, diagnostics) for key in keys[1:])
    if remove_in and since and _release(since.value) >= _release(remove_in.value):
        message = f"'remove_in' ({remove_in.value}) must be later than 'since' ({since.value})"
        diagnostics.error(remove_in.location, message)
    elif remove_in and version and _release(version) >= _release(remove_in.value):
        message = (
            f"deprecated {what} has expired: 'remove_in' is {remove_in.value}, "
            f"and the project's version is {version}"
        )
        diagnostics.error(remove_in.location, message, "remove it, or raise 'remove_in'")
    for key, _ in pairs:
        if key.value not in keys:
            hint = choose_from(key.value, keys)
            raise ReadError(key.location, f"unknown key '{key.value}' in a deprecation", hint)
    if main_key not in values:
        raise ReadError(node.location, f"this deprecation has no '{main_key}'")
    main = as_text(values[main_key], f"'{main_key}'")
    return main, since.value if since else None, remove_in.value if remove_in else None


def _version(node: Node | None, key: str, diagnostics: Diagnostics) -> Text | None:
    if isinstance(node, Text) and _RELEASE.fullmatch(node.value):
        return node
    if node:
        diagnostics.error(node.location, f"'{key}' must be a version, such as 1.2")
    return None


def _release(version: str) -> list[int]:
    """A version's leading numbers, so that 2, 2.0.0 and 2.0rc1 are all equal."""
    match = _RELEASE.search(version)
    numbers = [int(part) for part in match[0].split(".")] if match else []
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers
