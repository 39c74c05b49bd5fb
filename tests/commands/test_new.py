"""`opwright new`: names and requirements. tests/packaging builds what it makes."""

import tomllib
from pathlib import Path

import pytest

from tests.scratch import REPOSITORY


def settings(name):
    return tomllib.loads(Path(name, "pyproject.toml").read_text(encoding="utf-8"))


def test_requirement_points_at_this_checkout(opwright):
    opwright("new", "mylib")
    expected = f"opwright @ {REPOSITORY.as_uri()}#subdirectory=generator-only"
    assert expected in settings("mylib")["build-system"]["requires"]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("git+https://example.org/o.git@v1", "opwright @ git+https://example.org/o.git@v1"),
        ('opwright @ file:///o ; os_name == "posix"', 'opwright @ file:///o ; os_name == "posix"'),
        ("git+file:///my o@v1", "opwright @ git+file://localhost/my%20o@v1"),
        ("opwright@hg+file:///o", "opwright@hg+file://localhost/o"),
        ("my wheels/o.whl", "opwright @ {here}/my%20wheels/o.whl"),
    ],
)
def test_requirement_can_be_a_url_a_requirement_or_a_path(opwright, tmp_path, spec, expected):
    Path("my wheels").mkdir()
    Path("my wheels/o.whl").touch()
    opwright("new", "mylib", "--requirement", spec)
    assert expected.format(here=tmp_path.as_uri()) in settings("mylib")["build-system"]["requires"]


@pytest.mark.parametrize("spec", ["opwright", "no/such/path", ""])
def test_requirement_that_points_nowhere_is_refused(opwright, spec):
    assert "--requirement" in opwright("new", "mylib", "--requirement", spec, status=1).stderr
    assert not Path("mylib").exists()


def test_hyphenated_name_gives_an_importable_package(opwright):
    opwright("new", "some where/my-lib")
    assert settings("some where/my-lib")["project"]["name"] == "my-lib"
    assert Path("some where/my-lib/my_lib/__init__.py").exists()


@pytest.mark.parametrize(
    "name", ["2fast", "a b", "a.b", "class", "json", "opwright", "tests", "all", "_x"]
)
def test_name_that_could_not_build_is_refused(opwright, name):
    assert name in opwright("new", name, status=1).stderr
    assert not Path(name).exists()


def test_existing_work_is_left_alone(opwright):
    Path("mylib").mkdir()
    Path("mylib/pyproject.toml").write_text("mine")
    assert "already exists" in opwright("new", "mylib", status=1).stderr
    assert [path.read_text() for path in Path("mylib").iterdir()] == ["mine"]


def test_git_ignores_all_that_a_build_puts_in_the_package(opwright, monkeypatch):
    opwright("new", "mylib")
    monkeypatch.chdir("mylib")
    opwright("generate")
    lines = Path(".gitignore").read_text().splitlines()
    patterns = [line.split("/")[2] for line in lines if line.startswith("/mylib/")]
    for path in Path("generated/package").iterdir():
        assert any(map(path.match, patterns)), path.name
