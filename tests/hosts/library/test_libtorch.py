"""The library in a process that has libtorch."""

import os
import sys
from pathlib import Path

import pytest
import torch
from torch.utils import cpp_extension

from tests.scratch import REPOSITORY, Scratch

HERE = Path(__file__).parent


def test_the_library_alone_and_then_the_package(deployed_project):
    command = sys.executable, "-m", "pytest", "--show-capture=no", "-p", "no:cacheprovider"
    strict = "-W", "error:.*Overriding a previously registered kernel"
    result = Scratch(REPOSITORY).run(
        *command, *strict, HERE / "alone.py", OPWRIGHT_TEST_DEPLOYED=str(deployed_project.root)
    )
    assert " passed" in result.stdout


def test_loading_the_library_after_the_package_changes_nothing(deployed, library, capfd):
    torch.ops.load_library(library)
    x = torch.ones(2, requires_grad=True)
    torch.ops.deployed.scale(x, torch.ones(2), by=3.0).sum().backward()
    assert x.grad.tolist() == [3, 3]
    assert capfd.readouterr().err == ""


def test_a_process_that_loads_libtorch_later_can_ask(deployed_project, library):
    code = f"""
        import ctypes
        library = ctypes.CDLL({str(library)!r})
        import torch
        print(library.deployed_register_with_torch(), library.deployed_register_with_torch())
        print(torch.ops.deployed.repeat_first(torch.ones(1), 2).tolist())
    """
    assert deployed_project.python(code) == "0 0\n[1.0, 1.0]"


@pytest.mark.slow
def test_a_cpp_program_runs_optionals_lists_and_writes(deployed, library, tmp_path):
    class Model(torch.nn.Module):
        def forward(self, x, total):
            y = deployed.scale(deployed.scale(x, x), x, x, by=2.0)
            summed = deployed.accumulate_(total, None, [x, y])
            highest = deployed.extremes(deployed.negate_(y))[1]
            kept = deployed.positives(x - 2)[0]
            text = deployed.spell(x, [4, 5], [0.5], "a", dtype=torch.float16)
            return summed, highest, kept, text.float(), total

    def inputs():
        return torch.arange(1.0, 5.0), torch.ones(4)

    exported = torch.export.export(Model(), inputs())
    package = torch._inductor.aoti_compile_and_package(
        exported, package_path=str(tmp_path / "m.pt2")
    )
    folder, shell = cpp_extension.library_paths()[0], Scratch(tmp_path)
    includes = [f"-isystem{each}" for each in cpp_extension.include_paths()]
    links = f"-L{folder}", f"-Wl,-rpath,{folder},--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10"
    compiler = os.environ.get("CXX", "c++")
    shell.run(compiler, "-std=c++20", *includes, HERE / "server.cpp", *links, "-o", "server")
    assert "python" not in shell.run("ldd", "server").stdout.replace(folder, "")

    *lines, refusal = shell.run("./server", library, package).stdout.splitlines()
    for line, expected in zip(lines, Model()(*inputs()), strict=True):
        assert [*map(float, line.split())] == pytest.approx(expected.flatten().tolist(), rel=1e-5)
    assert refusal.startswith("scale(): weight has shape (2,)")
