"""Projects that tests create, build and import as a user would, and new interpreters."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent

CMAKE_LISTS = """\
cmake_minimum_required(VERSION 3.24...4.0)
project({package} LANGUAGES CXX)
find_package(Opwright CONFIG REQUIRED)
opwright_add_extension({package})
"""


def run_python(code, **options):
    """Run code in a new interpreter, in this process's folder and environment."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


class Scratch:
    """A project's folder. It builds without CUDA unless a call passes OPWRIGHT_CUDA="1"."""

    def __init__(self, root):
        self.root = Path(root)
        self.package = self.root.name

    def complete(self, **settings):
        """Add whichever of a project's standard files the folder lacks."""
        table = {"package": self.package, **settings}
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in table.items()]
        standard = {
            "CMakeLists.txt": CMAKE_LISTS.format(package=self.package),
            "pyproject.toml": "[tool.opwright]\n" + "".join(lines),
            f"{self.package}/__init__.py": "from ._exports import *\n",
        }
        return self.write({k: text for k, text in standard.items() if not (self.root / k).exists()})

    def write(self, files):
        """Write {relative path: text}, removing the text's common indentation."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text), encoding="utf-8")
        return self

    def edit(self, name, old, new):
        path = self.root / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *command, status=0, **variables):
        """Run a command in the project with extra environment variables, and check its status."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.root,
            env={**self._environment(), **variables},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        assert result.returncode == status, f"{command}\n{result.stdout}\n{result.stderr}"
        return result

    def opwright(self, *arguments, **options):
        # A sanitizer's runtime belongs in the process that imports the result, not in compilers.
        return self.run(sys.executable, "-m", "opwright", *arguments, LD_PRELOAD="", **options)

    def build(self, **options):
        self.opwright("build", **options)
        return self

    def python(self, code, **options):
        """Return what the code prints in a new interpreter, which sees the latest build."""
        return self.run(sys.executable, "-c", textwrap.dedent(code), **options).stdout.strip()

    def load(self):
        """Import the package into this process. An extension can be loaded only once."""
        sys.path.insert(0, str(self.root))
        try:
            return importlib.import_module(self.package)
        finally:
            sys.path.remove(str(self.root))

    def _environment(self):
        environment = {**os.environ, "OPWRIGHT_CUDA": "0"}
        if shutil.which("ccache"):
            # With paths relative to the project, a later run of the tests compiles nothing.
            environment["CCACHE_BASEDIR"] = str(self.root)
            environment["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
            environment["CMAKE_CUDA_COMPILER_LAUNCHER"] = "ccache"
        return environment
