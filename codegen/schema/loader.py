"""Reads schema files into the model."""

from __future__ import annotations

import gc
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .entries.entry import Entry, read_entry
from .entries.links import link
from .model.operator import Schema
from .text.diagnostics import Diagnostics, ReadError
from .text.document import Mapping, Node, Sequence, read_document
from .text.limits import MAX_FILE_BYTES
from .text.source import NOWHERE, Source, Span, Text


def load(paths: Iterable[Path], diagnostics: Diagnostics, version: str | None = None) -> Schema:
    """Read files as one schema. Faulty entries are reported and left out; nothing is raised.

    `version` is the project's, against which deprecations expire.
    """
    return _load(read_sources(paths, diagnostics), diagnostics, version)


def loads(text: str, diagnostics: Diagnostics, version: str | None = None) -> Schema:
    """`load`, for a schema held in a string."""
    return _load([Source("<string>", text.encode())], diagnostics, version)


def read_sources(paths: Iterable[Path], diagnostics: Diagnostics) -> Iterator[Source]:
    """The files that can be read, and are within the limit."""
    for path in dict.fromkeys(paths):
        try:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            diagnostics.error(NOWHERE, f"cannot read '{path}': {error.strerror}")
            continue
        if len(data) <= MAX_FILE_BYTES:
            yield Source(str(path), data)
        else:
            message = f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            diagnostics.error(Span(Source(str(path), data[:60]), 0, 0).location, message)


def _load(sources: Iterable[Source], diagnostics: Diagnostics, version: str | None) -> Schema:
    entries, unread = [], set()
    with collector_paused():
        for source in sources:
            for node in _entry_nodes(source, diagnostics):
                if entry := read_entry(node, diagnostics, version):
                    entries += _with_derived(entry, diagnostics, version)
                else:
                    unread.add(_operator_name(node))
        return Schema(tuple(link(entries, unread, diagnostics)))


def _with_derived(entry: Entry, diagnostics: Diagnostics, version: str | None) -> list[Entry]:
    if entry.keys.keys().isdisjoint(("body", "derivatives")):
        return [entry]
    from .entries.bodies import expand

    return expand(entry, diagnostics, version)


def _entry_nodes(source: Source, diagnostics: Diagnostics) -> list[Node]:
    with diagnostics:
        root = read_document(source, diagnostics)
        if isinstance(root, Sequence):
            return root.items
        if root is not None:
            hint = "start each with '- func:'"
            raise ReadError(root.location, "a schema file must be a list of entries", hint)
    return []


def _operator_name(node: Node) -> str:
    """The name that an entry with a broken signature was meant to declare."""
    func = node.pairs["func"][1] if isinstance(node, Mapping) and "func" in node.pairs else None
    match = re.match(r"(?:\w+::)?(\w+)", func.value) if isinstance(func, Text) else None
    return match[1] if match else ""


@contextmanager
def collector_paused() -> Iterator[None]:
    """The model is many objects and no cycles, so the collector's passes would be wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
