"""Notices changed sources and headers that Ninja would miss.

Ninja compiles again only for an input that is newer than its object. A file that `mv`, `cp -p`, an
archive or a changed link has put in place may well be older.
"""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

_RECORD = "opwright-inputs.json"


def remove_stale_objects(binary: Path) -> None:
    """Remove each object that read a file which has changed since `record` was called."""
    try:
        states, inputs = json.loads((binary / _RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return
    changed = {name for name, state in states.items() if _state(binary, name) != state}
    for output, names in inputs.items():
        if not changed.isdisjoint(names):
            (binary / output).unlink(missing_ok=True)


def record(binary: Path, inputs: Mapping[str, Iterable[str]], start: int) -> None:
    """Note the state of each object's `inputs`, after a build that began at the time `start`."""
    states = {name: _state(binary, name) for name in set().union(*inputs.values())}
    # The compiler may have read either version of a file that changed under it.
    known = {name: None if state[0] > start else state for name, state in states.items()}
    (binary / _RECORD).write_text(json.dumps([known, inputs]))


def _state(binary: Path, name: str) -> list[int]:
    """The time of the last change, which unlike the time of modification cannot be set back."""
    try:
        status = os.stat(os.path.join(binary, name))  # noqa: PTH116, PTH118
    except OSError:
        return [0]
    return [status.st_ctime_ns, status.st_ino, status.st_size]
