"""Runs CMake and Ninja, for ``opwright build`` and for Opwright's own setup.py."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..errors import fault
from ..paths import CMAKE
from . import staleness
from .locks import exclusive

_OUR_MESSAGE = "-- Opwright: "
# What CMake adds after the generator has already explained its failure.
_CALL_STACK = re.compile(r"^CMake Error at .*\n  Opwright could not generate(?s:.*)", re.MULTILINE)


@contextmanager
def one_at_a_time(binary: Path) -> Iterator[None]:
    """Hold a build folder, whose records Ninja does not guard against a second Ninja."""
    with exclusive(binary, lambda: print(f"Waiting for another build in {binary}.", flush=True)):
        yield


def configure(
    source: Path,
    binary: Path,
    *,
    in_place: bool,
    options: Sequence[str] = (),
    status: TextIO | None = None,
    messages: TextIO | None = None,
) -> None:
    """Generate the project's code and its build files.

    Whether CUDA is on goes to ``status``, or stdout, and diagnostics to ``messages``, or stderr.
    """
    extra = [*shlex.split(os.environ.get("CMAKE_ARGS", "")), *options]
    command = [
        *(_program("cmake"), "-S", str(source), "-B", str(binary), "-G", "Ninja"),
        f"-DCMAKE_MAKE_PROGRAM={_program('ninja')}",
        f"-DPython_EXECUTABLE={sys.executable}",
        f"-DOpwright_DIR={CMAKE}",
        f"-DOPWRIGHT_IN_PLACE={'ON' if in_place else 'OFF'}",
        "-DCMAKE_BUILD_TYPE=Release",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        *extra,
    ]
    # CMake's cache outlives a moved project and a withdrawn option, so those start it afresh.
    compiler = [os.environ.get(name) for name in ("CXX", "CXXFLAGS", "CUDAFLAGS", "LDFLAGS")]
    identity = ascii([str(source), str(CMAKE), extra, compiler])
    stamp = binary / "opwright-configuration.txt"
    if not stamp.exists() or stamp.read_text() != identity:
        command.append("--fresh")
    result = subprocess.run(
        command, capture_output=True, errors="replace", close_fds=False, check=False
    )
    if (binary / "CMakeCache.txt").exists():
        stamp.write_text(identity)
    for line in result.stdout.splitlines():
        if line.startswith(_OUR_MESSAGE):
            print(line.removeprefix(_OUR_MESSAGE), file=status, flush=True)
    (messages or sys.stderr).write(_CALL_STACK.sub("", result.stderr))
    if result.returncode:
        raise fault("the project could not be configured")


def build(binary: Path) -> None:
    """Compile what has changed. The compiler's messages go to stderr."""
    with _with_stale_objects_removed(binary):
        _cmake("build", binary)


def build_lines(binary: Path) -> Iterator[str]:
    """As ``build``, but yield what Ninja and the compilers print, as they print it."""
    with (
        _with_stale_objects_removed(binary),
        subprocess.Popen(
            [_program("cmake"), "--build", str(binary)],
            env={**os.environ, "NINJA_STATUS": "[%f/%t] ", "CLICOLOR_FORCE": "0"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            close_fds=False,
        ) as process,
    ):
        yield from process.stdout or ()
    if process.returncode:
        raise fault("the build failed")


def files_read(binary: Path) -> dict[str, list[str]]:
    """The source and headers that went into each object. Paths start from the build folder."""
    listing = subprocess.check_output([_program("ninja"), "-C", str(binary), "-t", "deps"])
    records = re.findall(r"(?m)^(\S.*): #deps .*\n((?:    .*\n)*)", os.fsdecode(listing))
    return {output: [line[4:] for line in lines.splitlines()] for output, lines in records}


def install(binary: Path, prefix: Path) -> None:
    """Copy the extension and the generated Python files to ``prefix/<package>``."""
    _cmake("install", binary, "--prefix", str(prefix))


@contextmanager
def _with_stale_objects_removed(binary: Path) -> Iterator[None]:
    start = time.time_ns()
    staleness.remove_stale_objects(binary)
    try:
        yield
    finally:
        staleness.record(binary, files_read(binary), start)


def _cmake(step: str, binary: Path, *options: str) -> None:
    command = [_program("cmake"), f"--{step}", str(binary), *options]
    if subprocess.run(command, stdout=sys.__stderr__, close_fds=False, check=False).returncode:
        raise fault(f"the {step} failed")


def _program(name: str) -> str:
    """Prefer the copy installed beside Opwright, whose environment need not be activated."""
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if not found:
        raise fault(f"{name} was not found; `pip install {name}` provides it")
    return found
