"""Helpers for the schema tests: reading text, and finding what a diagnostic points at."""

from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

import pytest

from codegen.schema import Diagnostics, loads
from codegen.schema.signatures.parser import parse_signature
from codegen.schema.text.source import Source, Text

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the corpus is absent")


def pytorch_file():
    return Path(find_spec("torchgen").origin).parent / "packaged/ATen/native/native_functions.yaml"


def read(text, version=None):
    """The operators of a schema that must have no diagnostics."""
    diagnostics = Diagnostics()
    schema = loads(dedent(text), diagnostics, version)
    assert diagnostics.render() == ""
    return schema.operators


def parse(text):
    """A signature, or None if it has errors, and its diagnostics."""
    diagnostics = Diagnostics()
    signature = None
    with diagnostics:
        line = Text(Source("line", text.encode()), 0, len(text), text)
        signature = parse_signature(line, diagnostics)
    return None if diagnostics.failed else signature, diagnostics


def assert_faults(marked, *expected, version=None):
    """There is one diagnostic for each «marked» part, whose text holds the expected words."""
    marked = dedent(marked)
    diagnostics = Diagnostics()
    loads(marked.replace("«", "").replace("»", ""), diagnostics, version)
    found = sorted(diagnostics.items, key=lambda item: item.location.resolve())
    text = marked.replace("«", "").replace("»", "")
    for item in reversed(found):
        start, end = item.location.resolve()
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    assert text == marked, diagnostics.render()
    for item, words in zip(found, expected, strict=True):
        assert words in f"{item.message}; {item.hint}"
