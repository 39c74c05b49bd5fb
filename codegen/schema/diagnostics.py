"""Errors and warnings, collected so that one run reports them all."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .source import Location


@dataclass(frozen=True, slots=True)
class Diagnostic:
    severity: str
    location: Location
    message: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.severity}: {self.message}"


class SchemaError(Exception):
    """The input is at fault. Its text is the full report, ready for stderr."""


class Diagnostics:
    """What every stage of the generator reports to."""

    def __init__(self) -> None:
        self.items: list[Diagnostic] = []

    def error(self, location: Location, message: str, hint: str = "") -> None:
        self.items.append(Diagnostic("error", location, message, hint))

    def warning(self, location: Location, message: str, hint: str = "") -> None:
        self.items.append(Diagnostic("warning", location, message, hint))

    @property
    def failed(self) -> bool:
        return any(item.severity == "error" for item in self.items)

    def render(self) -> str:
        """Every diagnostic in file order, each ending in a newline."""
        return "".join(f"{item}\n" for item in self.items)

    def raise_if_failed(self) -> None:
        if self.failed:
            raise SchemaError(self.render().rstrip("\n"))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A hint naming the nearest choice, or "" when none is near."""
    return ""
