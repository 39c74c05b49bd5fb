"""Chooses which of the toolkit's names a package sees without `toolkit::` in front."""

from __future__ import annotations

from collections.abc import Collection

from ...cxx.sources import Sources

# What csrc/toolkit/everyday.h declares.
_EVERYDAY = """
    Accessor FixedSeeds Philox Seed acc_t accessor cast clone contiguous copy draw_seed empty
    empty_like expand fill full math narrow permute reshape select squeeze switch_dtype
    transpose unsqueeze view view_dtype zeros zeros_like
"""
EVERYDAY_NAMES = tuple(_EVERYDAY.split())


def offered_names(declared: Collection[str], sources: Sources) -> tuple[str, ...]:
    """All but those that the package's entries have `declared`, or its sources made global.

    C++ finds an offered name as if it were global, so one in the package's namespace hides it. A
    global one would instead be ambiguous with it, or lose some of its calls to it.
    """
    taken = {*declared, *sources.global_names(EVERYDAY_NAMES)}
    return tuple(name for name in EVERYDAY_NAMES if name not in taken)
