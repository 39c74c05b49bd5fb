"""[tool.opwright]: its defaults, and the errors for settings that are wrong."""

from pathlib import Path

import pytest

from codegen.errors import InputError
from codegen.project import Project, load_project

SETTINGS = """\
[project]
version = "1.10"
[tool.opwright]  # Caf\u00e9
package = "mine"
schemas = ["a.yaml", "more/b.yaml"]
cuda_architectures = [80, "90a"]
missing_kernels = "raise"
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_settings_are_read_as_editors_save_them(tmp_path, encoding, newline):
    (tmp_path / "pyproject.toml").write_text(SETTINGS, encoding=encoding, newline=newline)
    schemas = (tmp_path / "a.yaml", tmp_path / "more/b.yaml")
    expected = Project(tmp_path, "mine", schemas, "1.10", ("80", "90a"), "raise")
    assert load_project(tmp_path) == expected


def test_package_defaults_to_the_distribution_and_then_the_folder(tmp_path):
    root = tmp_path / "2 fast"
    root.mkdir()
    assert load_project(root).package == "ops_2_fast"
    (root / "pyproject.toml").write_text('[project]\nname = "my-lib"\n')
    assert load_project(root).package == "my_lib"


def test_project_is_found_from_a_folder_inside_it(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text("[tool.opwright]\n")
    (tmp_path / "csrc/deep").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "csrc/deep")
    assert load_project().schemas == (Path("../../native_functions.yaml"),)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("schema = ['a.yaml']", "unknown setting 'schema'.*did you mean 'schemas'"),
        ("schemas = 'a.yaml'", "'schemas'.*must be a list"),
        ("schemas = []", "one or more paths"),
        ("package = 'a..b'", "not a package name"),
        ("package = 'a.class'", "'class' is a Python keyword"),
        ("torch_namespace = 'a.b'", "a name with no dots"),
        ("torch_namespace = 'aten'", "PyTorch's own"),
        ("package = 'class'", "Python keyword"),
        ("package = 3", "not a package name"),
        ("cuda_architectures = ['sm_80']", "such as"),
        ("missing_kernels = true", "'error' or 'raise'"),
        ("package = ", "line 2"),
        ("package = 1\nschemas = 2", "not a package name.*\n.*must be a list"),
    ],
)
def test_wrong_setting_is_explained(tmp_path, line, message):
    (tmp_path / "pyproject.toml").write_text(f"[tool.opwright]\n{line}\n")
    with pytest.raises(InputError, match=f"pyproject.toml: error: .*{message}"):
        load_project(tmp_path)
