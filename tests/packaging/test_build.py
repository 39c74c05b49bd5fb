"""`opwright build` in a new project, as its schema and kernels are edited."""

import re
import shutil
import signal
import sys
import textwrap

import pytest

from tests.scratch import Scratch

pytestmark = pytest.mark.packaging

COUNT = """
- func: count(Tensor self, int times=1) -> int
  variants: function, method
"""
KERNEL = """
#include "ops/count.h"
namespace edited::kernels {
int64_t count(const Tensor& self, int64_t times) { return self.numel() * times; }
}
"""
PRELUDE = "import edited, numpy, warnings\nx = edited.from_dlpack(numpy.zeros(3))\n"


def new_project(tmp_path_factory, name):
    parent = Scratch(tmp_path_factory.mktemp("my, projects "))
    parent.opwright("new", name)
    return Scratch(parent.root / name)


def compiled(result):
    return re.findall(r"Building \w+ object (.*)", result.stderr)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = new_project(tmp_path_factory, "edited")
    project.schema = (project.root / "native_functions.yaml").read_text()
    project.report = project.opwright("build").stdout
    return project


@pytest.fixture
def project(built):
    """The built project, with one more operator and its kernel written but not yet built."""
    return built.write({"native_functions.yaml": built.schema + COUNT, "csrc/a/count.cpp": KERNEL})


def test_new_project_passes_its_tests(built):
    assert " passed" in built.run(sys.executable, "-m", "pytest").stdout


def test_build_says_why_cuda_is_off(built):
    assert "CUDA is off (OPWRIGHT_CUDA=0)" in built.report


def test_unchanged_project_compiles_nothing(built):
    built.build()
    assert compiled(built.opwright("build")) == []
    built.opwright("generate", "--check")


def test_entry_and_kernel_give_a_function_and_a_method(project):
    project.build()
    assert project.python(PRELUDE + "print(edited.count(numpy.zeros(4)), x.count(2))") == "4 6"


def test_new_default_and_deprecated_keyword_need_only_the_schema(project):
    project.build()
    project.edit("native_functions.yaml", "times=1", "times=5")
    project.edit("native_functions.yaml", "method\n", "method\n  deprecated_kwargs: {n: times}\n")
    rebuilt = compiled(project.opwright("build"))
    code = """
with warnings.catch_warnings(record=True) as caught:
    print(x.count(), x.count(n=2), *(warning.category.__name__ for warning in caught))
"""
    assert project.python(PRELUDE + code) == "15 6 DeprecationWarning"
    assert rebuilt
    assert not [name for name in rebuilt if "include/opwright" in name]


def test_a_source_replaced_by_an_older_file_is_compiled(project):
    project.write({"older.txt": KERNEL.replace("* times", "* times + 7")}).build()
    project.run("mv", "older.txt", "csrc/a/count.cpp")
    assert project.build().python(PRELUDE + "print(x.count())") == "10"


def test_a_new_header_that_hides_another_is_read_and_hidden_folders_are_not(project):
    source = '#include "more.h"' + KERNEL.replace("* times", "* times + kMore")
    project.write({"csrc/more.h": "const int kMore = 1;", "csrc/a/count.cpp": source}).build()
    project.write({"csrc/a/more.h": "const int kMore = 7;"})
    project.write({"csrc/a/.ipynb_checkpoints/count-checkpoint.cpp": KERNEL})
    assert project.build().python(PRELUDE + "print(x.count())") == "10"


def test_reloading_says_to_restart_only_after_a_rebuild(project):
    code = """
        import edited, importlib, subprocess, sys
        importlib.reload(edited)
        open("csrc/a/count.cpp", "a").write("int more;")
        subprocess.run([sys.executable, "-m", "opwright", "build"], check=True)
        print("rebuilt")
        importlib.reload(edited)
    """
    result = project.build().run(sys.executable, "-c", textwrap.dedent(code), status=1)
    assert "rebuilt" in result.stdout
    assert "ImportError: edited has been rebuilt: restart Python" in result.stderr


