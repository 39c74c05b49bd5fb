"""The command line as a whole: usage, and independence from the extension."""

import shutil
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["frobnicate"],
        ["new"],
        ["build", "extra"],
        ["generate", "--check", "--stubs"],
        ["generate", "--package", "a-b"],
        ["generate", "--only", ","],
    ],
)
def test_wrong_usage_has_status_2(opwright, words):
    assert "usage: opwright" in opwright(*words, status=2).stderr


@pytest.mark.parametrize(
    "command", ["build", "check", "diff", "export", "generate", "import", "new"]
)
def test_every_command_has_help_and_is_in_the_manual(opwright, command):
    assert f"usage: opwright {command}" in opwright(command, "--help").stdout
    assert f"opwright {command}" in (REPOSITORY / "docs/reference/commands.md").read_text(
        encoding="utf-8"
    )


def test_build_outside_a_project_says_how_to_make_one(opwright):
    assert "opwright new" in opwright("build", status=1).stderr


def test_commands_work_when_the_extension_is_broken(tmp_path):
    package = tmp_path / "opwright"
    shutil.copytree(REPOSITORY / "python/opwright", package, ignore=shutil.ignore_patterns("_C.*"))
    (package / "codegen").symlink_to(REPOSITORY / "codegen")
    project = Scratch(tmp_path).write({"native_functions.yaml": "- func: f(int n) -> int\n"})
    missing = project.run(sys.executable, "-c", "import opwright; opwright.to", status=1)
    assert "extension is not built" in missing.stderr
    assert project.python("import opwright; print(hasattr(opwright, 'probed'))") == "False"

    (package / "_C.so").write_bytes(b"not a library")
    project.opwright("generate")
    assert (tmp_path / "generated/ops/f.h").exists()
