"""The copy of a scalar function has all that it uses, and never state of its own."""

import subprocess

import pytest

from codegen.cxx.scalar_source import find_scalar_source
from codegen.cxx.sources import Sources
from codegen.errors import InputError

USER = "void set(const Tensor& x, double to) { %s = to; }"


def find(folder, body, header="", other=""):
    (folder / "f.h").write_text(f"#pragma once\n{header}\n")
    (folder / "f.cpp").write_text(f'#include "f.h"\nnamespace lib::kernels {{\n{body}\n}}\n')
    (folder / "other.cpp").write_text(other)
    return find_scalar_source(Sources(folder), "lib", "kernels", "f", "f")


HELPER = "float twice(float x) { return 2 * x; }\n"
DEFINER = "#define DEFINE(name, by) \\\n  float name(float x) { return by * x; }\n"
WORKING = [
    (HELPER + "#define TWICE(x) twice(x)\nfloat f(float x) { return TWICE(x); }", ""),
    (HELPER + "#define A B\n#define B(x) twice(x)\nfloat f(float x) { return A(x); }", ""),
    (HELPER + "float f(float x) { return TWICE(x); }", "#define TWICE(x) twice(x)"),
    (HELPER + "float f(float x) {\n#define TWICE twice\nreturn TWICE(x); }", ""),
    (HELPER + "#define CALL(end, x) tw##end(x)\nfloat f(float x) { return CALL(ice, x); }", ""),
    (DEFINER + "DEFINE(twice, 2)\nfloat f(float x) { return twice(x); }", ""),
    ("DEFINE(f, (1 + 1));", DEFINER),
    (
        "#define OPEN namespace in {\nOPEN "
        + HELPER
        + "}\nfloat f(float x) { return in::twice(x); }",
        "",
    ),
    ("static float by[] = {1, 2};\nfloat f(float x) { return by[1] * x; }", ""),
    ("const float a = 1, by = 2;\nfloat f(float x) { return by * x; }", ""),
    ("const float by(2);\nfloat f(float x) { return by * x; }", ""),
    ("float f(float x) { static const float by = 2; return by * x; }", ""),
    ("float f(float x) { static float by[] = {2}; return by[0] * x; }", ""),
    ("struct S { static float by() { return 2; } };\nfloat f(float x) { return S::by() * x; }", ""),
    ("float twice(float);\nfloat f(float x) { return twice(x); }\n" + HELPER, ""),
    (USER % "shared" + "\nfloat f(float x) { return shared * x; }", "inline float shared = 2;"),
]


def test_a_copy_compiles_and_computes_what_the_original_does(tmp_path):
    program, calls = ["#define OPWRIGHT_HOST_DEVICE"], []
    for number, (body, header) in enumerate(WORKING):
        folder = tmp_path / str(number) / "csrc"
        folder.mkdir(parents=True)
        find(folder, body, header)
        source = find_scalar_source(Sources(folder), "lib", "kernels", "f", f"n{number}")
        for passage in source.copy.passages:
            text = "\n".join(text for _, text in passage.pieces).replace("../csrc", str(folder))
            scope = "::".join((source.copy.namespace, *(passage.namespace or ())))
            program.append(text if passage.namespace is None else f"namespace {scope} {{{text}\n}}")
        program.append("#undef TWICE\n#undef DEFINE")
        calls.append(f'printf("%g ", {source.qualified_name}(3));')
    program += ["#include <cstdio>", f"int main() {{ {' '.join(calls)} }}"]
    (tmp_path / "all.cpp").write_text("\n".join(program))
    subprocess.run(["c++", "-std=c++20", "all.cpp"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["6"] * len(WORKING)


READS = "\nfloat f(float x) { return by * x; }\n"


@pytest.mark.parametrize(
    ("body", "header", "place", "words"),
    [
        ("static float by = 1;" + READS + USER % "by", "", "f.cpp:3", "'by', which can change"),
        ("namespace { float a, by; }" + READS + USER % "by", "", "f.cpp:3", "can change"),
        ("thread_local float by{1};" + READS + USER % "by", "", "f.cpp:3", "can change"),
        ("std::atomic<float> by(1);" + READS + USER % "by", "", "f.cpp:3", "can change"),
        ("float elsewhere;\nfloat f(float x) { return elsewhere; }", "", "f.cpp:3", "can change"),
        ("const float* by;" + READS + USER % "by", "", "f.cpp:3", "can change"),
        ("struct { float a; } by;" + READS + USER % "by.a", "", "f.cpp:3", "can change"),
        (
            "#define STATE(n) static float n\nSTATE(by);" + READS + USER % "by",
            "",
            "f.cpp:4",
            "'by'",
        ),
        (READS + USER % "by", "static float by;", "f.h:2", "can change"),
        (
            "float& by() { static float kept; return kept; }" + READS + USER % "by()",
            "",
            "f.cpp:3",
            "'kept', which can change",
        ),
        (
            "struct by { static inline float value = 1; };" + READS + USER % "by::value",
            "",
            "f.cpp:3",
            "'value', which can change",
        ),
        ("float f(float x) { static int calls; return ++calls; }", "", "f.cpp:3", "'calls'"),
        ("#define COUNT static int n; n += 1\nint f(int) { COUNT; }", "", "f.cpp:4", "'n'"),
        ("const float by = std::rand();" + READS, "", "f.cpp:3", "its own value from `rand`"),
        ("extern float by;" + READS, "", "f.cpp:3", "defined elsewhere"),
        ("float by(float);" + READS, "", "f.cpp:3", "defined in another file"),
        (
            "int by(int) { return 1; }" + READS,
            "namespace lib::kernels { inline float by(float) { return 2; } }",
            "f.cpp:3",
            "would hide its overload in f.h",
        ),
    ],
)
def test_what_a_copy_would_get_wrong_is_refused_with_its_place(
    tmp_path, body, header, place, words
):
    with pytest.raises(InputError) as refusal:
        find(tmp_path, body, header, other="extern float elsewhere;")
    assert f"{place}:1: error: 'f' " in str(refusal.value)
    assert words in str(refusal.value)


def test_check_says_what_the_build_would_refuse(scratch):
    entry = "- {func: f(Tensor x) -> Tensor, dtypes: {T: [float]}, elementwise: f}"
    files = {
        "native_functions.yaml": entry,
        "csrc/f.h": "#pragma once\nstatic float by = 1;\nnamespace lib::kernels {\n"
        "OPWRIGHT_HOST_DEVICE inline float f(float x) { return by * x; }\n}",
        "csrc/set.cpp": '#include "f.h"\n' + USER % "by",
    }
    project = scratch("lib", files=files)
    for command in ("check", "generate"):
        report = project.opwright(command, status=1).stderr
        assert report.startswith("csrc/f.h:2:1: error: 'f' uses 'by', which can change")
