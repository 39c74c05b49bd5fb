"""What a `setup.py` takes from `torch.utils.cpp_extension`, building without libtorch."""

import copy
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError

from ..emit.render import render
from ..errors import InputError
from ..paths import CSRC
from ..project import load_project
from . import compiling
from .headers import forwarding_headers, stub_headers, write_changed
from .operators import build_operators
from .scan import Scan

_LIBTORCH = ("c10", "c10_cuda", "torch", "torch_cpu", "torch_cuda", "torch_python")


class CppExtension(Extension):
    def __init__(self, name: str, sources: list[str], *arguments: Any, **options: Any) -> None:
        super().__init__(name, sources, *arguments, **options)
        self.language = "c++"
        self.libraries = [each for each in self.libraries if each not in _LIBTORCH]


class CUDAExtension(CppExtension):
    def __init__(self, name: str, sources: list[str], *arguments: Any, **options: Any) -> None:
        super().__init__(name, sources, *arguments, **options)
        # Some projects catch this, and go on without their CUDA part.
        if compiling.find_nvcc() is None:
            raise OSError(f"{name} needs nvcc, which is neither on PATH nor in CUDA_HOME")


class BuildExtension(build_ext):
    """Compiles the sources of all extensions side by side, and leaves the linking to setuptools."""

    no_python_abi_suffix = False
    last_flags: tuple[str, ...] = ()

    @classmethod
    def with_options(cls, no_python_abi_suffix: bool = False, **_: object) -> type:
        return type(cls.__name__, (cls,), {"no_python_abi_suffix": no_python_abi_suffix})

    def finalize_options(self) -> None:
        super().finalize_options()
        self.force = True  # setuptools knows nothing of headers, and would keep a stale module.
        left_out = CUDAExtension if os.environ.get("OPWRIGHT_CUDA") == "0" else ()
        self.extensions = [each for each in self.extensions or () if not isinstance(each, left_out)]

    def run(self) -> None:
        self.run_extensions()
        sources = self.get_finalized_command("build_py").get_package_dir("")  # type: ignore[attr-defined]
        prefix = Path(sources if self.inplace else self.build_lib).absolute()
        try:
            build_operators(self.modules(), Path(self.build_temp, "operators").absolute(), prefix)
        except InputError as error:
            raise CompileError(str(error)) from None

    def run_extensions(self) -> None:
        super().run()

    def modules(self) -> dict[str, str]:
        """The file of each ported one, by the name that imports it."""
        names = [each.name for each in self.extensions if isinstance(each, CppExtension)]
        return {self.get_ext_fullname(name): self.get_ext_fullpath(name) for name in names}

    def get_source_files(self) -> list[str]:
        """What a source distribution needs."""
        return [
            *super().get_source_files(),
            *map(str, filter(Path.exists, load_project(Path()).schemas)),
        ]

    def get_ext_filename(self, fullname: str) -> str:
        name = Path(super().get_ext_filename(fullname))  # type: ignore[no-untyped-call]
        return str(name.with_suffix("").with_suffix(".so") if self.no_python_abi_suffix else name)

    def build_extensions(self) -> None:
        self.compiled: dict[Path, list[str]] = {}
        # A library's own `build_extension` may still change an extension's sources or flags.
        if type(self).build_extension is BuildExtension.build_extension:
            self._compile([each for each in self.extensions if isinstance(each, CppExtension)])
        else:
            self.parallel = False  # They share headers and the runtime.
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        if not isinstance(ext, CppExtension):
            super().build_extension(ext)
            return
        objects = self._compile([ext])
        self.link(_linkable(ext, objects))
        if waits := compiling.standard_waits(self.get_ext_fullpath(ext.name)):
            source = render("porting/waits.cpp.jinja", waits=waits)
            wrappers = self._own_command(ext, f"{ext.name}.waits", source)
            _run_all(wrappers)
            linkable = _linkable(ext, [*wrappers, *objects])
            linkable.extra_link_args += [f"-Wl,--wrap={name}" for name in waits]
            self.link(linkable)

    def link(self, linkable: Extension) -> None:
        super().build_extension(linkable)

    @property
    def _folder(self) -> Path:
        return Path(self.build_temp, "opwright").absolute()

    def _compile(self, extensions: list[CppExtension]) -> list[Path]:
        """Return their objects, of which the runtime's is the last."""
        commands: dict[Path, list[str]] = {}
        for each in extensions:
            name = "".join(["runtime", *compiling.abi_flags(each)])
            commands |= self._commands(_with_cuda_folders(each))
            commands |= self._own_command(each, name, compiling.runtime_source())
        if new := {to: line for to, line in commands.items() if self.compiled.get(to) != line}:
            _write_headers(extensions, self._folder / "include")
            _run_all(new)
            self.compiled |= new
        return list(commands)

    def _own_command(self, extension: Extension, name: str, text: str) -> dict[Path, list[str]]:
        write_changed(self._folder, {f"{name}.cpp": text})
        source = str(self._folder / f"{name}.cpp")
        flags = compiling.runtime_flags(extension, self._folder / "include")
        return {self._folder / f"{name}.o": [*self._compiler(source), *flags, "-c", source]}

    def _commands(self, extension: Extension) -> dict[Path, list[str]]:
        # The command's own options may define macros too.
        macros = compiling.macro_flags(self.define or (), self.undef or ())
        return {
            self._folder / extension.name / f"{number}-{Path(source).name}.o": [
                *self._compiler(source),
                *macros,
                *compiling.source_flags(extension, source, self._folder / "include"),
                *(() if source.endswith(".cu") else self.last_flags),
                *("-c", source),
            ]
            for number, source in enumerate(map(str, extension.sources))
        }

    def _compiler(self, source: str) -> list[str]:
        python = [f"-I{folder}" for folder in self.include_dirs]
        if source.endswith(".cu"):
            return [compiling.find_nvcc() or "nvcc", *python]
        is_c = source.endswith(".c")
        command = self.compiler.compiler_so if is_c else self.compiler.compiler_so_cxx
        # Python's own flags ask for all debug information, which is a third of the compiler's work.
        # Lines are enough for a backtrace. The user or the library can still ask for more.
        is_asked = any("-g" in os.environ.get(name, "").split() for name in ("CFLAGS", "CXXFLAGS"))
        return [*("-g1" if each == "-g" and not is_asked else each for each in command), *python]


