"""An extension inside an existing package, with a name of its own under `torch.ops`."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scratch import CMAKE_LISTS, Scratch

pytestmark = pytest.mark.packaging

FILES = {
    "CMakeLists.txt": CMAKE_LISTS.format(package="ops"),
    "pyproject.toml": '[tool.opwright]\npackage = "big._ops"\ntorch_namespace = "legacy"\n',
    "native_functions.yaml": """
        - func: gain(Tensor x, float by=2.0) -> Tensor
          dtypes: {T: [float32]}
          elementwise: gain
          backward: {x: "gain(grad, by)"}
        - func: count(Tensor x) -> int
          python_module: nn
    """,
    "shared/gain.cpp": """
        #include "ops/count.h"
        #include "ops/gain.h"
        namespace big::_ops::kernels {
        template <class T> T gain(T x, T by) { return x * by; }
        int64_t count(const Tensor& x) { return x.numel(); }
        }
    """,
    "src/big/__init__.py": "NAME = 'big'\n",
    "src/big/_ops/__init__.py": """
        from ._exports import *

        def is_flag(value: object) -> bool:
            return isinstance(value, bool)
    """,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Its only source is behind a link, twice over, and two builds of it start together."""
    project = Scratch(tmp_path_factory.mktemp("dotted")).write(FILES)
    (project.root / "csrc").mkdir()
    for name in ("linked", "again"):
        (project.root / "csrc" / name).symlink_to("../shared")
    with ThreadPoolExecutor() as pool:
        project.builds = list(pool.map(lambda _: project.opwright("build"), range(2)))
    return project


def python(project, code):
    return Scratch(project.root / "src").python(code)


def test_of_two_builds_at_once_one_waits_and_finds_the_work_done(project):
    waited, worked = sorted(project.builds, key=lambda each: "Waiting" not in each.stdout)
    assert "Waiting for another build" in waited.stdout
    assert "Building CXX" not in waited.stderr
    assert worked.stderr.count("gain.cpp.o") == 1


def test_it_goes_by_its_whole_name(project):
    code = """
        import numpy, pickle
        from big import _ops
        from big._ops.nn import count
        x = pickle.loads(pickle.dumps(_ops.from_dlpack(numpy.ones(2, "float32"))))
        print(_ops.gain(x).tolist(), count(x), x.dtype, type(x).__module__)
    """
    assert python(project, code) == "[2.0, 2.0] 2 big._ops.float32 big._ops"


def test_pytorch_knows_it_by_its_namespace(project):
    code = """
        import torch, big._ops.torch
        x = torch.ones(2, requires_grad=True)
        big._ops.gain(x, 3.0).sum().backward()
        print(x.grad.tolist(), torch.ops.legacy.gain(x.detach(), 4.0).tolist())
    """
    assert python(project, code) == "[3.0, 3.0] [4.0, 4.0]"


def test_bool_is_pythons_inside_the_package_and_the_dtype_outside(project):
    code = """
        from big import _ops
        print(_ops.is_flag(True), _ops.bool, _ops.float, hasattr(_ops, "nothing"))
    """
    assert python(project, code) == "True big._ops.bool big._ops.float32 False"
    Scratch(project.root / "src").write(
        {"use.py": "from big import _ops\nsize: int = _ops.bool.itemsize + _ops.is_flag(1)\n"}
    ).run(sys.executable, "-m", "mypy", "--follow-imports=silent", "use.py", "big/_ops/__init__.py")


def test_a_built_package_may_be_moved_into_another(project, tmp_path):
    shutil.copytree(project.root / "src/big/_ops", tmp_path / "vendored")
    code = "import vendored.nn; print(vendored.float16, vendored.nn.count.__module__)"
    assert Scratch(tmp_path).python(code) == "vendored.float16 vendored.nn"


def test_a_submodule_that_the_author_has_replaced_stops_the_build(project, tmp_path):
    copy = Scratch(shutil.copytree(project.root, tmp_path / "copy", symlinks=True))
    copy.write({"src/big/_ops/nn.py": "mine = True\n"})
    assert "nn.py: error:" in copy.opwright("build", status=1).stderr
    assert (copy.root / "src/big/_ops/nn.py").read_text() == "mine = True\n"
