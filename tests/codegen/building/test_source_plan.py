"""What a source mentions decides how it is compiled."""

import pytest

from codegen.building.source_plan import plan_for_sources
from codegen.project import load_project
from tests.scratch import Scratch


@pytest.mark.parametrize(
    ("text", "setting", "is_set"),
    [
        ('#include <vector>\n#include "ops/f.h"\n#include "own/a.hpp"', "uncloned_sources", False),
        ("#include <regex>", "uncloned_sources", True),
        ("#include <Eigen/Dense>", "uncloned_sources", True),
        ("using V [[gnu::vector_size(32)]] = float;", "uncloned_sources", True),
        ("#pragma omp simd \\\n reduction(+ : sum)", "uncloned_sources", True),
        ("#pragma omp simd\n// optimize a fast reduction", "uncloned_sources", False),
        ('[[gnu::optimize("fast-math")]] float sum();', "uncloned_sources", True),
        ("#  pragma omp parallel", "openmp", True),
        ("#pragma once", "openmp", False),
        ("k += std::popcount(x[i]);", "counting_sources", True),
        ("k += std::count(a, b, c);", "counting_sources", False),
        ("return cast(x, kFloat16);", "casts", True),
        ("std::copy(a, b, c); static_cast(x); y.copy(z);", "casts", False),
    ],
)
def test_a_header_counts_as_its_includer_does(tmp_path, text, setting, is_set):
    Scratch(tmp_path).write({"csrc/a.cpp": '#include "a.h"', "csrc/a.h": text})
    Scratch(tmp_path).write({"csrc/own/a.hpp": "", "csrc/b.cpp": '#include "own/a.hpp"'})
    assert any(plan_for_sources(load_project(tmp_path), {}, tmp_path)[setting]) == is_set