def scan_of(extensions: list[CppExtension]) -> Scan:
    scan = Scan()
    for extension in extensions:
        flags = compiling.own_flags(extension) + compiling.own_flags(extension, True)
        folders = [*extension.include_dirs, *(each[2:] for each in flags if each.startswith("-I"))]
        scan.add(map(Path, extension.sources), list(map(Path, folders)))
    return scan


def _write_headers(extensions: list[CppExtension], include: Path) -> None:
    scan = scan_of(extensions)
    write_changed(include / "torch_names", forwarding_headers(scan) | stub_headers(scan.words))
    (include / "opwright").unlink(missing_ok=True)
    (include / "opwright").symlink_to(CSRC)


def _with_cuda_folders(extension: CppExtension) -> CppExtension:
    if not isinstance(extension, CUDAExtension):
        return extension
    headers, libraries = compiling.cuda_folders(compiling.find_nvcc() or "nvcc")
    changed = copy.copy(extension)
    changed.include_dirs = [*extension.include_dirs, *headers]
    changed.library_dirs = [*extension.library_dirs, *libraries]
    changed.libraries = [*extension.libraries, "cudart_static", "rt"]
    return changed


def _linkable(extension: CppExtension, objects: list[Path]) -> Extension:
    """The same extension with its objects in place of its sources. The runtime's is the last."""
    changed = copy.copy(_with_cuda_folders(extension))
    *own, runtime = map(str, objects)
    changed.sources, changed.extra_compile_args = [], []
    changed.extra_objects = [*own, *extension.extra_objects, runtime]
    changed.extra_link_args = [*extension.extra_link_args, *compiling.link_flags(extension)]
    return changed


def _run_all(commands: dict[Path, list[str]]) -> None:
    """Go on past a failure, so that one run shows every error."""

    def run(target: Path) -> subprocess.CompletedProcess[str]:
        target.parent.mkdir(parents=True, exist_ok=True)
        command = [*commands[target], "-o", str(target)]
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False
        )

    jobs = int(os.environ.get("MAX_JOBS") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(jobs) as threads:
        results = list(threads.map(run, commands))
    sys.stderr.write("".join(each.stderr for each in results if each.returncode == 0))
    if failures := [each.stdout + each.stderr for each in results if each.returncode != 0]:
        raise CompileError("".join(failures))
