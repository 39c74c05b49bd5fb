"""``opwright import``: turns schema strings, in a list or in C++, into YAML entries."""

import argparse
import importlib.util
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..cxx.registrations import definitions
from ..cxx.sources import SUFFIXES
from ..errors import InputError
from ..porting.entries import entry_text, text_of
from ..schema import Diagnostics
from ..schema.loader import read_sources
from ..schema.model.signature import Signature
from ..schema.signatures.parser import parse_signature
from ..schema.text.diagnostics import ReadError
from ..schema.text.source import Location, Source, Text

# Macros may define operators, or leave them out, where the text does not show it.
_PREPROCESSED = re.compile(r"^\s*#\s*(?:define|if|include\s*\")", re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        type=Path,
        help="C++ with TORCH_LIBRARY blocks, or one schema a line",
    )
    for flag, metavar in (("-I", "FOLDER"), ("-D", "MACRO")):
        parser.add_argument(
            flag,
            action="append",
            dest="flags",
            default=[],
            metavar=metavar,
            type=flag.__add__,
            help="for the compiler, where C++ needs it to be read",
        )


def run(arguments: argparse.Namespace) -> int:
    """Print the lines that can be read, so that one bad line does not hold up the rest."""
    diagnostics = Diagnostics()
    signatures: dict[str, Signature] = {}
    for source in read_sources(arguments.files, diagnostics):
        is_cpp = source.name.endswith(SUFFIXES)
        for line in _registered(source, arguments.flags, diagnostics) if is_cpp else _lines(source):
            errors = diagnostics.error_count
            with diagnostics:
                signature = _parse(line, diagnostics)
            if diagnostics.error_count == errors:
                _add(signature, signatures, diagnostics)
    sys.stdout.write("\n".join(map(entry_text, signatures.values())))
    diagnostics.conclude()
    return 0


def _registered(source: Source, flags: list[str], diagnostics: Diagnostics) -> Iterator[Text]:
    """Schemas that are plainly written out are quick to read. Any others take the compiler."""
    found = list(definitions(source))
    start = Text(source, 0, 0, "").location
    is_plain = all(is_schema for _, is_schema in found) and not _PREPROCESSED.search(source.text)
    if not is_plain and importlib.util.find_spec("torch"):
        try:
            found = [(each, True) for each in _compiled(source, flags)]
        except InputError as error:
            diagnostics.warning(start, f"only its text is read, since it does not build:\n{error}")
    if not found:
        diagnostics.error(start, "no TORCH_LIBRARY block defines an operator in this file")
    for text, is_schema in found:
        if is_schema:
            yield text
        else:
            problem = f"cannot read what '{text.value}' defines, since no schema is written out"
            diagnostics.error(text.location, problem, "write its entries by hand")


def _compiled(source: Source, flags: list[str]) -> list[Text]:
    # These import setuptools, which takes longer than reading a list.
    from ..porting.reader import read_bindings
    from ..porting.trial import build_file

    with tempfile.TemporaryDirectory() as folder:
        bindings = read_bindings(build_file(Path(source.name), flags, Path(folder)))
    return [text_of(each.schema, f"<{source.name}, compiled>") for each in bindings.values()]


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
