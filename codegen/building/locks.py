"""Locks on folders, which the system releases when their holder dies."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LOCK = ".opwright-lock"


def acquire(folder: Path, mode: int) -> int:
    """Create the folder if need be, lock it as ``flock`` would, and return the descriptor."""
    path = folder / LOCK
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        except FileNotFoundError:
            continue
        try:
            fcntl.flock(descriptor, mode)
        except BaseException:
            os.close(descriptor)
            raise
        # The last holder may have removed the folder, and a lock on its old file excludes nobody.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        os.close(descriptor)


@contextmanager
def exclusive(folder: Path, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Hold the folder. Should this process be killed, a child run with ``close_fds=False`` does."""
    try:
        descriptor = acquire(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        on_wait()
        descriptor = acquire(folder, fcntl.LOCK_EX)
    try:
        os.set_inheritable(descriptor, True)
        yield
    finally:
        # Closing alone would leave the lock with a compiler's server that inherited it.
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
