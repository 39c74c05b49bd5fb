"""Dependencies point the way that docs/architecture.md says."""

import re

import pytest

from tests.scratch import REPOSITORY


def found_in(pattern, files):
    texts = [path.read_text(encoding="utf-8") for path in REPOSITORY.glob(files) if path.is_file()]
    return {name for text in texts for name in re.findall(pattern, text)}


@pytest.mark.parametrize(
    ("files", "parts"),
    [
        ("core/**/*", {"core"}),
        ("cuda/**/*", {"core", "cuda"}),
        ("hosts/**/*", {"core", "hosts", "toolkit"}),
        ("python/**/*", {"core", "hosts", "python"}),
        ("toolkit/**/*", {"core", "cuda", "toolkit"}),
        ("toolkit/*.h", {"core", "toolkit"}),
        ("bodies/**/*", {"core", "cuda", "toolkit", "bodies"}),
        ("porting/**/*", {"core", "hosts", "python", "toolkit", "porting"}),
        ("porting/stubs/*", {"toolkit", "porting"}),
        ("ops/**/*", {"core", "cuda", "toolkit", "ops"}),
        ("ops/**/*.cpp", {"core", "toolkit", "ops"}),
    ],
)
def test_cpp_includes_only_the_parts_below_it(files, parts):
    assert found_in(r'#include "opwright/(\w+)/', f"csrc/{files}") == parts


@pytest.mark.parametrize(
    "part", ["core", "cuda", "toolkit", "hosts", "python", "bodies", "porting"]
)
def test_the_runtime_includes_no_generated_code(part):
    assert found_in(r'#include "(\w+)/', f"csrc/{part}/**/*") == {"opwright"}


@pytest.mark.parametrize(
    ("stage", "earlier"),
    [
        ("schema", set()),
        ("lowering", {"schema"}),
        ("bodies", {"schema", "lowering"}),
        ("emit", {"schema", "lowering", "bodies"}),
    ],
)
def test_a_stage_of_the_generator_imports_only_earlier_ones(stage, earlier):
    stages = r"from \.{2,}(schema|lowering|bodies|emit|commands)\b"
    assert found_in(stages, f"codegen/{stage}/**/*.py") == earlier


def test_a_plan_knows_no_language():
    assert found_in(r"from \.\.(\w+)", "codegen/lowering/plan/*.py") == {"derived"}
