"""Reads schema files into the model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from .diagnostics import Diagnostics
from .model import Schema


def load(paths: Sequence[Path], diagnostics: Diagnostics, version: str | None = None) -> Schema:
    """Read files as one schema. Faulty entries are reported and left out; nothing is raised.

    `version` is the project's, against which deprecations expire.
    """
    raise NotImplementedError


def loads(text: str, diagnostics: Diagnostics, version: str | None = None) -> Schema:
    """`load`, for a schema held in a string."""
    raise NotImplementedError
