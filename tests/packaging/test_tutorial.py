"""The tutorial, run as it is written, with real virtual environments and isolated pip builds."""

import shutil
import sysconfig
import tomllib
import zipfile

import pytest

from tests.manual.steps import follow, shell
from tests.scratch import Scratch
from tests.standin import build_package

pytestmark = pytest.mark.packaging

# The frameworks take gigabytes, so the tutorial's environment is lent the ones that the tests have.
LEND_FRAMEWORKS = (
    f"echo '{sysconfig.get_path('purelib')}' > "
    '"$(echo "$VIRTUAL_ENV"/lib/python*/site-packages)/frameworks.pth"'
)
ACTIVATE = ". venv/bin/activate"


def apart(folder):
    return {"PYTHONPATH": "", "TMPDIR": str(folder.root / "tmp")}


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory, copy_repository):
    folder = Scratch(tmp_path_factory.mktemp("tutorial"))
    (folder.root / "tmp").mkdir()
    copy_repository(folder.root / "opwright")
    instead = {"pip install torch jax": LEND_FRAMEWORKS}
    folder.output = follow("tutorial.md", folder, instead, **apart(folder))
    return folder


def test_each_step_shows_what_the_text_promises(tutorial):
    assert "void row_norm_cpu(const Tensor& x, double eps, const Tensor& result)" in tutorial.output
    assert "Return the Euclidean length of each row." in tutorial.output
    assert tutorial.output.count(" passed") == 4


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
def test_publishing_guide_carries_on_from_it(tutorial):
    follow("guides/publishing.md", tutorial, before=ACTIVATE, **apart(tutorial))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_cuda_kernel_runs_on_the_standin_and_nvcc_builds_it(tutorial):
    code = """
        import mylib, numpy
        x = mylib.from_dlpack(numpy.float16([[3, 4], [5, 12]]), device="cuda")
        print(mylib.row_norm(x).device, mylib.row_norm(x).tolist())
    """
    simulated = Scratch(build_package(tutorial.root / "mylib", "mylib"))
    assert simulated.python(code) == "cuda:0 [5.0, 13.0]"
    script = f"{ACTIVATE}; cd mylib; opwright build"
    assert "CUDA is on" in shell(tutorial, script, OPWRIGHT_CUDA="1", **apart(tutorial))


@pytest.mark.slow
def test_editable_install_follows_later_builds(tutorial):
    call = "python -I -c 'import mylib, numpy; print(mylib.blend(numpy.zeros(1), numpy.ones(1)))'"
    output = shell(
        tutorial,
        f"""
        {ACTIVATE}
        rm mylib/mylib/_C.*
        pip install -e ./mylib > /dev/null 2>&1
        {call}
        sed -i s/weight=0.5/weight=0.25/ mylib/native_functions.yaml
        (cd mylib && opwright build > /dev/null 2>&1)
        {call}
        """,
        **apart(tutorial),
    )
    assert output.split() == ["[0.5]", "[0.25]"]
