"""What the build says about kernels, and how little of it an edit disturbs."""

import sys

import pytest

from codegen.generate import generate_files
from codegen.project import load_project
from tests.scratch import REPOSITORY


def test_a_wrong_signature_fails_the_build_even_when_kernels_may_be_missing(lab_project):
    source = """
        #include "ops/unwritten.h"
        #include "ops/unwritten_template.h"

        namespace kernel_lab::kernels {
        Tensor unwritten(Tensor x) { return x; }
        template <class T>
        void unwritten_template(const Tensor&) {}
        }
    """
    lab_project.write({"csrc/wrong.cpp": source})
    try:
        result = lab_project.opwright("build", status=1)
    finally:
        (lab_project.root / "csrc/wrong.cpp").unlink()
    output = result.stdout + result.stderr
    assert "expected: Tensor unwritten(const Tensor& x);  // ops/unwritten.h" in output
    assert "found:    kernel_lab::kernels::unwritten(kernel_lab::Tensor)" in output
    assert "void unwritten_template(const Tensor& x, const Tensor& result);" in output
    assert "wrong.cpp" in output.partition("a template in")[2].splitlines()[0]


def test_a_missing_kernel_is_named_with_its_signature(scratch, include):
    misplaced = """
        namespace lacking { Tensor op1(const Tensor& x, int64_t n) { return x; } }
        namespace lacking::kernels { namespace { Tensor op2(Tensor x, int64_t n) { return x; } } }
    """
    files = {"native_functions.yaml": schema(3), "csrc/misplaced.cpp": misplaced}
    project = scratch("lacking", files=files)
    project.opwright("generate")
    flags = ("-std=c++20", "-c", f"-I{include}", "-Igenerated")
    project.run("c++", *flags, "generated/units/dispatch_0.cpp", LD_PRELOAD="")
    options = ("--nm=nm", "--manifest=generated/kernels.txt", "--csrc=csrc")
    script = REPOSITORY / "cmake/run_step.py"
    step = (sys.executable, script, "cxx.kernel_check")
    report = project.run(*step, *options, "dispatch_0.o").stderr
    assert "no source defines kernel lacking::kernels::op0" in report
    assert "expected: Tensor op0(const Tensor& x, int64_t n);" in report
    assert "misplaced.cpp:2, which is not in namespace lacking::kernels" in report
    assert "misplaced.cpp:3, which is inline" in report


def test_a_missing_scalar_function_is_the_one_error_and_shows_its_signature(scratch, include):
    entry = "- {func: f(Tensor x) -> Tensor, dtypes: {T: [float32]}, elementwise: absent}"
    project = scratch("no_function", files={"native_functions.yaml": entry})
    project.opwright("generate")
    flags = ("-std=c++20", "-fsyntax-only", f"-I{include}")
    unit = "generated/units/missing.cpp"
    report = project.run("c++", *flags, "-Igenerated", unit, status=1, LD_PRELOAD="").stderr
    assert "no file under csrc/ defines template <class T>" in report
    assert "T absent(T x)" in report
    assert report.count("error: ") == 1


def schema(count):
    return "".join(f"- func: op{i}(Tensor x, int n=1) -> Tensor\n" for i in range(count))


def generated(project, only=()):
    return generate_files(load_project(project.root), only)


def test_editing_or_adding_an_entry_changes_only_its_own_cpp(scratch):
    project = scratch("many", files={"native_functions.yaml": schema(200)})
    before = generated(project)
    edited = schema(201).replace("op7(Tensor x, int n=1)", "op7(Tensor x, int n=2)")
    after = generated(project.write({"native_functions.yaml": edited}))
    changed = {path for path in before if before[path] != after[path]}
    assert {path for path in changed if path.startswith(("ops/", "dispatch/", "api/t"))} == {
        "ops/op7.h",
        "dispatch/op7.cpp",
    }
    assert sum(path.startswith("units/dispatch") for path in before) > 4
    assert sum(path.startswith("units/dispatch") for path in changed) == 1


@pytest.mark.parametrize(
    ("only", "headers"),
    [
        (["count", "heads.out"], {"count", "heads"}),
        (["shift_"], {"shift_", "shift"}),
        (["subtract.out"], {"subtract", "subtract_"}),
    ],
)
def test_only_keeps_what_the_named_operators_rely_on(lab_project, only, headers):
    paths = {path for path in generated(lab_project, only) if path.startswith("ops/")}
    assert paths == {f"ops/{name}.h" for name in headers}


def test_only_refuses_an_unknown_operator(lab_project):
    result = lab_project.opwright("generate", "--only", "rms_nrom", status=1)
    assert "no operator 'rms_nrom'; did you mean 'rms_norm'?" in result.stderr
