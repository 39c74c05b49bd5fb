"""The ``opwright`` command: chooses a command, runs it and turns its outcome into a status."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import NoReturn

from .errors import InputError, fault
from .paths import CMAKE

# Each is a module of `commands`, imported only when chosen so that start-up stays short.
_COMMANDS = {
    "new": ("new", "create a project that builds and passes its tests"),
    "generate": ("generate", "write the C++, CUDA and Python code for the schemas"),
    "build": ("build", "generate, then compile the extension in place"),
    "check": ("check", "validate the schemas"),
    "explain": ("explain", "say how a body's loops run, or print its gradient"),
    "diff": ("diff", "list what changed for callers between two schema files"),
    "export": ("export", "print the schemas as JSON"),
    "import": ("import_", "print YAML entries for existing schema strings"),
    "port": ("port", "have a PyTorch extension build without libtorch"),
    "cache": ("cache", "show or clear the cache of compiled work"),
}


def run_process() -> NoReturn:
    """Run the command line as the whole of this process."""
    # The model is many small objects that live until exit: looking for cycles among them, as they
    # are made and again at shutdown, takes a tenth of the time and frees nothing.
    gc.disable()
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What the commands print is the content of files, which are UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    parser = _parser(chosen=words[0] if words else None)
    arguments = parser.parse_args(words)
    if arguments.cmake_dir:
        print(CMAKE)
        return 0
    if "run" not in arguments:
        parser.error(f"choose a command: {', '.join(_COMMANDS)}")
    return exit_status(lambda: arguments.run(arguments))


def exit_status(command: Callable[[], int]) -> int:
    """Run a command, reporting what is not a fault of ours without a traceback."""
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has gone, as `head` does; the flush at exit must not fail as well.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(fault(error.strerror or str(error), error.filename or "opwright"), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="opwright", description="Turn operator schemas and kernels into a Python extension."
    )
    parser.add_argument(
        "--cmake-dir", action="store_true", help="print the folder for find_package(Opwright)"
    )
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, (module_name, summary) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f".commands.{module_name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser
