"""C++ as people write it is split into the right declarations."""

import pytest

from codegen.cxx.outline import outline


def declarations(source):
    return list(outline(source))


@pytest.mark.parametrize(
    ("source", "template_size"),
    [
        ("float f(float x) { return x > 0 ? x : 0; }", None),
        ("template <class A, class B = std::pair<int, int>> A f(A a) { return a; }", 2),
        ("template <class T> requires (sizeof(T) > 2) T f(T x) noexcept(true) { return x; }", 1),
        ("template <class T> auto f(T x) -> decltype(g(x)) { return {x}; }", 1),
        ("[[nodiscard]] __attribute__((hot)) MARK(1) Complex<float> f(int n = 1) { }", None),
        ("""int f() { // }\n /* } */ g("}\\"", '}', R"x()"})x", 1'000); }""", None),
        ("int f() {\n#define CLOSE }\n#pragma unroll\n}", None),
    ],
)
def test_a_function_is_found_whole(source, template_size):
    function, after = declarations(f"{source}\nint after;")
    assert (function.text, function.names) == (source, {"f"})
    assert source[function.name_at :].startswith("f(")
    assert function.template_size == template_size
    assert after.names == {"after"}


@pytest.mark.parametrize(
    "source",
    [
        "constexpr float a = g(1);",
        "constexpr int a = 1 << 4;",
        "constexpr bool a = 1 < 4;",
        "constexpr float a[] = {1, 2};",
        "constexpr auto a = [](auto x) { return x; };",
        "template <class T> struct alignas(8) a : b<T> { int f() { return 1; } };",
        "enum Kind { z, a };",
        "using a = float;",
        "using std::a;",
    ],
)
def test_other_declarations_run_to_their_semicolon(source):
    found, _ = declarations(f"{source} void after() {{}}")
    assert (found.text, found.name_at) == (source, None)
    assert "a" in found.names


def test_each_declaration_knows_its_namespace_and_line():
    source = (
        'namespace a::b {\nnamespace { int x; }\nnamespace c { int y; } }\nextern "C" { int z; }'
    )
    places = [(each.namespace, each.line) for each in declarations(source)]
    assert places == [(("a", "b"), 2), (("a", "b", "c"), 3), ((), 4)]
