"""Which GPUs a build holds code for, when the project does not say."""

import json
import re
import shutil
import sys
import sysconfig

import pytest

from tests.scratch import REPOSITORY

pytestmark = [
    pytest.mark.packaging,
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc"),
]

CMAKE = shutil.which("cmake", path=sysconfig.get_path("scripts")) or "cmake"
FILES = {"native_functions.yaml": "- func: one() -> int\n", "csrc/kernels.cu": ""}


def targets(project, *options):
    settings = [f"-DPython_EXECUTABLE={sys.executable}", f"-DOpwright_DIR={REPOSITORY / 'cmake'}"]
    settings += ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DOPWRIGHT_CUDA=1", *options]
    project.run(CMAKE, "-S", ".", "-B", "build", *settings, LD_PRELOAD="")
    steps = json.loads((project.root / "build" / "compile_commands.json").read_text())
    command = next(step["command"] for step in steps if step["file"].endswith("kernels.cu"))
    return set(",".join(re.findall(r"code=\[(.*?)\]", command)).split(","))


def test_a_wheel_has_machine_code_for_two_and_an_in_place_build_for_one(scratch):
    project = scratch("cards", files=FILES)
    assert targets(project) == {"compute_75", "sm_80", "sm_90", "compute_90"}
    assert len(targets(project, "-DOPWRIGHT_IN_PLACE=ON")) == 2
