"""The C operator table, through which hosts such as XLA call a package."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..lowering.cpp.model import Package
from ..lowering.cpp.rows import Row
from .render import render
from .wrapping import wrap_lines


def emit_table(package: Package, rows: Sequence[Row], files: Mapping[str, str]) -> dict[str, str]:
    """Each row goes after its entry point among `files`, so that no header is compiled again."""
    by_name: dict[str, list[Row]] = {}
    for row in rows:
        by_name.setdefault(row.overload.signature.name, []).append(row)
    table = {"units/table.cpp": render("hosts/table.cpp.jinja", package=package, rows=rows)}
    for name, own in by_name.items():
        text = render("hosts/rows.cpp.jinja", package=package, name=name, rows=own)
        table[f"dispatch/{name}.cpp"] = files[f"dispatch/{name}.cpp"] + wrap_lines(text)
    return table
