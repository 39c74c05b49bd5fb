"""In which translation unit a scalar function is called."""

import pytest

from codegen.cxx.homes import find_kernel, find_scalar_function
from codegen.cxx.sources import Sources
from codegen.errors import InputError
from tests.scratch import Scratch

F = "namespace lib::kernels { inline float f(float x) { return x; } }\n"
WIDE = F.replace("float", "double")


def find(folder, files, finder=find_scalar_function):
    return finder(Sources(Scratch(folder).write(files).root), "lib", "kernels", "f")


@pytest.mark.parametrize(
    ("files", "home"),
    [
        ({"f.h": F}, "f.h"),
        ({"f.h": F, "outer.h": '#include "f.h"'}, "outer.h"),
        ({"f.inl": F, "a.cpp": "", "b.cpp": '#include "f.inl"'}, "b.cpp"),
        ({"f.h": F, "a.cpp": '#include "f.h"', "b.cpp": '#include "f.h"\n' + WIDE}, "b.cpp"),
        ({"f.h": F, "a.cu": '#include "f.h"', "b.isa.cpp": '#include "f.h"'}, "f.h"),
        ({"a.cpp": "static int f(int x) { return x; }", "b.cpp": F}, "b.cpp"),
        ({"a.cpp": F.replace("inline", "static"), "b.cpp": F}, "b.cpp"),
        ({"a.cpp": f"#if 0\n{F}#endif", "b.cpp": F}, "b.cpp"),
        ({"a.cpp": "#define DEFINE(n) float n(float x) { return x; }\nDEFINE(f)"}, "a.cpp"),
        ({"a.cpp": "namespace lib::kernels { using other::f; }"}, "a.cpp"),
        ({"a.cpp": "namespace lib::kernels { float k = f(1); }", "b.cpp": "int f() {}"}, "b.cpp"),
        ({"a.cpp": "float Table::f(float x) { return x; }", "b.cpp": "int f() {}"}, "b.cpp"),
    ],
)
def test_it_is_the_unit_that_sees_the_function(tmp_path, files, home):
    assert find(tmp_path, files).home.include == home


@pytest.mark.parametrize(
    "text",
    [
        'namespace a::b {\n#include "f.inl"\n}',
        "#define SPACE a::b\nnamespace SPACE { int f() {} }",
        'extern "C++" { namespace a::inline b { int f() {} } }',
        "namespace [[deprecated]] a { namespace b __attribute__((cold)) { int f() {} } }",
    ],
)
def test_it_is_called_in_the_namespace_that_the_compiler_sees(tmp_path, text):
    assert find(tmp_path, {"a.cpp": text, "f.inl": "int f() {}"}).scopes == ("a", "b")


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.cpp": F, "b.cpp": WIDE}, "b.cpp:1: error: this overload of 'f' is not visible in a"),
        ({"a.cu": F}, "a.cu:1: error: .* move it to a header"),
        ({"f_old.h": F, "g.cpp": F}, "g.cpp:1: error: 'f' could mean this or .*f_old.h:1"),
        ({"f.h": F, "f_old.h": F}, "f_old.h:1: error: 'f' could mean this or .*f.h:1"),
        ({"a.cpp": "static int f() {}", "b.cpp": "static int f() {}"}, "b.cpp:1: .* could mean"),
        ({"a.cpp": "namespace a { int f() {} }\nnamespace b { int f() {} }"}, "2: .* could mean"),
    ],
)
def test_a_function_that_no_one_unit_sees_is_refused(tmp_path, files, problem):
    with pytest.raises(InputError, match=problem):
        find(tmp_path, files)


@pytest.mark.parametrize(
    ("before", "is_marked"),
    [("", False), ("OPWRIGHT_HOST_DEVICE", True), ("constexpr", True), ("BOTH", True)],
)
def test_a_mark_puts_it_on_the_device(tmp_path, before, is_marked):
    text = f"#define BOTH __host__ __device__\n{before} float f(float x) {{ return x; }}"
    assert find(tmp_path, {"a.cpp": text}).runs_on_device == is_marked


@pytest.mark.parametrize(
    "text",
    [
        "namespace lib::kernels { void f(const Tensor&) {} }",
        "void ::lib::kernels::f(const Tensor&) {}",
        "namespace lib { template <class T> void kernels::f(const Tensor&) {} }",
        "using namespace lib; Tensor kernels::f(const Tensor& x) { return x; }",
    ],
)
def test_a_kernel_is_found_however_its_namespace_is_written(tmp_path, text):
    assert find(tmp_path, {"a.cpp": "void f() {}", "b.cpp": text}, find_kernel).include == "b.cpp"


@pytest.mark.parametrize(
    ("others", "expression", "keeps_state"),
    [
        ("int calls;", "x", False),
        ("constexpr float kTwo = 2; struct Pair { float a; }; using P = Pair;", "P{kTwo}.a", False),
        ("float g(float x) { static const float k = 2; return k * x; }", "g(x)", False),
        ("int calls;", "x + calls++", True),
        ("thread_local float scale = 1;", "x * scale", True),
        ("std::mt19937 engine(5);", "x + engine()", True),
        ("float* const sums = new float[9];", "sums[0] += x", True),
        ("int h() { static int n; return n++; } int g() { return h(); }", "x + g()", True),
        ("struct Counter { static inline int n; };", "x + Counter::n++", True),
        ("", "x + std::rand()", True),
        ("float g() { static const float* next = table(); return *next++; }", "x + g()", True),
        ("struct Counter { mutable int n; }; const Counter c{};", "x + c.n++", True),
        ("const auto count = std::make_shared<int>();", "x + ++*count", True),
        ("struct Counter { int* n = new int; }; const Counter c{};", "x + ++*c.n", True),
        ("int n; struct S {}; float operator+(float x, S) { return ++n; }", "x + S{}", True),
        ("int calls;\n#define NEXT calls++\n", "x + NEXT", True),
    ],
)
def test_a_function_that_reaches_a_variable_is_not_threaded(
    tmp_path, others, expression, keeps_state
):
    text = f"{others}\n{F.replace('return x', f'return {expression}')}"
    assert find(tmp_path, {"a.cpp": text}).keeps_state == keeps_state
