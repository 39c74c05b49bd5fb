"""The tutorial, run as it is written, with real virtual environments and isolated pip builds."""

import re
import shlex
import tomllib
import zipfile

import pytest

from tests.scratch import REPOSITORY, Scratch

pytestmark = pytest.mark.packaging

STEP = re.compile(r"(?ms)(?:^(?:Create|Add to) `([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```")


def as_script(tutorial):
    """Its shell blocks, with each file that it shows appended to the path named above it."""
    for path, language, text in STEP.findall(tutorial):
        assert path or language == "sh"
        yield f"printf %s {shlex.quote(text)} >> {path}\n" if path else text


def shell(folder, script):
    return folder.run("bash", "-euc", script, PYTHONPATH="", TMPDIR=str(folder.root / "tmp")).stdout


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory, copy_repository):
    folder = Scratch(tmp_path_factory.mktemp("tutorial"))
    (folder.root / "tmp").mkdir()
    copy_repository(folder.root / "opwright")
    text = (REPOSITORY / "docs/tutorial.md").read_text(encoding="utf-8")
    folder.output = shell(folder, "".join(as_script(text)))
    return folder


def test_each_step_shows_what_the_text_promises(tutorial):
    assert "void row_norm_cpu(const Tensor& x, double eps, const Tensor& result)" in tutorial.output
    assert "Return the Euclidean length of each row." in tutorial.output


def test_build_requirement_is_where_opwright_was_installed_from(tutorial):
    settings = tomllib.loads((tutorial.root / "mylib/pyproject.toml").read_text())
    expected = f"opwright @ {(tutorial.root / 'opwright').as_uri()}#subdirectory=generator-only"
    assert expected in settings["build-system"]["requires"]


def test_opwrights_own_operators_were_never_compiled(tutorial):
    assert not (tutorial.root / "opwright/build-wheel").exists()


def test_wheel_holds_the_package_alone_and_requires_nothing(tutorial):
    (path,) = (tutorial.root / "mylib/dist").iterdir()
    with zipfile.ZipFile(path) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info" not in name}
        metadata = wheel.read("mylib-0.1.0.dist-info/METADATA").decode()
    expected = {"__init__.py", "_C.abi3.so", "_C.pyi", "_operators.py", "py.typed", "torch"}
    expected |= {"_adapters", "_exports.py", "_exports.pyi", "jax.py"}
    assert {"/".join(name.split("/")[:2]) for name in names} == {f"mylib/{n}" for n in expected}
    assert all("extra ==" in line for line in metadata.splitlines() if "Requires-Dist" in line)


def test_wheel_imports_with_no_other_package_installed(tutorial):
    code = """
import importlib.util, mylib
assert not any(map(importlib.util.find_spec, ["torch", "numpy"]))
print(mylib.__file__, mylib.row_norm.__name__)
"""
    python = tutorial.root / "elsewhere/bin/python"
    assert "site-packages/mylib" in tutorial.run(python, "-I", "-c", code).stdout
    assert "opwright" not in tutorial.run(python, "-I", "-m", "pip", "list").stdout


@pytest.mark.slow
def test_editable_install_follows_later_builds(tutorial):
    call = "python -I -c 'import mylib, numpy; print(mylib.blend(numpy.zeros(1), numpy.ones(1)))'"
    output = shell(
        tutorial,
        f"""
        . venv/bin/activate
        rm mylib/mylib/_C.*
        pip install --quiet -e ./mylib
        {call}
        sed -i s/weight=0.5/weight=0.25/ mylib/native_functions.yaml
        (cd mylib && opwright build >&2)
        {call}
        """,
    )
    assert output.split() == ["[0.5]", "[0.25]"]
