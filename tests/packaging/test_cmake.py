"""opwright_add_extension() in an existing project, driven by plain CMake and make."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.scratch import Scratch

pytestmark = pytest.mark.packaging

CMAKE = shutil.which("cmake", path=sysconfig.get_path("scripts")) or "cmake"
SOURCE = Path(__file__).parent / "existing"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Scratch(tmp_path_factory.mktemp("an old project "))
    shutil.copytree(SOURCE, project.root / "source")
    options = [f"-DPython_EXECUTABLE={sys.executable}", "-DCMAKE_BUILD_TYPE=Release"]
    project.run(CMAKE, "-S", "source", "-B", "build", "-G", "Unix Makefiles", *options)
    project.run(CMAKE, "--build", "build", "--parallel", os.cpu_count())
    return project


def test_program_calls_operators_with_no_python(project):
    values, error = project.run("build/program").stdout.splitlines()
    assert values == "60.5 61"
    assert "self has shape (2, 2)" in error
    assert "Py" not in project.run("nm", "--undefined-only", "build/program").stdout


def test_module_installs_and_uses_the_projects_library_and_flags(project):
    project.run(CMAKE, "--install", "build", "--prefix", project.root)
    assert project.python("from existing._C import *; print(ramp(3).total())") == "30.5"
    assert project.python("from existing._C import *; print(stepped(ramp(2)).total())") == "30.5"
    assert (project.root / "existing/_C.pyi").exists()


def test_source_tree_is_not_written_to(project):
    assert sorted(path.name for path in (project.root / "source").iterdir()) == sorted(
        path.name for path in SOURCE.iterdir()
    )


def test_build_alone_notices_an_edited_schema(project):
    project.edit("source/native_functions.yaml", "ramp(int n)", "ramp(int n=2)")
    project.run(CMAKE, "--build", "build", "--parallel", os.cpu_count())
    code = "from existing._C import *; print(ramp().tolist())"
    assert Scratch(project.root / "build/python").python(code) == "[0.0, 10.0]"


def test_two_libraries_and_opwright_share_a_process(project, scratch):
    kernel = """
        #include "ops/total.h"
        namespace other::kernels {
        int64_t total(const Tensor& self) { return self.numel(); }
        }
    """
    schema = "- func: total(Tensor self) -> int\n  variants: function, method\n"
    other = scratch("other", files={"native_functions.yaml": schema, "csrc/total.cpp": kernel})
    code = f"""
        import os, sys
        sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
        sys.path.append({str(project.root / "build/python")!r})
        import existing._C as existing, other, opwright

        x = existing.ramp(3)
        print(x.total(), other.total(x), other.from_dlpack(x).total())
        print(existing.total(opwright.ones(4)), opwright.from_dlpack(x).half().tolist())
        print(hasattr(x, "half"), hasattr(opwright.Tensor, "total"), isinstance(x, other.Tensor))
    """
    assert other.build().python(code).splitlines() == [
        "30.5 3 3",
        "4.5 [0.0, 10.0, 20.0]",
        "False False False",
    ]
