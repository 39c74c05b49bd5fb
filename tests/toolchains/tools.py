"""Other compilers and interpreters, from Debian's and conda-forge's packages."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from codegen.building.locks import exclusive
from tests.scratch import REPOSITORY, Scratch

PROBE = Path(__file__).parent / "probe"
ENVIRONMENTS = REPOSITORY / "build-toolchains"


def from_debian(program, package):
    """The program's path. Only root has it installed; anyone else is told what to install."""
    if not shutil.which(program) and os.geteuid() == 0 and shutil.which("apt-get"):
        with exclusive(ENVIRONMENTS):
            for words in (["update"], ["install", "-y", package]):
                subprocess.run(["apt-get", "-qq", *words], capture_output=True, check=False)
    return shutil.which(program) or pytest.skip(f"needs Debian's {package}")


def from_conda_forge(name, *packages):
    """The folder of programs of an environment that has these packages, which later runs reuse."""
    prefix = ENVIRONMENTS / name
    done = prefix / "packages.txt"
    with exclusive(ENVIRONMENTS):
        if not done.exists() or done.read_text() != " ".join(packages):
            micromamba = shutil.which("micromamba") or pytest.skip("needs micromamba")
            shutil.rmtree(prefix, ignore_errors=True)
            options = ["--yes", "--prefix", prefix, "--channel", "conda-forge"]
            Scratch(ENVIRONMENTS).run(micromamba, "create", *options, *packages)
            done.write_text(" ".join(packages))
    return prefix / "bin"


def new_probe(folder):
    """What `opwright new` makes, with operators added that use the rest of the runtime."""
    Scratch(folder).opwright("new", "probe")
    schema = folder / "probe/native_functions.yaml"
    entries = schema.read_text()
    shutil.copytree(PROBE, schema.parent, dirs_exist_ok=True)
    schema.write_text(entries + schema.read_text())
    return Scratch(schema.parent)
