"""Schemas as the entries of a native_functions.yaml."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace

import yaml

from ..schema import Diagnostics
from ..schema.model.signature import Signature
from ..schema.signatures.parser import parse_signature
from ..schema.text.source import Source, Text


def entry_text(signature: Signature) -> str:
    return yaml.safe_dump([{"func": str(signature)}], allow_unicode=True, width=sys.maxsize)


def text_of(schema: str, origin: str) -> Text:
    """For a schema that is in no file as it stands."""
    return Text(Source(origin, schema.encode()), 0, len(schema), schema)


def signature_of(schema: str) -> Signature | None:
    """None if it has a type that Opwright cannot pass."""
    diagnostics = Diagnostics()
    with diagnostics:
        signature = parse_signature(text_of(schema, ""), diagnostics)
    return None if diagnostics.failed else signature


def renamed(schemas: Mapping[str, str]) -> Iterator[Signature]:
    """Those that Opwright can pass, each under its key."""
    for name, schema in schemas.items():
        if signature := signature_of(schema):
            yield replace(signature, name=name.partition(".")[0])
