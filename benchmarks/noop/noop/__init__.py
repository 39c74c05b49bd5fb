"""Operators that do nothing."""

from ._C import *  # noqa: F403
