"""Other people's extensions: downloaded, never edited, and installed with or without a port."""

import os
import shutil
import sys
import tarfile
from pathlib import Path

import torch

from tests.scratch import Scratch

LIBRARIES = {
    "torch-discounted-cumsum": "1.1.0",
    "torchlpc": "0.7.2",
    "inplace-abn": "1.1.0",
    "pytorch-fast-transformers": "0.4.0",
    "torch-cluster": "1.6.3",
}
WORKLOADS = Path(__file__).parent / "workloads.py"
PIP = (sys.executable, "-m", "pip")
# Some look for nvcc, and then need a PyTorch that has CUDA.
_FOLDERS = os.environ["PATH"].split(os.pathsep)
CPU_ONLY = {
    "PATH": os.pathsep.join(each for each in _FOLDERS if not shutil.which("nvcc", path=each)),
    "LD_PRELOAD": "",
}


def download(requirement, folder, **variables):
    """Unpack its source distribution in a new folder, and return that as a project."""
    folder.mkdir(parents=True)
    command = [*PIP, "download", "--no-deps", "--no-build-isolation", "--no-binary=:all:"]
    Scratch(folder).run(*command, requirement, **CPU_ONLY, **variables)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder / "sources", filter="data")
    return Scratch(*(folder / "sources").iterdir())


def fetch(name, folder):
    return download(f"{name}=={LIBRARIES[name]}", folder)


def port(project):
    return project.run(sys.executable, "-m", "opwright", "port", **CPU_ONLY)


def install(project, **variables):
    """Return the folder that it is installed in."""
    site = project.root.parent.parent / "site"
    options = ["--no-deps", "--no-build-isolation", "--no-compile", "--target", site]
    project.run(*PIP, "install", *options, ".", **CPU_ONLY, **variables)
    return site


def run_workloads(name, site):
    """Return what each call of workloads.py gave."""
    Scratch(site).run(sys.executable, WORKLOADS, name, "results.pt", PYTHONPATH=str(site))
    return torch.load(site / "results.pt")
