"""`opwright.load_inline`, as someone uses it who edits a kernel and runs the cell again."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import numpy as np
import pytest
import torch

import opwright
from codegen.building import cache
from tests.scratch import Scratch

pytestmark = pytest.mark.packaging

SCHEMA = """
- func: gain(Tensor x) -> Tensor
  tensors: {x: "float32[n] contiguous", result: "float32[n]"}
  backward: {x: gain(grad)}
  dispatch: {CPU: gain_cpu}
"""
KERNEL = """
#include "ops/gain.h"
void cell::kernels::gain_cpu(const Tensor& x, const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) result.data<float>()[i] = BY * x.data<float>()[i];
}
"""
ONE = np.ones(1, np.float32)


def load(by, before=""):
    return opwright.load_inline("cell", SCHEMA, before + KERNEL.replace("BY", str(by)))


def script(by):
    return f"""if True:
        import numpy, opwright
        cell = opwright.load_inline("cell", {SCHEMA!r}, {KERNEL.replace("BY", str(by))!r})
        print(cell.gain(numpy.ones(1, "float32"))[0], cell.__name__)
    """


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    """A cache that holds the compiled runtime and nothing else."""
    folder = tmp_path_factory.mktemp("a cache ")
    for entry in cache.folder().glob("runtime-*"):
        (folder / entry.name).symlink_to(entry)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPWRIGHT_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """Two processes ask for the very first build at once."""
    place = Scratch(tmp_path_factory.mktemp("scripts"))
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda _: place.run(sys.executable, "-c", script(2)), range(2)))


def test_one_process_builds_and_shows_progress_while_the_other_waits(first):
    assert first[0].stdout == first[1].stdout
    assert first[0].stdout.startswith("2.0 cell_")
    assert sorted("Building cell: compiling" in each.stderr for each in first) == [False, True]


def test_unchanged_text_starts_no_program_and_gives_the_same_module(first, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    assert load(2) is load(2)
    assert load(2).__name__ == first[0].stdout.split()[1]


def test_the_contract_holds(first):
    with pytest.raises(TypeError, match="x has dtype float64"):
        load(2).gain(np.ones(1))


def test_an_edit_takes_effect_in_pytorch_and_the_old_module_keeps_its_kernel(first):
    def routes(module):
        x = torch.ones(1, requires_grad=True)
        y = torch.compile(lambda x: module.gain(x) + 0, fullgraph=True, backend="aot_eager")(x)
        (gradient,) = torch.autograd.grad(module.gain(x).sum() + y.sum(), x)
        return [module.gain(ONE).item(), y.item(), gradient.item() / 2]

    old = load(2)
    assert __import__("cell.torch").torch is old.torch
    assert routes(old) == [2, 2, 2]
    new = load(3)
    assert (routes(new), routes(old)) == ([3, 3, 3], [2, 2, 2])
    assert __import__("cell") is new
    assert torch.ops.cell.gain(torch.ones(1)).item() == 3
    assert load(2) is old
    assert torch.ops.cell.gain(torch.ones(1)).item() == 2


def test_an_edit_takes_effect_in_jax_and_the_old_module_keeps_its_kernel(first):
    def routes(module):
        x = jax.numpy.ones(1)
        gradient = jax.grad(lambda x: module.gain(x).sum())(x)
        return [jax.jit(module.gain)(x).item(), gradient.item(), module.jax.gain(x).item()]

    old = load(2)
    assert routes(old) == [2, 2, 2]
    new = load(3)
    assert (routes(new), routes(old)) == ([3, 3, 3], [2, 2, 2])
    assert __import__("cell.jax").jax is new.jax


def test_an_edit_to_an_included_header_takes_effect(first, tmp_path):
    header = tmp_path / "factor.h"
    for factor in (4, 5, 4):
        header.write_text(f"constexpr int kFactor = {factor};\n")
        assert load("kFactor", f'#include "{header}"').gain(ONE) == factor


def test_a_pickle_is_not_built_with_other_headers(first, tmp_path):
    header = tmp_path / "factor.h"
    header.write_text("constexpr int kFactor = 6;\n")
    # Another build's name makes it a pickle from another process.
    package = load("kFactor", f'#include "{header}"')
    sent = pickle.dumps(package.gain, 0).replace(package.__name__.encode(), b"cell_elsewhere")
    assert sent.count(b"digest") == 1
    header.write_text("constexpr int kFactor = 7;\n")
    assert load("kFactor", f'#include "{header}"').gain(ONE) == 7
    gain = pickle.loads(sent)
    with pytest.raises(opwright.BuildError, match="built with factor.h.*same headers"):
        gain(ONE)
    header.write_text("constexpr int kFactor = 6;\n")
    assert gain(ONE) == 6
    with pytest.raises(opwright.BuildError, match="built with -DkFactor=1, but"):
        pickle.loads(sent.replace(b'"inputs": [', b'"inputs": ["-DkFactor=1", '))(ONE)


@pytest.mark.parametrize("replace", ["mv", "ln -sf"])
def test_a_header_replaced_by_an_older_file_takes_effect(first, tmp_path, replace):
    place = Scratch(tmp_path).write({f"{n}.h": f"constexpr int kFactor = {n};" for n in (8, 9)})
    for factor in (8, 9):
        place.run(*replace.split(), f"{factor}.h", "factor.h")
        assert load("kFactor", f'#include "{tmp_path}/factor.h"').gain(ONE) == factor


def test_a_compiler_error_points_at_the_callers_line(first):
    with pytest.raises(opwright.BuildError, match=r"<cpp>:4:\d+: error: .*BY") as raised:
        opwright.load_inline("cell", SCHEMA, KERNEL)
    place, line = str(raised.value).splitlines()[-1].rsplit(", line ", 1)
    assert __file__ in place
    assert "= BY *" in Path(__file__).read_text().splitlines()[int(line) - 1]
    assert "ninja" not in str(raised.value)


def test_a_schema_error_is_located_and_the_next_build_works(first):
    with pytest.raises(opwright.BuildError, match="<schema>:2:14: error: unknown type 'Tensr'"):
        opwright.load_inline("cell", SCHEMA.replace("(Tensor", "(Tensr"), KERNEL)
    assert load(6).gain(ONE) == 6


@pytest.mark.parametrize(
    ("arguments", "error"),
    [(("a.b", "", ""), ValueError), (("if", "", ""), ValueError), (("a", [], ""), TypeError)],
)
def test_a_bad_argument_is_refused(arguments, error):
    with pytest.raises(error, match="load_inline"):
        opwright.load_inline(*arguments)


def test_a_killed_build_and_damaged_files_are_built_again(first, folder, tmp_path):
    place = Scratch(tmp_path)
    name = place.python(script(7)).split()[1]
    for path in [*folder.glob(f"*/{name}/_C.*so"), *folder.glob("project-*/**/*.o")]:
        os.truncate(path, 100)
    command = [sys.executable, "-c", script(7)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        seen = b""
        while b"compiling" not in seen and (more := process.stderr.read1()):
            seen += more
        os.killpg(process.pid, signal.SIGKILL)
    assert place.python(script(7)) == f"7.0 {name}"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_cuda_text_is_compiled_and_its_errors_are_located(monkeypatch):
    monkeypatch.delenv("OPWRIGHT_CUDA", raising=False)
    schema = SCHEMA.replace("CPU: gain_cpu", "CPU: gain_cpu, CUDA: gain_cuda")
    cuda = """#include "ops/gain.h"
        __global__ void doubling(const float* x, float* y) { y[blockIdx.x] = BY * x[blockIdx.x]; }
        void cell::kernels::gain_cuda(cudaStream_t stream, const Tensor& x, const Tensor& y) {
          doubling<<<x.numel(), 1, 0, stream>>>(x.data<float>(), y.data<float>());
        }
    """
    with pytest.raises(opwright.BuildError, match=r"<cuda>\(2\): error"):
        opwright.load_inline("cell", schema, KERNEL.replace("BY", "2"), cuda)
    cell = opwright.load_inline("cell", schema, *(t.replace("BY", "2") for t in (KERNEL, cuda)))
    assert cell.gain(ONE) == 2
    assert b"doubling" in Path(cell._C.__file__).read_bytes()
