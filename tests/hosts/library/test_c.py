"""The library and its header, as a C program and a build system meet them."""

import re
import shutil
import sys
from pathlib import Path

import pytest
import torch

from tests.scratch import Scratch

PROGRAM = Path(__file__).parent / "program.c"
STRICT = "-pedantic", "-Wall", "-Wextra", "-Werror"

# A failure shows its status, where 2 is a ValueError and 3 a TypeError.
EXPECTED = """\
scale: 20 400 60 800
bias: 20 300 40 500
transposed result: 10 30 200 400
repeated result: 2 scale(): result 0 has elements that share memory
offset result: 10 200 30 400
narrow result: 3 scale(): result 0 has dtype float16, expected float32
short result: 2 scale(): result 0 has shape (2,), expected (2, 2)
result with no memory: 2 scale(): result 0 has no storage
result over x: 2 scale(): result 0 shares memory with x
null result: 2 scale(): result 0 is null, and needs a tensor
null argument: 3 scale(): argument 0 must be a tensor
negative size: 2 scale(): argument 0 negative size -2 in shape (-2, 2)
contract: 2 scale(): weight has shape (4,), expected (d,) where d = 2, from x.shape[-1]
kernel: 2 an element is not positive
other memory: 4 10 18
other number: 2 8 18
other optional: 2 6 12
now overlapping: 2 scale(): result 0 shares memory with x
other strides: 1 6 15
now misaligned: 2 scale(): argument 0 is misaligned for float32: pass a copy
other dtype: 3
recalled: 2 0 0
recalled: 3 20 2
recalled: 4 30 3
channels last: 4 axes, 2 by 60, 3 by 1, 4 by 15, 5 by 3
data-dependent: 1 axes, -1 by -1
absent: -1 axes
present: 0 axes
refused inference: 2 first_half(): x has shape (4,), expected (2 * n, d)
list: 21 42
empty list: 63
null list: 3 accumulate_(): argument 2 must be a list
in place: -21 -42
absent result: 20
one place twice: 2 extremes(): result 1 shares memory with another result
values: (4, 5) a - True 0.1 float32 channels_last cpu -7
numbers: True bool 1.5 -2
kept: 3 4
after a failure: null
last copy: 3 -1 4 -1
survey: 5 4 0 float32 2
threads: 0 wrong
version: 1 deployed
no libtorch: 1 this process has not loaded libtorch_cpu.so
no CUDA: 2 use_stream(): the stream is on cuda:0, but this extension was built without CUDA
at exit: 4 9
refused at exit: 2 scale(): result 0 shares memory with x
"""


def test_a_c_program_needs_only_the_header_and_the_library(library, tmp_path):
    for each in (library, library.with_name("deployed.h")):
        shutil.copy(each, tmp_path)
    shell = Scratch(tmp_path)
    links = "-L.", "-Wl,-rpath,$ORIGIN", "-ldeployed", "-pthread"
    shell.run("cc", "-std=c99", *STRICT, "-I.", PROGRAM, *links, "-o", "program")
    assert shell.run("./program").stdout.splitlines() == EXPECTED.splitlines()


def test_the_binary_interface_is_still_that_of_version_1(library, tmp_path):
    options = "-std=c11", *STRICT, "-fsyntax-only", f"-I{library.parent}"
    assert Scratch(tmp_path).run("cc", *options, PROGRAM.with_name("version1.c")).stderr == ""


def test_the_header_takes_dlpacks_own_tensor_in_cpp(library, tmp_path):
    code = """
        #include <ATen/dlpack.h>
        #include "deployed.h"
        int call(DLManagedTensor* x) { return deployed_negate_(&x->dl_tensor); }
    """
    folders = f"-I{library.parent}", "-isystem", Path(torch.__file__).parent / "include"
    shell = Scratch(tmp_path).write({"user.cpp": code})
    assert shell.run("c++", *STRICT, "-fsyntax-only", *folders, "user.cpp").stderr == ""


def test_it_exports_its_entry_points_and_needs_only_the_system(deployed_project, library):
    listing = deployed_project.run("nm", "-D", "--defined-only", library).stdout
    header = library.with_name("deployed.h").read_text()
    declared = {*re.findall(r"^\w.* (deployed_\w+)\(", header, re.MULTILINE), "RegisterCustomOps"}
    assert {line.split()[-1] for line in listing.splitlines()} == declared
    needs = deployed_project.run("ldd", "-r", library)
    assert not re.search("undefined|python|torch|onnx", needs.stdout + needs.stderr)


def test_check_notes_what_a_host_will_lack(deployed_project):
    notes = deployed_project.opwright("check").stderr
    assert "'spell.number' with libtorch: the stable shim cannot pass the Scalar 's'" in notes
    assert "'itself' is not in the library: its result is a view" in notes


@pytest.mark.parametrize(
    ("names", "owner"), [(["a.b", "a_b"], "'a.b'"), (["last_error"], "the library itself")]
)
def test_a_c_name_is_never_shared(scratch, names, owner):
    schema = "".join(f"- func: {name}(int n) -> int\n" for name in names)
    project = scratch("lib", files={"native_functions.yaml": schema}, library=True)
    assert f"which belongs to {owner}" in project.opwright("generate", status=1).stderr


def test_no_other_project_gets_a_library(scratch):
    project = scratch("plain", files={"native_functions.yaml": "- func: f(int n) -> int\n"})
    project.opwright("generate")
    assert not [*project.root.glob("generated/library"), *project.root.rglob("plain.h")]


@pytest.mark.slow
@pytest.mark.packaging
def test_cmake_links_a_c_program_and_installs_a_dotted_packages_library(scratch):
    files = {
        "pyproject.toml": '[tool.opwright]\npackage = "outer.ops"\nlibrary = true\n',
        "outer/__init__.py": "",
        "native_functions.yaml": "- func: twice(int n) -> int\n",
        "csrc/twice.cpp": """
            #include "ops/twice.h"
            int64_t outer::ops::kernels::twice(int64_t n) { return 2 * n; }
        """,
        "main.c": """
            #include "outer_ops.h"
            int main(void) { int64_t n = 0; outer_ops_twice(21, &n); return (int)n; }
        """,
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.24...4.0)
            project(outer LANGUAGES C CXX)
            find_package(Opwright CONFIG REQUIRED)
            opwright_add_extension(ops)
            add_executable(main main.c)
            target_link_libraries(main PRIVATE ops_shared)
        """,
    }
    project = scratch("outer", files=files)
    folder = project.opwright("--cmake-dir").stdout.strip()
    options = f"-DOpwright_DIR={folder}", f"-DPython_EXECUTABLE={sys.executable}"
    project.run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", *options)
    project.run("cmake", "--build", "build")
    project.run("build/main", status=42)
    project.run("cmake", "--install", "build", "--prefix", "installed")
    installed = {each.name for each in (project.root / "installed/outer/ops").iterdir()}
    assert {"libouter_ops.so", "outer_ops.h"} <= installed
