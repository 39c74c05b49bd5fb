"""The toolkit's names give way to an author's own, and what is not used is not linked."""

import re

import pytest

from codegen.cxx.outline import outline
from codegen.lowering.cpp.toolkit import EVERYDAY_NAMES
from tests.sanitizers import skip_if_sanitized
from tests.scratch import REPOSITORY

SCHEMA = """
- func: own() -> int[]
- func: zeros(int[] size, ScalarType? dtype=None) -> int
- func: untouched(Tensor x) -> Tensor
"""
SOURCE = """
#include "api/functions.h"

namespace {
template <class T> using acc_t = char;
struct Philox { int number = 1; };
int full(std::vector<int64_t>, int, opwright::ScalarType) { return 2; }
}
namespace math { int exp(double) { return 3; } }
namespace helpers { int narrow(const opwright::TensorBase&, int, int, int) { return 4; } }
using namespace helpers;
namespace toolkit { int view(const Tensor&, int) { return 5; } }

int from_outside() {
  using namespace toolkit;
  const int64_t size[] = {1};
  return zeros(size, kInt8);
}

namespace toolkit::kernels {
static int clone(const Tensor&) { return 6; }
int64_t zeros(std::span<const int64_t>, std::optional<ScalarType>) { return 7; }

std::vector<int64_t> own() {
  static_assert(sizeof(acc_t<float>) == 1);
  const toolkit::Tensor x = opwright::toolkit::zeros({2}, kInt8);
  return {Philox().number, full({2}, 0, kInt8), math::exp(0.0F), narrow(x, 0, x.size(0), 0),
          view(x, 0), clone(x), from_outside()};
}

Tensor untouched(const Tensor& x) { return contiguous(transpose(x, 0, 1)); }
}
"""


@pytest.fixture(scope="module")
def project(scratch):
    return scratch(
        "toolkit", files={"native_functions.yaml": SCHEMA, "csrc/own.cpp": SOURCE}
    ).build()


def test_an_authors_names_keep_their_meaning_wherever_they_are_declared(project):
    code = (
        "import numpy, toolkit; print(*toolkit.own(), toolkit.untouched(numpy.ones((2, 9))).shape)"
    )
    assert project.python(code) == "1 2 3 4 5 6 7 (9, 2)"


@skip_if_sanitized("AddressSanitizer registers every table, so the linker can drop none")
def test_a_project_links_only_what_it_uses(project):
    symbols = project.run("nm", "--demangle", "toolkit/_C.abi3.so").stdout
    assert "opwright::toolkit::transpose" in symbols
    for unused in ("routes::cast_row", "toolkit::unsqueeze", "toolkit::fill", "draw_seed"):
        assert unused not in symbols


def test_every_name_in_the_everyday_headers_is_offered():
    folder = REPOSITORY / "csrc/toolkit"
    headers = re.findall(r'"opwright/toolkit/(.*)"', (folder / "everyday.h").read_text())
    declared = {
        name
        for header in headers
        for each in outline((folder / header).read_text())
        if each.namespace[:2] == ("opwright", "toolkit")
        for name in each.namespace[2:3] or each.names
    }
    # An outline also lists what an alias or a base class stands for.
    assert declared - {"Accumulator", "SeedSource", "final", "{"} | {"FixedSeeds"} == {
        *EVERYDAY_NAMES
    }
