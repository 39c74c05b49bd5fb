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
