"""The folder in which compiled work is kept, for any number of processes at once.

An entry is a folder named by a digest of all that went into it. It is changed only under its lock,
and trusted only while its files match the seal that was written last. So an entry that is
half-written or damaged counts as absent.
"""

import fcntl
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from .locks import LOCK, acquire

Kind = Literal["runtime", "project", "module"]

LIMIT = 1 << 30
_SEAL = ".opwright-seal"
# Nothing else is ever removed, whichever folder OPWRIGHT_CACHE names.
_NAME = re.compile(r"(runtime|project|module)-[0-9a-f]{32}")


class Entry(NamedTuple):
    last_used: float
    kind: str
    size: int
    path: Path


def folder() -> Path:
    if chosen := os.environ.get("OPWRIGHT_CACHE"):
        return Path(os.path.expanduser(chosen)).absolute()  # noqa: PTH111
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "opwright")  # noqa: PTH111


def entry_for(kind: Kind, *inputs: object) -> Path:
    return folder() / f"{kind}-{digest(ascii(inputs).encode())}"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of_file(path: Path | str) -> str:
    """Empty for one that cannot be read."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return digest(file.readall())
    except OSError:
        return ""


def digest_of_files(*folders: Path) -> str:
    """Of the names and contents of what the folders hold, wherever they are."""
    return digest(ascii([_survey(each)[1] for each in folders]).encode())


def seal(entry: Path) -> None:
    """Vouch for the entry as it now is."""
    (entry / _SEAL).write_text("{} {}".format(*_survey(entry)))


def is_sound(entry: Path) -> bool:
    """Whether the entry is as it was sealed. Asking counts as using it."""
    try:
        os.utime(entry / LOCK)
        return (entry / _SEAL).read_bytes() == "{} {}".format(*_survey(entry)).encode()
    except OSError:
        return False


def empty(entry: Path) -> None:
    """Remove all but the lock, which the caller holds."""
    for path in entry.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name != LOCK:
            path.unlink()


def entries() -> list[Entry]:
    """From the least recently used to the most."""
    found = []
    for path in folder().glob("*-*"):
        if name := _NAME.fullmatch(path.name):
            with suppress(OSError):  # Another process is removing it.
                lock = path / LOCK
                used = (lock if lock.exists() else path).stat().st_mtime
                found.append(Entry(used, name[1], _size(path), path))
    return sorted(found)


def trim(limit: int = LIMIT) -> list[Entry]:
    """Remove the oldest entries that are not in use until the rest fit, and return the rest."""
    kept = entries()
    excess = sum(entry.size for entry in kept) - limit
    for entry in list(kept):
        if (excess > 0 or not limit) and remove(entry.path):
            excess -= entry.size
            kept.remove(entry)
    return kept


def remove(entry: Path) -> bool:
    """Unless it is in use."""
    try:
        descriptor = acquire(entry, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    try:
        empty(entry)
        (entry / LOCK).unlink()
        with suppress(OSError):  # Another process has begun it again.
            entry.rmdir()
    finally:
        os.close(descriptor)
    return True


def _size(entry: Path) -> int:
    try:
        return int((entry / _SEAL).read_bytes().split()[0])
    except (OSError, ValueError, IndexError):
        return sum(each.stat(follow_symlinks=False).st_size for each in _files(str(entry)))


def _survey(top: Path) -> tuple[int, str]:
    """The size of a folder's files, and their digest."""
    size, state = 0, hashlib.sha256()
    for each in _files(str(top)):
        with open(each, "rb", buffering=0) as file:  # noqa: PTH123
            data = file.readall()
        size += len(data)
        state.update(b"%s\0%d\0" % (os.fsencode(each.path[len(str(top)) :]), len(data)))
        state.update(data)
    return size, state.hexdigest()


def _files(top: str) -> Iterator[os.DirEntry[str]]:
    with os.scandir(top) as listing:
        found = sorted(listing, key=lambda each: each.name)
    for each in found:
        if each.name in (LOCK, _SEAL, "__pycache__"):
            continue
        if each.is_dir(follow_symlinks=False):
            yield from _files(each.path)
        elif each.is_file():
            yield each
