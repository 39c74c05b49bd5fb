"""``opwright import``: turns schema strings, in a list or in C++, into YAML entries."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from ..cxx.registrations import definitions
from ..cxx.sources import SUFFIXES
from ..schema import Diagnostics
from ..schema.loader import read_sources
from ..schema.model.signature import Signature
from ..schema.signatures.parser import parse_signature
from ..schema.text.diagnostics import ReadError
from ..schema.text.source import Location, Source, Text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        type=Path,
        help="C++ with TORCH_LIBRARY blocks, or one schema a line",
    )


def run(arguments: argparse.Namespace) -> int:
    """Print the lines that can be read, so that one bad line does not hold up the rest."""
    diagnostics = Diagnostics()
    signatures: dict[str, Signature] = {}
    for source in read_sources(arguments.files, diagnostics):
        is_cpp = source.name.endswith(SUFFIXES)
        for line in _registered(source, diagnostics) if is_cpp else _lines(source):
            errors = diagnostics.error_count
            with diagnostics:
                signature = _parse(line, diagnostics)
            if diagnostics.error_count == errors:
                _add(signature, signatures, diagnostics)
    if entries := [{"func": str(signature)} for signature in signatures.values()]:
        entry_texts = (yaml.safe_dump([e], allow_unicode=True, width=sys.maxsize) for e in entries)
        sys.stdout.write("\n".join(entry_texts))
    diagnostics.conclude()
    return 0


def _registered(source: Source, diagnostics: Diagnostics) -> Iterator[Text]:
    found = list(definitions(source))
    if not found:
        start = Text(source, 0, 0, "").location
        diagnostics.error(start, "no TORCH_LIBRARY block defines an operator in this file")
    for text, is_schema in found:
        if is_schema:
            yield text
        else:
            problem = f"cannot read what '{text.value}' defines, since no schema is written out"
            diagnostics.error(text.location, problem, "write its entries by hand")


def _lines(source: Source) -> Iterator[Text]:
    """Every line but blank ones and comments."""
    for match in re.finditer(r"[^\r\n]+", source.text):
        if match[0].strip() and not match[0].lstrip().startswith(("#", "//")):
            yield Text(source, match.start(), match.end(), match[0])


def _parse(line: Text, diagnostics: Diagnostics) -> Signature:
    if (index := line.value.find("\N{REPLACEMENT CHARACTER}")) >= 0:
        raise ReadError(Location(line, index, index + 1), "invalid UTF-8", "save the file as UTF-8")
    return parse_signature(line, diagnostics)


def _add(signature: Signature, signatures: dict[str, Signature], diagnostics: Diagnostics) -> None:
    name = signature.full_name
    first = signatures.setdefault(f"{signature.namespace}::{name}", signature)
    if first is signature:
        return
    hint = f"first given at {first.location}"
    if first == signature:
        diagnostics.warning(signature.location, f"'{name}' is repeated, and printed once", hint)
    else:
        diagnostics.error(signature.location, f"duplicate overload '{name}'", hint)
