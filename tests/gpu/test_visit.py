"""A visit reports every step whatever happens to the others, and its rehearsal passes."""

import subprocess
import sys

import pytest

from tests.gpu.runner import Step, run_steps, table, transcript
from tests.gpu.steps import PYTEST
from tests.scratch import REPOSITORY

MIXED = """
import os, pytest
def test_good(): pass
@pytest.mark.parametrize("text", ["two words"])
def test_bad(text): assert not text
def test_skipped(): pytest.skip()
"""


def test_failures_crashes_and_skips_are_counted_and_stop_only_what_needs_them(tmp_path):
    files = {
        "mixed": MIXED,
        "crash": "import os\ndef test_good(): pass\ndef test_crash(): os._exit(3)",
        "absent": "import pytest\npytest.skip(allow_module_level=True)",
    }
    steps = []
    for name, text in files.items():
        (tmp_path / f"test_{name}.py").write_text(text)
        settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
        steps.append(Step(name, [*PYTEST, f"test_{name}.py"], tmp_path, settings))
    steps += [
        Step("no program", [tmp_path / "nothing"], tmp_path),
        Step("dependent", ["true"], tmp_path, after=("mixed",)),
        Step("indirect", ["true"], tmp_path, after=("dependent",)),
        Step("no tool", ["true"], tmp_path, missing="not installed"),
        Step("refused", ["sh", "-c", "echo not here; exit 9"], tmp_path, refusal="not here"),
        Step("plain", ["true"], tmp_path),
    ]
    outcomes = run_steps(steps, tmp_path / "logs", seconds=600, width=2)
    assert {name: dict(each.counts) for name, each in outcomes.items()} == {
        "mixed": {"passed": 1, "failed": 1, "skipped": 1},
        "crash": {"passed": 1, "failed": 1},
        "no program": {"failed": 1},
        "plain": {"passed": 1},
        **{
            name: {"skipped": 1}
            for name in ("absent", "dependent", "indirect", "no tool", "refused")
        },
    }
    assert outcomes["mixed"].note == "test_bad[two words]"
    assert table(outcomes).splitlines()[-1].split() == ["total", "3", "3", "6"]
    assert "--- refused\nnot here" in transcript(steps, tmp_path / "logs")


def test_the_limit_ends_a_step_that_hangs(tmp_path):
    steps = [Step("hang", ["sleep", "600"], tmp_path)]
    assert run_steps(steps, tmp_path, seconds=0.2, width=1)["hang"].note == "ran out of time"


@pytest.mark.slow
def test_the_rehearsal_passes():
    command = [sys.executable, "-m", "tests.gpu", "--rehearse", "--seconds=3600"]
    result = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "needs '" not in result.stdout
