"""Removes what no result depends on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..tree.nodes import (
    Block,
    Check,
    Grow,
    If,
    Loop,
    Statement,
    Store,
    array_read,
    blocks_of,
    reachable,
    values_read,
)


def prune(tree: Block, keeps_checks: bool = True, wanted: Iterable[Statement] = ()) -> Block:
    """Without `keeps_checks`, a check stays only if something else in its block does.

    That suits a derivative, whose function has already run: it must only stay within its arrays.
    """
    needs: dict[Any, list[Any]] = {}
    roots = list(wanted)

    def visit(block: Block, parent: Statement | None) -> None:
        here = object()
        needs[here] = [parent] if parent else []
        for each in block:
            needs.setdefault(each, []).extend([here, *values_read(each)])
            if array := array_read(each):
                needs[each].append(array)
            if isinstance(each, Store | Grow):
                needs[each].append(each.array)
                (roots if each.array.is_operand else needs.setdefault(each.array, [])).append(each)
            elif isinstance(each, Check):
                (roots if keeps_checks else needs[here]).append(each)
            for inner in blocks_of(each):
                visit(inner, each)

    visit(tree, None)
    return _kept(tree, reachable(roots, needs))


def _kept(block: Block, live: set[Any]) -> Block:
    kept: Block = []
    for each in block:
        if each not in live:
            continue
        if isinstance(each, If):
            kept.append(If(each.condition, _kept(each.then, live), _kept(each.otherwise, live)))
        elif isinstance(each, Loop):
            kept.append(replace(each, body=_kept(each.body, live)))
        else:
            kept.append(each)
    return kept
