"""Repeats a call with other values."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..common.description import Values


class Caller(NamedTuple):
    """Calls `function` with other values, each passed the way that the caller passed its own."""

    function: Callable[..., Any]
    positional: Sequence[str]
    keywords: dict[str, str]

    def call(self, values: Values) -> Any:
        kwargs = {
            keyword: values[name] for keyword, name in self.keywords.items() if name in values
        }
        return self.function(*[values[name] for name in self.positional], **kwargs)
