"""The tutorial and the guides that follow it, with real environments and isolated pip builds."""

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
    assert "row_norm, with T = float64" in tutorial.output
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
    expected |= {"_adapters", "_exports.py", "_exports.pyi", "jax.py", "kernels.py", "_bodies.py"}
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


@pytest.fixture(scope="module")
def kernel_guide(tutorial):
    return follow("guides/kernels.md", tutorial, before=f"{ACTIVATE}; cd mylib", **apart(tutorial))


def test_kernel_guide_runs_in_the_same_project(kernel_guide):
    assert "void row_length_cpu(const Tensor& x, double eps, const Tensor& result)" in kernel_guide


@pytest.mark.slow
def test_publishing_guide_carries_on_from_it(tutorial):
    follow("guides/publishing.md", tutorial, before=ACTIVATE, **apart(tutorial))


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
@pytest.mark.usefixtures("kernel_guide")
def test_cuda_kernels_run_on_the_standin_and_nvcc_builds_them(tutorial):
    code = """
        import mylib, numpy
        x = mylib.from_dlpack(numpy.float32([[3, 4], [5, 12]]), device="cuda")
        for result in (mylib.row_norm(x), mylib.row_length(x)):
            print(result.device, result.tolist())
    """
    simulated = Scratch(build_package(tutorial.root / "mylib", "mylib"))
    assert simulated.python(code).splitlines() == ["cuda:0 [5.0, 13.0]"] * 2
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
