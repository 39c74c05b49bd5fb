"""The error that a command reports to its user instead of a traceback."""

from pathlib import Path


class InputError(Exception):
    """The input is at fault: ``str(error)`` goes to stderr as it is, and the exit status is 1."""


def fault(message: str, where: Path | str = "opwright") -> InputError:
    """Make the error for a fault that has no line and column."""
    return InputError(f"{where}: error: {message}")
