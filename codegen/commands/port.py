"""``opwright port``: has a library that builds with `torch.utils.cpp_extension` drop libtorch."""

import argparse
import difflib
import itertools
import shutil
import sys
import tempfile
from pathlib import Path

from ..building.requirement import own_requirement, requirement_from
from ..errors import InputError, fault
from ..porting import build_files
from ..porting.entries import entry_text, renamed
from ..porting.reader import Binding, read_bindings
from ..porting.scan import calls_into_pytorch
from ..porting.trial import build_project
from ..schema import Diagnostics, load

_SETUP, _PYPROJECT, _SCHEMA = (
    Path("setup.py"),
    Path("pyproject.toml"),
    Path("native_functions.yaml"),
)
_HEADING = """\
# What the library binds. Give an entry a contract to use it under torch.compile and JAX, and then
# mark each tensor that it writes to as Tensor(a!).
"""
_NOT_SOURCES = shutil.ignore_patterns(".git", ".venv", "venv", ".tox", "__pycache__")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--requirement",
        metavar="SPEC",
        help="the path or URL from which the build gets Opwright; default: where this copy is from",
    )


def run(arguments: argparse.Namespace) -> int:
    if not _SETUP.is_file():
        raise fault("there is no setup.py here: run this in the library's top folder")
    given = arguments.requirement
    requirement = own_requirement() if given is None else requirement_from(given)
    before = {path: build_files.read(path) for path in (_SETUP, _PYPROJECT, _SCHEMA)}
    setup = build_files.ported_setup(before[_SETUP])
    build_files.ported_pyproject(before[_PYPROJECT], requirement, "")  # It may fail, and is quick.
    known = _declared_names()
    try:
        package, bindings, calls = _try(setup)
    except InputError as error:
        raise InputError(f"{error}\nNothing was changed.") from None
    after = {
        _SETUP: setup,
        _PYPROJECT: build_files.ported_pyproject(before[_PYPROJECT], requirement, package),
        _SCHEMA: _with_entries(before[_SCHEMA], known, bindings),
    }
    for path, text in after.items():
        if text != before[path]:
            _replace(path, before[path], text)
    if calls:
        print(f"PyTorch serves these at run time: {', '.join(calls)}.")
    print("It was ported already." if after == before else "Ported. Build it with `pip install .`")
    return 0


def _declared_names() -> set[str]:
    diagnostics = Diagnostics()
    schema = load([_SCHEMA] if _SCHEMA.exists() else [], diagnostics)
    diagnostics.raise_if_failed()
    return {each.signature.full_name for each in schema.operators}


def _try(setup: str) -> tuple[str, dict[str, Binding], list[str]]:
    """Build a copy. Return a name for its operators' package, its bindings, and its stubs."""
    print("Building a copy, to read its bindings.", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        copy = _copy_of_library(Path(scratch).resolve() / "copy")
        (copy / _SETUP).unlink()  # It may be a link.
        build_files.write(copy / _SETUP, setup)
        trial = build_project(copy, Path(tempfile.mkdtemp(dir=scratch)))
        package = (
            f"{trial.package}.operators" if trial.package else f"{min(trial.modules)}_operators"
        )
        calls = calls_into_pytorch(map(Path, trial.modules.values()))
        return package, read_bindings(trial.modules), calls


def _copy_of_library(parent: Path) -> Path:
    """With links to its neighbours, which may hold sources, and to its history, for its version."""
    here = Path.cwd()
    copy = shutil.copytree(here, parent / here.name, symlinks=True, ignore=_NOT_SOURCES)
    for path in (*here.parent.iterdir(), *here.glob(".git")):
        if path != here:
            (parent / path.relative_to(here.parent)).symlink_to(path)
    return copy


def _with_entries(text: str, known: set[str], bindings: dict[str, Binding]) -> str:
    schemas = {name: each.schema for name, each in bindings.items() if name not in known}
    entries = list(map(entry_text, renamed(schemas)))
    return build_files.appended(text, entries if text else [_HEADING, *entries])


def _replace(path: Path, before: str, after: str) -> None:
    """Keep the file as it was under a name that nothing has, and show the difference."""
    names = (Path(f"{path}.orig{number or ''}") for number in itertools.count())
    kept = next(name for name in names if not name.exists())
    if path.exists():
        shutil.copy2(path, kept)
    build_files.write(path, after)
    old = str(kept) if kept.exists() else "/dev/null"
    lines = difflib.unified_diff(
        before.splitlines(), after.splitlines(), old, str(path), n=1, lineterm=""
    )
    print(*lines, "", sep="\n")
