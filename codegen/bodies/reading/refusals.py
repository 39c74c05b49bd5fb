"""How reading a body fails, and the sizes past which it is refused."""

from __future__ import annotations

from ...schema.text.source import Location

MAX_OPERATIONS = 20_000
MAX_NESTING = 40
MAX_ROUNDS = 24
MAX_RANK = 8
MAX_TABLE = 65_536

TOO_DEEP = (
    f"the body is nested deeper than the limit of {MAX_NESTING} levels",
    "what follows an early exit counts as nested; split a long expression",
)


class RefusalError(Exception):
    """What a body cannot have. The innermost expression that it leaves gives its place."""

    def __init__(self, message: str, hint: str = "", location: Location | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.location = message, hint, location


class LimitError(RefusalError):
    """The body is too large, so reading it stops."""


class AlreadyRefusedError(Exception):
    """This uses a variable whose assignment was refused."""
