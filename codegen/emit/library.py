"""Writes the C header of lib<package>.so, and the one file that its functions are in."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..lowering.cpp.model import Package
from ..lowering.library.exports import OWN_FUNCTIONS, Export, c_prefix
from ..paths import CSRC
from .render import render
from .wrapping import wrap_lines

_SHARED_HEADERS = ("hosts/table.h", "hosts/library/c/types.h")
_LINT_COMMENT = re.compile(r"^/\* NOLINT.*\n", re.MULTILINE)


def emit_library(
    package: Package, torch_namespace: str | None, exports: Sequence[Export]
) -> dict[str, str]:
    prefix = c_prefix(package.name)
    # The header stands alone, so that it and the library are all that a program needs.
    shared = "\n".join((CSRC / each).read_text(encoding="utf-8") for each in _SHARED_HEADERS)
    context = {
        "package": package,
        "prefix": prefix,
        "exports": exports,
        "own_functions": OWN_FUNCTIONS,
        "shared": _LINT_COMMENT.sub("", shared),
        "torch_namespace": torch_namespace or prefix,
    }
    return {
        f"package/{prefix}.h": wrap_lines(render("library/header.h.jinja", **context)),
        "library/library.cpp": wrap_lines(render("library/library.cpp.jinja", **context)),
        "library/exports.map": render("library/exports.map.jinja", **context),
    }
