"""Runs clang-tidy on the given C++ and CUDA files, and through them on the headers they include.

Many of them belong to projects that only a test builds, so no compilation database lists them all.
Each gets the generated headers of the nearest native_functions.yaml above it instead.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The files of each of these are checked together, since their headers take most of the time.
APART = {ROOT / "csrc/toolkit/aten", ROOT / "csrc/porting/settings"}
RUNTIME = {*(ROOT / "csrc").iterdir(), *APART} - {ROOT / "csrc/ops"}
# Written against PyTorch's header names, which only a build leads to Opwright's.
PORTED = (ROOT / "tests/toolkit/aten/port", ROOT / "tests/porting/library")
# Only generated code includes these headers, so each is checked as a source would be.
BODY_HEADERS = {
    ROOT / "csrc/bodies" / name
    for name in ("cpu.h", "gpu/kernel.cuh", "gpu/run.h", "on_use.h", "toolkit_functions.h")
}
# Packages whose headers some file includes.
LIBRARIES = ("pybind11", "nanobind", "tvm_ffi", "torch", "jaxlib")


@cache
def project_flags(project: Path, work: Path) -> list[str]:
    generated = work / "generated" / project.relative_to(ROOT) / "output"
    command = [sys.executable, "-m", "opwright", "generate", "--out", str(generated)]
    subprocess.run(command, cwd=project, check=True, capture_output=True)
    return [f"-I{generated}", f"-I{project / 'csrc'}"]


def library_flags() -> list[str]:
    specs = filter(None, map(find_spec, LIBRARIES))
    folders = [Path(spec.origin).parent / "include" for spec in specs if spec.origin]
    folders.append(Path(sysconfig.get_path("include")))
    return [f"-isystem{folder}" for folder in folders]


def cuda_flags(file: Path) -> list[str]:
    if file.is_relative_to(ROOT / "tests/standin/runtime"):
        return [f"-I{ROOT / 'tests/standin/include'}"]
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    flags = [f"-isystem{toolkit / 'include'}", f"-isystem{toolkit / 'include/cccl'}"]
    if file.suffix in (".cu", ".cuh"):
        flags += ["-xcuda", "--cuda-host-only", f"--cuda-path={toolkit}", "-nocudalib"]
        flags += ["-Wno-unknown-cuda-version"]
        flags += ["-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]  # A PyTorch for the CPU lacks that file.
    return flags


def command_for(files: list[Path], work: Path) -> list[str]:
    """Check the first file, with the others included before it."""
    file, *others = files
    project = next(folder for folder in file.parents if (folder / "native_functions.yaml").exists())
    flags = [
        "-xc++",
        "-std=c++20",
        "-DOPWRIGHT_CLONES",
        f"-I{work / 'include'}",
        *project_flags(project, work),
    ]
    if file.name.endswith(".isa.cpp") or file == ROOT / "csrc/bodies/cpu.h":
        flags += ["-DOPWRIGHT_ISA=avx2", "-march=haswell"]
    if file.is_relative_to(ROOT / "csrc/porting"):
        flags.append("-DOPWRIGHT_PORTED")
    flags += [*library_flags(), *cuda_flags(file), f"-idirafter{work}"]
    flags += [f"-include{other}" for other in others]
    return ["clang-tidy", "--quiet", str(file), "--", *flags]


def units(files: list[Path]) -> list[list[Path]]:
    """Each part of the runtime goes in one run, and the rest a file at a time."""
    grouped: dict[Path, list[Path]] = {}
    for file in files:
        part = next((folder for folder in file.parents if folder in RUNTIME), None)
        grouped.setdefault(part if part and file.suffixes == [".cpp"] else file, []).append(file)
    return list(grouped.values())


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout, result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]]
    files = [file for file in files if file.suffix in (".cpp", ".cu") or file in BODY_HEADERS]
    files = [file for file in files if not any(map(file.is_relative_to, PORTED))]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        work = Path(folder)
        (work / "include").mkdir()
        (work / "include/opwright").symlink_to(ROOT / "csrc")
        # Clang's CUDA mode includes this, though a toolkit need not come with cuRAND.
        (work / "curand_mtgp32_kernel.h").touch()
        outcomes = list(pool.map(passes, [command_for(unit, work) for unit in units(files)]))
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
