"""Places in a schema file. Lines and columns are worked out only when a diagnostic needs them."""

from __future__ import annotations

from typing import NamedTuple


class Location(NamedTuple):
    """The characters `start:end` of a piece of text, such as one YAML scalar."""

    text: object = None
    start: int = 0
    end: int = 0


NOWHERE = Location()
