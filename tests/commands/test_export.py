"""`opwright export`, whose format is kept."""

import json
from pathlib import Path

FIXTURES = Path(__file__).parent / "export"


def test_format_1_is_unchanged(opwright):
    printed = opwright("export", FIXTURES / "schema.yaml").stdout
    assert json.loads(printed) == json.loads((FIXTURES / "format_1.json").read_text())


def test_nothing_is_exported_from_a_faulty_schema(opwright):
    Path("a.yaml").write_text("- func: f() -> ()\n- func: g(Tensr x) -> ()\n")
    assert opwright("export", "a.yaml", status=1).stdout == ""


def test_a_contract_is_exported_as_it_was_written(opwright):
    contract = {
        "dtypes": {"T": {"CPU": ["float32"]}, "A, B": [["int8", "int16"]]},
        "tensors": {"x": "T[*a, n @ dim, *b] contiguous", "y": "A[n]", "result": "B[? <= n]"},
        "accepts": {"x": "copy"},
        "requires": ["n > 0"],
        "dimensions": {"outer": "prod(a)"},
        "specialize": {"n": [1, 2]},
    }
    entry = {"func": "f(Tensor x, Tensor y, int dim) -> Tensor", "dispatch": {"CPU": "f_cpu"}}
    Path("a.yaml").write_text(json.dumps([entry | contract]))
    [operator] = json.loads(opwright("export", "a.yaml").stdout)["operators"]
    assert operator["contract"] == contract
