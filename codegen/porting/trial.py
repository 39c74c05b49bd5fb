"""Builds a library's extensions quickly in a scratch folder, to learn what they need and bind."""

import json
import os
import runpy
import shlex
import subprocess
import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import setuptools
from setuptools.errors import CompileError, LinkError

from ..cli import exit_status
from ..errors import InputError, fault
from .extension import BuildExtension, CppExtension, scan_of
from .obstacles import obstacles
from .reader import step_command

_QUICK = ("-O0", "-g0", "-w")
# The other arguments of `setup` that bear on its extensions.
_BUILD_SETTINGS = ("ext_package", "include_dirs", "libraries", "options")


class Trial(NamedTuple):
    package: str  # its first, or ""
    modules: dict[str, str]  # the file of each


class _PartialBuild(BuildExtension):
    """For one file of a library: what the others define is left null."""

    last_flags = _QUICK

    def link(self, linkable: setuptools.Extension) -> None:
        for each in linkable.extra_objects[:-1]:
            subprocess.run(["objcopy", "--weaken", each], check=True)
        super().link(linkable)


def build_file(source: Path, flags: Iterable[str], folder: Path) -> dict[str, str]:
    extension = CppExtension("imported", [str(source)], extra_compile_args=[shlex.join(flags)])
    settings = {"ext_modules": [extension], "cmdclass": {"build_ext": _PartialBuild}}
    return _build(setuptools.Distribution(settings), folder)


def build_project(root: Path, folder: Path) -> Trial:
    """`root` is a copy, since its setup.py is run."""
    command = step_command("trial", folder)
    result = subprocess.run(
        command, cwd=root, capture_output=True, text=True, errors="replace", check=False
    )
    if result.returncode != 0:
        raise InputError(result.stderr.replace(f"{root}{os.sep}", "").rstrip())
    return Trial(*json.loads((folder / "trial.json").read_text(encoding="utf-8")))


def main() -> int:
    warnings.simplefilter("ignore")  # Those of setuptools would bury the reason for a refusal.
    return exit_status(lambda: _try_project(Path(sys.argv[1])))


def _try_project(folder: Path) -> int:
    settings = _settings_of_setup()
    extensions = settings.get("ext_modules") or []
    if strays := [each.name for each in extensions if "torch" in each.libraries]:
        raise fault(
            f"{', '.join(strays)} would still link libtorch: where it is declared, import from "
            "opwright.cpp_extension in place of torch.utils.cpp_extension",
            "setup.py",
        )
    ported = [each for each in extensions if isinstance(each, CppExtension)]
    if not ported:
        raise fault("on this machine it declares no CppExtension or CUDAExtension", "setup.py")
    command = settings.get("cmdclass", {}).get("build_ext", object)
    if not issubclass(command, BuildExtension):
        raise fault("its 'build_ext' command is not BuildExtension, or derived from it", "setup.py")
    packages = [each for each in settings.get("packages") or [] if not each.startswith("test")]
    # The library's own command may add flags that its sources need.
    quick = type(command.__name__, (command,), {"last_flags": _QUICK})
    others = {name: settings[name] for name in _BUILD_SETTINGS if name in settings}
    distribution = setuptools.Distribution(
        {**others, "ext_modules": ported, "cmdclass": {"build_ext": quick}}
    )
    if Path("setup.cfg").exists():
        distribution.parse_config_files(["setup.cfg"], ignore_option_errors=True)
    modules = _build(distribution, folder)
    if not modules:
        raise fault("it declares only CUDAExtensions, which OPWRIGHT_CUDA=0 leaves out", "setup.py")
    homes = [name.partition(".")[0] for name in modules if "." in name]
    trial = Trial(next(iter([*homes, *sorted(packages)]), ""), modules)
    (folder / "trial.json").write_text(json.dumps(trial), encoding="utf-8")
    return 0


def _settings_of_setup() -> dict[str, Any]:
    """What setup.py passes to `setup`."""
    # This process has the generator under another name, and must not load a second copy.
    sys.modules["opwright.codegen.porting.extension"] = sys.modules[CppExtension.__module__]
    settings: dict[str, Any] = {}
    setuptools.setup = lambda **given: settings.update(given)  # type: ignore[assignment]
    sys.path.insert(0, str(Path.cwd()))
    sys.argv = ["setup.py", "build_ext"]
    try:
        runpy.run_path("setup.py", run_name="__main__")
    except (Exception, SystemExit) as error:
        raise fault(f"running it raised {type(error).__name__}: {error}", "setup.py") from error
    return settings


def _build(distribution: setuptools.Distribution, folder: Path) -> dict[str, str]:
    build: Any = distribution.get_command_obj("build_ext")
    build.build_lib, build.build_temp = str(folder / "lib"), str(folder / "temp")
    build.inplace = False
    build.ensure_finalized()
    try:
        if distribution.has_c_libraries():
            distribution.run_command("build_clib")
        build.run_extensions()
    except (CompileError, LinkError) as error:
        raise InputError("\n".join(obstacles(scan_of(build.extensions), str(error)))) from None
    return dict(build.modules())