def test_assertions_and_openmp_work_in_the_authors_sources(project):
    body = """assert(times < 4);
        int threads = 0;
        #pragma omp parallel num_threads(2) reduction(+ : threads)
        ++threads;
        return threads + 0 * self"""
    source = "#include <cassert>" + KERNEL.replace("return self", body)
    project.write({"csrc/a/count.cpp": source}).build()
    assert project.python(PRELUDE + "print(x.count())") == "2"
    forked = """
        import multiprocessing
        def count(): return x.count()
        count()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(count).get(timeout=60), count())
    """
    assert project.python(PRELUDE + textwrap.dedent(forked)) == "2 2"
    aborted = project.run(sys.executable, "-c", PRELUDE + "x.count(9)", status=-signal.SIGABRT)
    assert "times < 4" in aborted.stderr


def test_a_library_of_the_authors_is_kept_and_then_ours_links(tmp_path_factory):
    project = new_project(tmp_path_factory, "shipped")
    project.edit("pyproject.toml", "[tool.opwright]\n", "[tool.opwright]\nlibrary = true\n")
    theirs = project.root / "shipped/libshipped.so"
    theirs.write_text("the author's")
    assert "libshipped.so: error: this file is not" in project.opwright("build", status=1).stderr
    assert theirs.read_text() == "the author's"
    theirs.unlink()
    project.build().build()
    with (project.root / "native_functions.yaml").open("a") as schema:
        schema.write("\n- func: unwritten(Tensor x) -> Tensor\n")
    project.opwright("build", status=1)
    assert not theirs.exists()  # It would not be what the new header declares.


def test_missing_kernel_fails_the_build_by_name_and_the_old_extension_goes(project):
    (project.root / "csrc/a/count.cpp").unlink()
    project.edit("native_functions.yaml", "times=1", "times=2")
    assert "edited::kernels::count(" in project.opwright("build", status=1).stderr
    report = project.run(sys.executable, "-c", "import edited", status=1).stderr
    assert "edited is not built: run `opwright build`" in report


def test_undefined_helper_fails_the_build_by_name(project):
    project.edit("csrc/a/count.cpp", "return self", "int helper(int); return helper(1) + self")
    assert "edited::kernels::helper(int)" in project.opwright("build", status=1).stderr


def test_schema_error_is_located_and_the_last_build_still_works(project):
    project.build()
    project.edit("native_functions.yaml", "int times", "Int times")
    report = project.opwright("build", status=1).stderr
    assert re.match(r"native_functions.yaml:\d+:28: error:", report)
    assert "CMake" not in report
    assert project.python(PRELUDE + "print(x.count())") == "3"


def test_project_with_no_operators_yet_builds(scratch):
    project = scratch("blank", files={"native_functions.yaml": "[]\n"}).build()
    assert project.python("import blank; print(blank.float16.itemsize)") == "2"


def test_bad_cuda_setting_is_refused(built):
    assert "must be 0 or 1" in built.opwright("build", status=1, OPWRIGHT_CUDA="maybe").stderr


def test_copied_project_builds_in_its_new_place(project, tmp_path):
    moved = Scratch(shutil.copytree(project.build().root, tmp_path / "edited", symlinks=True))
    moved.edit("csrc/a/count.cpp", "* times", "* times + 100")
    assert moved.build().python(PRELUDE + "print(x.count())") == "103"
    assert project.python(PRELUDE + "print(x.count())") == "3"


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_cuda_build_is_self_contained_and_exports_only_its_entry_point(tmp_path_factory):
    project = new_project(tmp_path_factory, "with_cuda")
    assert "CUDA is on (nvcc was found" in project.opwright("build", OPWRIGHT_CUDA="").stdout
    project.run(sys.executable, "-m", "pytest")

    module = "with_cuda/_C.abi3.so"
    assert project.run("nm", "-D", "--defined-only", module).stdout.split()[2::3] == ["PyInit__C"]
    assert "body_kernel" in project.run("nm", module).stdout
    needed = re.findall(r"NEEDED.*\[(.*)\]", project.run("readelf", "-d", module).stdout)
    assert not [name for name in needed if re.search("cuda|python|torch", name)]
    commands = (project.root / "build/compile_commands.json").read_text()
    assert len(set(re.findall(r"code=\[compute_(\d+),sm_\1\]", commands))) == 1
