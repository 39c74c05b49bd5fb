"""`opwright check`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scratch import REPOSITORY

EXPIRING = """\
- func: f(Tensor x, bool non_blocking=False) -> Tensor
  deprecated_kwargs:
    async: {use: non_blocking, remove_in: "2.0"}
"""


def test_a_valid_schema_prints_and_writes_nothing(opwright):
    Path("native_functions.yaml").write_text(EXPIRING)
    result = opwright("check")
    assert (result.stdout, result.stderr) == ("", "")
    assert [path.name for path in Path().iterdir()] == ["native_functions.yaml"]


def test_the_errors_of_every_file_go_to_stderr(opwright):
    Path("a b.yaml").write_text("- func: f(Tensr x) -> ()\n- func: g(int n=oops) -> ()\n")
    Path("c.yaml").write_text("- func: h() -> ()\n  varients: method\n")
    report = opwright("check", "a b.yaml", "c.yaml", "missing.yaml", status=1).stderr
    headings = [line.split(": error: ")[0] for line in report.splitlines() if ": error: " in line]
    assert headings == ["a b.yaml:1:11", "a b.yaml:2:17", "c.yaml:2:3", "opwright"]
    assert "cannot read 'missing.yaml'" in report


def test_deprecations_expire_against_the_projects_version(opwright):
    Path("native_functions.yaml").write_text(EXPIRING)
    Path("pyproject.toml").write_text('[project]\nname = "a"\nversion = "2.0.1"\n')
    assert "native_functions.yaml:3:43: error" in opwright("check", status=1).stderr


def test_an_unreachable_overload_is_only_a_warning(opwright):
    Path("a.yaml").write_text("- func: f(int n) -> ()\n- func: f.sym(SymInt n) -> ()\n")
    assert opwright("check", "a.yaml").stderr.startswith("a.yaml:2:9: warning:")


@pytest.mark.parametrize("formula", ["backward: {x: grad}", "tangents: {result: x_t}"])
def test_a_formula_without_a_contract_is_noted_as_untraceable(opwright, formula):
    Path("a.yaml").write_text(f"- func: f(Tensor x) -> Tensor\n  {formula}\n")
    assert "note: JAX cannot trace 'f'" in opwright("check", "a.yaml").stderr


def test_a_report_is_printed_in_a_locale_that_is_not_utf8(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("- func: f(Größe x) -> ()\n", encoding="utf-8")
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "codegen", "check", path]
    result = subprocess.run(command, cwd=REPOSITORY, env=plain, capture_output=True, check=False)
    assert result.returncode == 1
    assert b"a.yaml:1:11: error: unknown type" in result.stderr


def test_the_examples_of_the_schema_reference_are_valid(opwright):
    page = (REPOSITORY / "docs/reference/schema.md").read_text(encoding="utf-8")
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    Path("a.yaml").write_text("".join(examples), encoding="utf-8")
    assert examples
    said = re.findall(r"(?m)^a\.yaml:\d+:\d+: (\w+: '\w+')?", opwright("check", "a.yaml").stderr)
    assert said == ["note: 'pick'"]  # PyTorch cannot pass Python data.
