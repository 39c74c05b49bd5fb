"""Links a second copy of a built package, with its CUDA sources compiled for the stand-in.

Everything else is the objects of the project's own build, which are the same with or without CUDA.
"""

import fcntl
import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import pytest

from tests.sanitizers import SANITIZED

HERE = Path(__file__).resolve().parent
BACKEND = HERE.parents[1] / "csrc" / "cuda"
# Real CUDA, and the list of exports, which would hide the hooks that tests call through ctypes.
LEFT_OUT = re.compile(
    r"\.cu\.o$|/opwright_cuda\.dir/|cudart|cudadevrt|--dependency-file|--version-script"
)
# A unit that only a device should see defines the functions of an author's source again.
AS_ONE = ["-Wl,--allow-multiple-definition"]
RULES = """\
builddir = standin
rule compile
  command = $run
  depfile = $out.d
  deps = gcc
rule link
  command = $run
"""


@dataclass(frozen=True)
class Mutation:
    """A fault to plant: `old` becomes `new` in a copy of one source file."""

    name: str
    source: Path
    old: str
    new: str = ""

    def write(self, folder):
        text = self.source.read_text(encoding="utf-8")
        assert text.count(self.old) == 1, f"{self.source} must hold {self.old!r} once"
        return _write_if_changed(folder / self.source.name, text.replace(self.old, self.new))


def build_package(root, package, sources=(), mutation=None):
    """Return a folder to import `package` from. `opwright build` must have run in `root`."""
    if SANITIZED:
        pytest.skip("sanitizers cannot follow the stand-in's protected memory and switched stacks")
    build = Path(root).resolve() / "build"
    folder = build / "standin" / (mutation.name if mutation else "intact")
    (folder / package).mkdir(parents=True, exist_ok=True)
    with (build / "standin" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        compiler, linker, extension = _read_commands(build)
        files = [*_cuda_sources(build.parent), *sources]
        if mutation:
            files[files.index(mutation.source)] = mutation.write(folder)
        plan = _plan(files, compiler, linker, folder / package / extension.name, build)
        _ninja(build, "-f", _write_if_changed(folder / "build.ninja", plan))
        _link_python_files(extension, folder / package)
    return folder


def _cuda_sources(root):
    patterns = [
        (HERE, "runtime/*.cpp"),
        (BACKEND, "**/*.cpp"),
        (BACKEND, "**/*.cu"),
        (root, "csrc/**/*.cu"),
        (root, "generated/units/**/*.cu"),
    ]
    found = (path for folder, pattern in patterns for path in sorted(folder.glob(pattern)))
    return list(dict.fromkeys(found))


def _read_commands(build):
    """How the build compiles the package's C++, how it links, and the extension that it makes."""
    steps = json.loads(_ninja(build, "-t", "compdb"))
    compiling = next(step for step in steps if re.search(r"units/dispatch\w*\.cpp$", step["file"]))
    linking = next(
        step for step in steps if step["command"] and re.search(r"/_C\.[^/]*so$", step["output"])
    )
    compiler = shlex.split(compiling["command"])
    chain = groupby(shlex.split(linking["command"]), lambda word: word == "&&")
    linker = next(words for words in (list(group) for _, group in chain) if "-shared" in words)
    del linker[linker.index("-o") : linker.index("-o") + 2]
    return (
        compiler[: compiler.index("-MD")],
        [word for word in linker if not LEFT_OUT.search(word)],
        build / linking["output"],
    )


def _plan(files, compiler, linker, extension, build):
    """The text of a Ninja file."""
    quiet = ["-Wno-unknown-pragmas", "-O1"]
    compiler = [*compiler, f"-I{HERE / 'include'}", *quiet]
    translate = HERE / "translate.py"
    text, objects = RULES, []
    for source in files:
        output = build / "standin" / "objects" / f"{source.relative_to(source.anchor)}.o"
        objects.append(output)
        if source.suffix == ".cu":
            command = [sys.executable, translate, source, output, *compiler]
            text += _step("compile", output, [source, translate], command)
        else:
            command = [*compiler, "-MD", "-MF", f"{output}.d", "-c", source, "-o", output]
            text += _step("compile", output, [source], command)
    reused = [word for word in linker if word.endswith(".o")]
    return text + _step(
        "link", extension, objects + reused, [*linker, *objects, *AS_ONE, "-o", extension]
    )


def _step(rule, output, inputs, command):
    paths = [re.sub(r"([$ :])", r"$\1", str(path)) for path in [output, *inputs]]
    run = shlex.join(map(str, command)).replace("$", "$$")
    return f"build {paths[0]}: {rule} {' '.join(paths[1:])}\n  run = {run}\n"


def _ninja(build, *arguments):
    cache = (build / "CMakeCache.txt").read_text(encoding="utf-8")
    program = re.search(r"^CMAKE_MAKE_PROGRAM:\w+=(.*)$", cache, re.MULTILINE)[1]
    result = subprocess.run(
        [program, *arguments],
        cwd=build,
        env={**os.environ, "CCACHE_BASEDIR": str(build.parent), "LD_PRELOAD": ""},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def _link_python_files(extension, folder):
    for path in folder.iterdir():
        if path.is_symlink():
            path.unlink()
    for path in extension.parent.iterdir():
        if path.name != "__pycache__" and not path.match("_C.*so"):
            (folder / path.name).symlink_to(path)


def _write_if_changed(path, text):
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")
    return path
