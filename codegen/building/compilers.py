"""Tells one compiler from another, without running it."""

import os
import shutil
from collections.abc import Iterable

# A compiler reads these itself.
_VARIABLES = (
    *("CPATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX", "COMPILER_PATH"),
    *("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"),
)


def identity(program: str, flags: Iterable[str] = ()) -> list[object]:
    """What decides the compiler's output, besides its flags and the files that it reads."""
    # Every namesake on PATH, since the first may be a wrapper such as ccache that calls the next.
    name = os.path.basename(program)  # noqa: PTH119
    found = [shutil.which(program), *(shutil.which(name, path=at) for at in os.get_exec_path())]
    stats = [os.stat(path) for path in found if path]  # noqa: PTH116
    files = list(dict.fromkeys((each.st_size, int(each.st_mtime)) for each in stats))
    # Several machines may share a home folder.
    machine = os.uname().nodename if any("native" in flag for flag in flags) else None
    return [name, files, machine, [os.environ.get(variable) for variable in _VARIABLES]]
