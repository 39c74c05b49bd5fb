"""Writes each plan as Python, for the frameworks that trace a call with symbolic sizes."""

from __future__ import annotations

from ..lowering.adapters.rules import lower_rules
from ..lowering.cpp.model import Package
from .render import render
from .rule_expression import rule_expression


def emit_rules(package: Package) -> dict[str, str]:
    rules = list(lower_rules(package))
    text = render("adapters/rules.py.jinja", rules=rules, spell=rule_expression)
    return {"package/_adapters/rules.py": text}
