"""Notices the kernels and rules that others register for our operators.

A plain call must then go through PyTorch, and no cache may serve a graph that was traced without
them. PyTorch announces no registration, but every function of `torch.library` ends in one method.
"""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import torch


def watch_registrations(namespace: str, notice: Callable[[Any, str, str], None]) -> None:
    """Call `notice(handle, name, key)` before each kernel is registered in the namespace."""
    register: Any = torch.library.Library.impl

    @wraps(register)
    def impl(self: Any, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any) -> Any:
        name = op_name if isinstance(op_name, str) else op_name.name()
        owner, _, name = name.rpartition("::")
        if (owner or self.ns) == namespace:
            notice(self, name, dispatch_key or self.dispatch_key)
        return register(self, op_name, fn, dispatch_key, **options)

    torch.library.Library.impl = impl  # type: ignore[method-assign]


def registering_file() -> Path | None:
    """The source of the nearest caller that is neither PyTorch nor an adapter."""
    frame: Any = sys._getframe()
    while frame:
        module = frame.f_globals.get("__name__", "")
        if module.partition(".")[0] not in ("torch", "functools") and "._adapters." not in module:
            return Path(frame.f_code.co_filename)
        frame = frame.f_back
    return None
