"""The commands that compile a ported library's sources, and the runtime that it links."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import pybind11
from setuptools import Extension

from ..paths import CSRC

# All of Opwright that a ported library links. The linker drops what of it the library never calls.
_RUNTIME = (
    "porting/extension/native_views.h",
    *("core/tensor/*.cpp", "core/numeric/*.cpp", "core/device/device.cpp"),
    *(f"core/platform/{name}.cpp" for name in ("error", "float_text", "nested_release")),
    *("core/call/dispatch.cpp", "core/dlpack.cpp"),
    *("toolkit/views.cpp", "toolkit/reshape.cpp", "toolkit/aten/*.cpp"),
    *("python/interpreter/ref.cpp", "python/interpreter/errors.cpp", "python/exchange/capsule.cpp"),
    *("porting/bridge/*.cpp", "porting/extension/*.cpp"),
)
_RUNTIME_FLAGS = ("-O1", "-g0", "-fvisibility=hidden", "-ffunction-sections", "-fdata-sections")
# PyTorch gives these to nvcc, and kernels' overloads resolve as they do because of them.
_NVCC_FLAGS = (
    *("-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__"),
    *("-D__CUDA_NO_BFLOAT16_CONVERSIONS__", "-D__CUDA_NO_HALF2_OPERATORS__"),
    *("--expt-relaxed-constexpr", "-Xcompiler=-fPIC"),
)
_PORTED = ("-std=c++20", "-DOPWRIGHT_PORTED")
_EXTENSION = CSRC / "porting" / "extension"


def find_nvcc() -> str | None:
    home = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    paths = [*([f"{home}/bin"] if home else []), os.environ.get("PATH", ""), "/usr/local/cuda/bin"]
    return shutil.which("nvcc", path=os.pathsep.join(paths))


@cache
def cuda_folders(nvcc: str) -> tuple[list[str], list[str]]:
    """Where nvcc itself looks for headers and for libraries."""
    command = [nvcc, "--dryrun", "nothing.cu"]
    plan = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    headers, libraries = (
        re.findall(r'"([^"]+)"', " ".join(re.findall(rf"^#\$ {name}=(.*)", plan, re.MULTILINE)))
        for name in ("(?:SYSTEM_)?INCLUDES", "LIBRARIES")
    )
    return (
        [each.removeprefix("-I") for each in headers if each != "-isystem"],
        [each.removeprefix("-L") for each in libraries if not each.endswith("stubs")],
    )


def runtime_source() -> str:
    paths = [path for pattern in _RUNTIME for path in sorted(CSRC.glob(pattern))]
    return "".join(f'#include "opwright/{path.relative_to(CSRC)}"\n' for path in paths)


def runtime_flags(extension: Extension, include: Path) -> list[str]:
    return [*_PORTED, *_RUNTIME_FLAGS, *abi_flags(extension), "-isystem", str(include)]


def abi_flags(extension: Extension) -> list[str]:
    """Those that its runtime must share. libstdc++'s change the layout of strings and vectors."""
    given = macro_flags(extension.define_macros, extension.undef_macros) + own_flags(extension)
    limited = ["-DPy_LIMITED_API=0x030B0000"] * bool(extension.py_limited_api)
    return [*limited, *(each for each in given if each.startswith("-D_GLIBCXX_"))]


def macro_flags(defined: Iterable[tuple[str, str | None]], undefined: Iterable[str]) -> list[str]:
    definitions = (name if to is None else f"{name}={to}" for name, to in defined)
    return [*(f"-D{each}" for each in definitions), *(f"-U{each}" for each in undefined)]


def standard_waits(module: str) -> list[str]:
    """The symbols by which it waits inside the C++ library, as for a thread or a future."""
    command = ["nm", "--dynamic", "--undefined-only", module]
    symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.findall(r" U (_ZNK?St\w*(?:wait|join)\w*)", symbols)


def source_flags(extension: Extension, source: str, include: Path) -> list[str]:
    """The extension's own, and then ours."""
    is_cuda = source.endswith(".cu")
    flags = [f"-I{folder}" for folder in extension.include_dirs]
    flags += macro_flags(extension.define_macros, extension.undef_macros)
    own = [each for each in own_flags(extension, is_cuda) if not re.match(r"--?std[= ]", each)]
    if source.endswith(".c"):
        return [*flags, *own]
    if is_cuda:
        flags = [*_NVCC_FLAGS, *flags, *_architectures(own)]
    for folder in (include / "torch_names", include, pybind11.get_include()):
        flags += ["-isystem", str(folder)]
    name = f"-DTORCH_EXTENSION_NAME={extension.name.rpartition('.')[2]}"
    return [*flags, *own, *_PORTED, name, "-DTORCH_API_INCLUDE_EXTENSION_H"]


def own_flags(extension: Extension, is_cuda: bool = False) -> list[str]:
    """PyTorch takes one list for both compilers, or one for each."""
    given: Sequence[str] | dict[str, Sequence[str]] = extension.extra_compile_args
    flags = given.get("nvcc" if is_cuda else "cxx", ()) if isinstance(given, dict) else given
    # It joins them into a shell's command, so that one item may be several flags.
    return shlex.split(" ".join(flags))


def link_flags(extension: Extension) -> list[str]:
    runtime = "".join(path.read_text(encoding="utf-8") for path in sorted(_EXTENSION.glob("*.cpp")))
    wrapped = re.findall(r"^OPWRIGHT_WRAP\(\w+, (\w+)", runtime, re.MULTILINE)
    # libtorch brought OpenMP with it, so few libraries link it themselves.
    uses_openmp = "-fopenmp" in " ".join(own_flags(extension) + own_flags(extension, True))
    return [
        *(f"-Wl,--wrap={name}" for name in wrapped),
        *("-Wl,--gc-sections", f"-Wl,--version-script={_EXTENSION / 'exports.map'}"),
        *("-ldl", "-pthread", *["-fopenmp"] * uses_openmp),
    ]


def _architectures(own: list[str]) -> list[str]:
    """Those of the library's flags, or of TORCH_CUDA_ARCH_LIST, or else of this machine."""
    if any("arch" in flag or "gencode" in flag for flag in own):
        return []
    flags = []
    listed = os.environ.get("TORCH_CUDA_ARCH_LIST", "")
    for major, minor, ptx in re.findall(r"(\d+)\.(\d[af]?)(\+PTX)?", listed):
        targets = ("sm", "compute") if ptx else ("sm",)
        flags += [
            f"-gencode=arch=compute_{major}{minor},code={to}_{major}{minor}" for to in targets
        ]
    return flags or (["-arch=native"] if shutil.which("nvidia-smi") else [])
