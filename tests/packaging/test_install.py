"""Opwright itself, installed by pip and used away from its checkout."""

import re
import shutil
import sys
import tomllib

import pytest

from tests.scratch import REPOSITORY, Scratch

pytestmark = pytest.mark.packaging


@pytest.fixture
def source(tmp_path, copy_repository):
    return Scratch(copy_repository(tmp_path / "a clone"))


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "tmp").mkdir()
    return Scratch(tmp_path)


def install(elsewhere, what, **variables):
    """Install into a folder, and return the environment in which only that copy is found."""
    site = elsewhere.root / "site"
    options = ["--no-build-isolation", "--no-deps", "--no-cache-dir", "--target", site]
    variables = {"TMPDIR": str(elsewhere.root / "tmp"), "PYTHONPATH": "", **variables}
    elsewhere.run(sys.executable, "-m", "pip", "install", *options, what, **variables)
    return {"PYTHONPATH": str(site)}


def test_sdist_installs_a_working_extension_and_generator(source, elsewhere):
    source.python("from setuptools import build_meta; build_meta.build_sdist('../dist')")
    shutil.rmtree(source.root)
    (sdist,) = (elsewhere.root / "dist").iterdir()
    installed = install(elsewhere, sdist)

    code = "import opwright as ow; print(ow.full((1,), 2049.0).half().item(), ow.__file__)"
    package = elsewhere.root / "site/opwright"
    assert elsewhere.python(code, **installed) == f"2048.0 {package / '__init__.py'}"
    assert (package / "_C.pyi").exists()
    assert {path.name.partition("-")[0] for path in package.parent.iterdir()} == {"bin", "opwright"}
    elsewhere.opwright("new", "mylib", **installed)
    Scratch(elsewhere.root / "mylib").opwright("generate", **installed)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_generator_from_git_loads_inline_and_points_new_projects_at_that_commit(source, elsewhere):
    source.run("git", "init")
    source.run("git", "add", ".")
    source.run("git", "-c", "user.name=A", "-c", "user.email=a@example.org", "commit", "-m", "All")
    commit = source.run("git", "rev-parse", "HEAD").stdout.strip()
    url = f"git+{source.root.as_uri()}"
    installed = install(elsewhere, f"{url}#subdirectory=generator-only")

    assert not list((elsewhere.root / "site").rglob("*.so"))
    elsewhere.run(elsewhere.root / "site/bin/opwright", "new", "mylib", **installed)
    settings = tomllib.loads((elsewhere.root / "mylib/pyproject.toml").read_text())
    requirement = settings["build-system"]["requires"][-1]
    place = f"{url.replace('///', '//localhost/')}@{commit}#subdirectory=generator-only"
    assert requirement == f"opwright @ {place}"

    example = re.search(
        r"```py\n(.*?)```", (REPOSITORY / "docs/guides/inline.md").read_text(), re.DOTALL
    )
    elsewhere.python(example[1], **installed)

    shutil.rmtree(elsewhere.root / "site")
    install(elsewhere, requirement)
    assert not list((elsewhere.root / "site").rglob("*.so"))
    elsewhere.opwright("new", "again", **installed)
    assert requirement in (elsewhere.root / "again/pyproject.toml").read_text()
