"""Gathers the readable files, one for each operator, into the few that are compiled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from zlib import crc32

from .render import render

# A part's folder and suffix, the suffix of its unit, and about how many parts a unit holds.
_KINDS = (
    ("dispatch", ".cpp", ".cpp", 48),
    ("python", ".cpp", ".cpp", 32),
    ("cuda", ".cu", ".cu", 128),
    ("bodies", ".cpp", ".cpp", 48),
    ("bodies", ".cu", ".cu", 8),
    ("body_loops", ".cpp", ".isa.cpp", 8),
)


def emit_units(paths: Iterable[str]) -> dict[str, str]:
    ordered = sorted(paths)
    units = {}
    for folder, suffix, unit_suffix, size in _KINDS:
        parts = [
            each for each in ordered if each.startswith(f"{folder}/") and each.endswith(suffix)
        ]
        for number, members in _shards(parts, size):
            units[f"units/{folder}_{number}{unit_suffix}"] = render("cpp/unit.jinja", paths=members)
    return units


def _shards(parts: list[str], size: int) -> Iterator[tuple[int, list[str]]]:
    """A part's unit depends on its name alone, until the number of parts doubles or halves."""
    count = 1 << (max(len(parts) - 1, 0) // size).bit_length()
    shards: dict[int, list[str]] = {}
    for part in parts:
        shards.setdefault(crc32(part.encode()) % count, []).append(part)
    yield from sorted(shards.items())
