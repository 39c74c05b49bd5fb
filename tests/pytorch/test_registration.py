"""When operators are registered, what survives an edit, and what a PyTorch may lack."""

import shutil

import pytest
import torch

from tests.pytorch.support import needs_torchscript
from tests.scratch import Scratch


@pytest.fixture
def copy(project, tmp_path):
    """The built package, whose Python a test may edit."""
    shutil.copytree(project.root / "traced", tmp_path / "traced" / "traced")
    return Scratch(tmp_path / "traced")


@pytest.mark.parametrize(
    "imports",
    [
        "torch, traced",
        pytest.param("traced, torch", marks=pytest.mark.slow),
        pytest.param("torch._dynamo, traced", marks=pytest.mark.slow),
    ],
)
def test_importing_the_package_is_enough_to_compile(project, imports):
    code = f"""
        import {imports}
        f = lambda x: traced.multiples(traced.gain(x), 2, 1.0)[1]
        print(torch.compile(f, fullgraph=True, backend="eager")(torch.ones(1)).item())
    """
    assert project.python(code) == "4.0"


@pytest.mark.slow
@pytest.mark.parametrize("imports", ["torch, traced", "traced, torch"])
def test_importing_the_package_is_enough_to_load_a_model(project, tmp_path, imports):
    path = str(tmp_path / "model.pt2")
    project.python(f"""
        import torch, traced
        class Model(torch.nn.Module):
            def forward(self, x):
                return traced.with_total(traced.gain(x))
        torch.export.save(torch.export.export(Model(), (torch.ones(2),)), {path!r})
    """)
    code = (
        f"import {imports}; print(torch.export.load({path!r}).module()(torch.ones(2)).total.item())"
    )
    assert project.python(code) == "4.0"


def test_formulas_of_a_later_build_never_meet_the_loaded_kernels(copy):
    code = """
        import pathlib, traced
        pathlib.Path("traced/.opwright-files").touch()
        import torch
        try:
            traced.gain(torch.ones(1, requires_grad=True))
        except ImportError as error:
            print(error)
    """
    assert "traced has been rebuilt: restart Python" in copy.python(code)


@pytest.mark.parametrize(
    "schema",
    [
        "gain(Tensor x, float by=2.) -> Tensor",
        "repeat(Tensor x, SymInt[] sizes, *, ScalarType? dtype=None) -> Tensor",
        "gain_(Tensor(a0!) x, float by=2.) -> ()",
        "_check_out_of_gain(Tensor a0, float a1, Tensor? a2) -> ()",
        "_fence_draw_(Tensor x) -> Tensor",
        "_copy_for_traced(Tensor x) -> Tensor",
        "_raise_for_traced(Tensor a0, str a1) -> Tensor",
    ],
)
def test_what_a_saved_program_may_call_keeps_its_schema(traced, schema):
    op = getattr(torch.ops.traced, schema.partition("(")[0]).default
    assert str(op._schema) == f"traced::{schema}"


def test_registration_can_be_repeated_and_a_fault_in_the_fakes_repaired(copy):
    fakes = (copy.root / "traced/fakes.py").read_text()
    copy.write({"traced/fakes.py": fakes + "raise KeyError('a slip')"})
    copy.write(
        {"traced/__init__.py": "import torch\nfrom ._C import *\nones = lambda: torch.ones(1)"}
    )
    code = f"""
        import traced, importlib, pathlib, sys
        leaf = traced.ones().requires_grad_()
        try:
            traced.gain(leaf)
        except KeyError as error:
            print(error)
        pathlib.Path("traced/fakes.py").write_text({fakes!r})
        import traced.torch
        importlib.reload(traced.torch)
        print(traced.gain(leaf).requires_grad, traced.ones(), traced.torch.__name__)
        for name in [each for each in sys.modules if each.startswith("traced")]:
            del sys.modules[name]
        import traced.torch
        traced.gain(leaf).backward()
        print(leaf.grad)
    """
    expected = ["'a slip'", "True tensor([1.]) traced.torch", "tensor([2.])"]
    assert copy.python(code).splitlines() == expected


@pytest.mark.slow
def test_no_cache_serves_an_old_formula_or_fake_kernel(copy, tmp_path):
    code = """
        import torch, traced
        from torch._dynamo.utils import counters
        x = torch.ones(1, requires_grad=True)
        torch.compile(lambda x: traced.gain(x, 3.0), fullgraph=True)(x).backward()
        print(x.grad.item(), counters["aot_autograd"]["autograd_cache_hit"])
    """

    def run(first=""):
        return copy.python(first + code, TORCHINDUCTOR_CACHE_DIR=str(tmp_path / "cache"))

    assert [run(), run()] == ["3.0 0", "3.0 1"]
    copy.edit("traced/_adapters/operators.py", "v['grad'], 'by': v['by']", "v['grad'], 'by': 7.0")
    assert run() == "7.0 0"
    copy.edit("traced/fakes.py", "x.shape[0] + 1", "x.shape[0] + 2")
    assert run() == "7.0 0"
    # A process that outlives a build must not store its old formula for the new one.
    rebuild = """
        import pathlib, torch, traced
        file = pathlib.Path("traced/_adapters/operators.py")
        file.write_text(file.read_text().replace("'by': 7.0", "'by': 9.0"))
    """
    assert [run(rebuild), run()] == ["7.0 0", "9.0 0"]


@needs_torchscript
def test_a_missing_private_name_costs_only_its_feature(project):
    code = """
        import torch
        hidden = torch._C._is_tracing
        del torch._C._is_tracing, torch._C._increment_version
        del torch._C._functorch._unwrap_batched
        import traced
        x = traced.gain_(traced.gain(torch.ones(1)))
        print(x.item(), x._version)
        torch._C._is_tracing = hidden
        print("traced::gain" in str(torch.jit.trace(lambda x: traced.gain(x), x).graph))
        print(torch.autograd.grad(traced.gain(x.requires_grad_()), x)[0].item())
        try:
            torch.vmap(traced.gain)(x)
        except RuntimeError as error:
            print(str(error).replace(torch.__version__, "X").partition(";")[0])
    """
    assert project.python(code).splitlines() == [
        "4.0 1",
        "True",
        "2.0",
        "vmap cannot work with PyTorch X, which has no torch._C._functorch._unwrap_batched",
    ]


def test_an_old_version_is_told_so_and_makes_plain_calls(project):
    code = """
        import torch
        torch.__version__ = "2.8.0"
        import traced
        x = traced.gain_(traced.gain(torch.ones(1)))
        print(x.item(), x._version)
        try:
            traced.gain(x.requires_grad_())
        except ImportError as error:
            print(error)
    """
    plain, with_grad = project.python(code).splitlines()
    assert plain == "4.0 1"
    assert "need PyTorch 2.9 or later" in with_grad


def test_check_notes_what_will_not_be_registered(scratch):
    arguments = ", ".join(f"int a{index}" for index in range(65))
    files = {"native_functions.yaml": f"- func: wide({arguments}) -> Tensor\n"}
    report = scratch("wide", files=files).opwright("check").stderr
    assert "'wide' is not registered with PyTorch: PyTorch's dispatcher passes at most 64" in report
