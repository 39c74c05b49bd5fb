"""What `opwright port` changes, and what it leaves alone."""

import tomllib

import pytest

from codegen.porting.build_files import ported_pyproject, ported_setup
from tests.scratch import Scratch

pytestmark = pytest.mark.packaging
SETUP = """
    from setuptools import setup
    from torch.utils.cpp_extension import BuildExtension, CppExtension

    modules = [CppExtension("a", ["a.cpp", "b.cpp"])]
    setup(ext_modules=modules, cmdclass={"build_ext": BuildExtension})
"""


def contents(project):
    return {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}


def test_it_shows_its_changes_and_keeps_the_original(ported):
    assert "+from opwright.cpp_extension import BuildExtension" in ported.report
    assert "PyTorch serves these at run time: add, add_, addbmm_, arange," in ported.report
    assert "from torch.utils.cpp_extension" in (ported.root / "setup.py.orig").read_text()


@pytest.mark.parametrize(
    "entry",
    [
        "scaled(Tensor x, float by=2.0, *, int[] dims=[0]) -> Tensor",
        "row_norms(Tensor x) -> Tensor",
        "sorted_and_count(Tensor arg0, Tensor? arg1) -> (Tensor, int)",
        "filled(int[] shape, Scalar value, ScalarType? dtype=None) -> Tensor",
    ],
)
def test_each_kind_of_binding_gets_an_entry(ported, entry):
    assert f"- func: {entry}\n" in (ported.root / "native_functions.yaml").read_text()


@pytest.mark.slow
def test_a_second_run_changes_nothing(ported):
    before = contents(ported)
    assert ported.opwright("port").stdout.endswith("It was ported already.\n")
    assert contents(ported) == before


@pytest.mark.parametrize(
    ("files", "messages"),
    [
        ({"README": ""}, ["there is no setup.py here"]),
        ({"setup.py": "import setuptools"}, ["does not import torch.utils.cpp_extension"]),
        ({"setup.py": SETUP, "pyproject.toml": "["}, ["pyproject.toml: error:"]),
        ({"setup.py": f"{SETUP}    import absent"}, ["running it raised ModuleNotFoundError"]),
        pytest.param(
            {
                "setup.py": SETUP,
                "a.cpp": "#include <torch/torch.h>\nstruct F : torch::autograd::Function<F> {};",
                "b.cpp": "#include <torch/torch.h>\nauto f(at::Tensor x) { return x.grad_fn(); }",
            },
            ["a.cpp:2: error: 'autograd::Function' needs libtorch: write the", "b.cpp:2: error:"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_build_that_cannot_be_ported_is_explained_and_left_as_it_was(tmp_path, files, messages):
    project = Scratch(tmp_path).write(files)
    before = contents(project)
    errors = project.opwright("port", status=1).stderr
    assert all(message in errors for message in messages), errors
    assert contents(project) == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import torch.utils.cpp_extension\r\n", "import torch, opwright.cpp_extension\r\n"),
        ("import torch.utils.cpp_extension as e", "import opwright.cpp_extension as e"),
        ("from torch.utils import cpp_extension", "import opwright.cpp_extension as cpp_extension"),
        ("from torch.utils import cpp_extension as e", "import opwright.cpp_extension as e"),
        (
            "import torch\ntorch.utils.cpp_extension.CUDA_HOME",
            "import opwright.cpp_extension\nimport torch\nopwright.cpp_extension.CUDA_HOME",
        ),
        ("torch.utils.cpp_extension.CUDA_HOME", "opwright.cpp_extension.CUDA_HOME"),
    ],
)
def test_each_spelling_of_the_import_is_replaced(before, after):
    assert ported_setup(before) == ported_setup(after) == after


def test_a_build_gets_pytorch_for_its_schemas():
    after = ported_pyproject('[build-system]\nrequires = ["torchvision"]', "opwright", "a")
    assert tomllib.loads(after)["build-system"]["requires"] == ["opwright", "torch", "torchvision"]


def test_a_pyproject_keeps_what_it_had():
    before = '# Ours.\r\n[build-system]\r\nrequires = [\r\n  "torch",\r\n]'
    after = ported_pyproject(before, "opwright @ file:///x", "a.operators")
    assert tomllib.loads(after) == {
        "build-system": {"requires": ["opwright @ file:///x", "torch"]},
        "tool": {"opwright": {"package": "a.operators"}},
    }
    assert after.startswith("# Ours.\r\n")
    assert ported_pyproject(after, "opwright @ file:///x", "a.operators") == after
