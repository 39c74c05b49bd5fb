"""One small CUDA operator, generated and as a TORCH_LIBRARY one, for the `gpu` benchmark."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import torch
from torch.utils import cpp_extension

import opwright

SOURCE = Path(__file__).parent / "launched"
LIBRARY = Path(__file__).parent.parent / "build" / "benchmarks" / "launched_peer.so"


def build_ours() -> Any:
    schema, kernel = ((SOURCE / name).read_text() for name in ("native_functions.yaml", "ours.cu"))
    return opwright.load_inline("launched", schema, "", kernel).doubled


def build_peer(architecture: str = "native") -> Any:
    LIBRARY.parent.mkdir(parents=True, exist_ok=True)
    command = [
        shutil.which("nvcc") or f"{cpp_extension.CUDA_HOME}/bin/nvcc",
        str(SOURCE / "peer.cu"),
    ]
    command += ["-std=c++20", "-O3", "-shared", "-Xcompiler=-fPIC", f"-arch={architecture}"]
    command += ["--expt-relaxed-constexpr"]
    command += [f"-I{each}" for each in cpp_extension.include_paths()]
    command += [f"-L{each}" for each in cpp_extension.library_paths()]
    subprocess.run([*command, "-ltorch_cpu", "-lc10", "-lc10_cuda", "-o", LIBRARY], check=True)
    torch.ops.load_library(str(LIBRARY))
    return torch.ops.launched_peer.doubled.default
