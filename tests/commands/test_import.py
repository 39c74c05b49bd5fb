"""`opwright import`."""

import json
import sys
from pathlib import Path

import pytest
import torch

from tests.schema.reading import CORPUS, needs_corpus

LINES = [
    "f( Tensor! out,Tensor!? bias , int n = 1 )->()",
    """ns::g.x(str a=": #", str b='"\\'\\\\', str c="é  \u2028\x85") -> None""",
    "f.other(Tensor(a -> *) x) -> Tensor(a)[]",
    "ns::f(int n) -> ()",
]


def imported_schemas(opwright, path, status=0):
    Path("out.yaml").write_text(opwright("import", path, status=status).stdout, encoding="utf-8")
    return [
        each["schema"] for each in json.loads(opwright("export", "out.yaml").stdout)["operators"]
    ]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\n\n# note\n  ")]
)
def test_the_printed_yaml_declares_the_same_operators(opwright, encoding, newline):
    Path("defs.txt").write_bytes(newline.join(LINES).encode(encoding))
    parse = torch._C.parse_schema
    assert list(map(parse, imported_schemas(opwright, "defs.txt"))) == list(map(parse, LINES))


def test_a_bad_line_is_reported_and_the_rest_are_printed(opwright):
    lines = [
        b"f() -> ()",
        b"g(Dict(str, int) d) -> ()",
        b"f(int n) -> ()",
        b"h(str s='\xe9') -> ()",
    ]
    Path("defs.txt").write_bytes(b"\n".join([*lines, b"f()->()"]))
    result = opwright("import", "defs.txt", status=1)
    assert result.stdout == "- func: f() -> ()\n"
    assert [line for line in result.stderr.splitlines() if line.startswith("defs")] == [
        "defs.txt:2:3: error: unsupported type 'Dict(str, int)'",
        "defs.txt:3:1: error: duplicate overload 'f'",
        "defs.txt:4:10: error: invalid UTF-8",
        "defs.txt:5:1: warning: 'f' is repeated, and printed once",
    ]


@needs_corpus
@pytest.mark.parametrize(
    ("name", "count", "status"), [("fbgemm", 325, 1), ("xformers", 21, 0), ("torchao", 36, 0)]
)
def test_real_libraries_import_as_valid_schemas(opwright, name, count, status):
    assert len(imported_schemas(opwright, CORPUS / f"{name}.txt", status)) == count


CPP = r"""
// m.def("commented(Tensor x) -> Tensor");
PYBIND11_MODULE(old, m) { m.def("bound", &bound, "a docstring (with brackets)"); }
TORCH_LIBRARY_EXPAND(NAME, ops) {
  if (true) { ops.def("plain(Tensor x, str mode=\"}\") -> Tensor", &plain); }
  ops.def(TORCH_SELECTIVE_SCHEMA("split(Tensor! out, "  // the result
                                 "int n) -> ()"));
  ops.def(R"(raw(str s="a") -> ())").def("inferred", &inferred);
}
TORCH_LIBRARY_IMPL(lib, CPU, m) { m.impl("plain", &plain); }
void elsewhere() { thing.def("outside(int n) -> ()"); }
"""


@pytest.fixture
def _text_only(monkeypatch):
    """Without PyTorch, nothing is compiled."""
    monkeypatch.setitem(sys.modules, "torch", None)


COMPILED = """
    #include <torch/library.h>
    #include "kernels.h"

    #define WRAPPED(name, m) TORCH_LIBRARY(name, m)
    WRAPPED(mine, m) {
      m.def(NAME "(Tensor x) -> Tensor");
      m.def("inferred", &defined_elsewhere);
    #ifdef ABSENT
      m.def("left_out() -> ()");
    #endif
    }
"""


def test_the_compiler_reads_macros_and_inferred_schemas(opwright):
    Path("include").mkdir()
    Path("include/kernels.h").write_text("at::Tensor defined_elsewhere(at::Tensor, double);")
    Path("bindings.cpp").write_text(COMPILED, encoding="utf-8")
    printed = opwright("import", "bindings.cpp", "-Iinclude", '-DNAME="named"').stdout
    assert printed.split("\n\n") == [
        "- func: named(Tensor x) -> Tensor",
        "- func: inferred(Tensor arg0, float arg1) -> Tensor\n",
    ]


@pytest.mark.usefixtures("_text_only")
def test_schemas_are_found_in_the_library_blocks_of_cpp(opwright):
    Path("bindings.cpp").write_text(CPP, encoding="utf-8")
    found = [torch._C.parse_schema(each) for each in imported_schemas(opwright, "bindings.cpp", 1)]
    assert [each.name for each in found] == ["plain", "split", "raw"]
    assert found[0] == torch._C.parse_schema('plain(Tensor x, str mode="}") -> Tensor')
    assert found[1].arguments[0].alias_info.is_write


@pytest.mark.parametrize(
    ("code", "place"),
    [
        (
            'TORCH_LIBRARY(a, m) { m.def("inferred", &f); }',
            "1:29: error: cannot read what 'inferred'",
        ),
        ("TORCH_LIBRARY(a, m) { m.def(kSchema); }", "1:25: error: cannot read what 'def'"),
        ("TORCH_LIBRARY(a, m) { ADD_ALL(m); }", "1:23: error: cannot read what 'ADD_ALL'"),
        ('auto all = torch::RegisterOperators().op("a::f", &f);', "what 'RegisterOperators'"),
        ('PYBIND11_MODULE(a, m) { m.def("f", &f); }', "1:1: error: cannot read what 'PYBIND11"),
    ],
)
@pytest.mark.usefixtures("_text_only")
def test_operators_that_cannot_be_read_are_named(opwright, code, place):
    Path("bindings.cpp").write_text(code, encoding="utf-8")
    assert place in opwright("import", "bindings.cpp", status=1).stderr


@pytest.mark.usefixtures("_text_only")
def test_a_fault_in_cpp_is_shown_where_it_is_written(opwright):
    Path("bindings.cu").write_text(CPP.replace('"int n)', '"integer n)'), encoding="utf-8")
    assert (
        "bindings.cu:7:35: error: unknown type"
        in opwright("import", "bindings.cu", status=1).stderr
    )


@pytest.mark.parametrize("name", ["kernel.cpp", "kernel.cc", "kernel.hh", "kernel.hxx"])
def test_cpp_with_no_library_block_is_an_error(opwright, name):
    Path(name).write_text("int f() { return 1; }\n", encoding="utf-8")
    assert "no TORCH_LIBRARY block defines" in opwright("import", name, status=1).stderr
