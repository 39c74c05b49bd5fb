"""`opwright.operator`, in each place where a function can be written and on each framework."""

import doctest
import functools
import importlib
import inspect
import pydoc
import runpy
import subprocess
import sys
import typing

import jax
import numpy as np
import pytest
import torch
import yaml

import opwright
from tests.inline.operators import LINES, SCRIPT, blend_times, expected_blend
from tests.scratch import Scratch, run_python

pytestmark = pytest.mark.packaging

X, Y = np.random.default_rng(0).normal(size=(2, 3, 4))
WEIGHTS = np.array([2.0, 3.0])
STEP = 1.0


@pytest.fixture(scope="module")
def blend():
    return blend_times(1)


@pytest.fixture(scope="module")
def tally():
    @opwright.operator("T[n, ...], int64[...]!, T[n] -> T[...], int64[...]", derivatives=0)
    def tally(x, count, weight=None, *, ends=(0, 2), strict=False):
        kept = x[ends[0] : ends[1]] if weight is None else (x * weight)[ends[0] : ends[1]]
        count[()] += np.sum(kept > 0) if strict else np.sum(kept >= 0)
        return np.sum(kept), np.argmax(kept)

    return tally


def test_it_broadcasts_and_takes_lists_and_axes(blend):
    np.testing.assert_allclose(blend(X, Y[0], 0.5), expected_blend(X, Y[0], 0.5))
    np.testing.assert_allclose(blend(X.tolist(), y=Y), expected_blend(X, Y))
    np.testing.assert_allclose(blend(X, Y, axis=0), expected_blend(X.T, Y.T).T)


def test_lines_can_be_written_optional_and_several(tally):
    count = np.ones(4, np.int64)
    total, largest = tally(X, count, Y[:, 0], ends=(1, 3), strict=True)
    kept = (X * Y[:, :1])[1:]
    np.testing.assert_allclose(total, kept.sum(0))
    assert largest.tolist() == kept.argmax(0).tolist()
    assert count.tolist() == (1 + (kept > 0).sum(0)).tolist()


def test_help_and_signature_are_the_functions_own(blend):
    assert inspect.signature(blend) == inspect.signature(blend.__wrapped__)
    shown = pydoc.render_doc(blend, renderer=pydoc.plaintext)
    assert "blend(x, y, share: float = 0.25)" in shown
    assert "Mixes in a share of y." in shown
    assert "partial" not in shown


def test_pytorch_differentiates_it_twice(blend):
    x, y = (torch.tensor(each, requires_grad=True) for each in (X, Y[0]))
    assert torch.autograd.gradcheck(blend, (x, y), check_forward_ad=True)
    assert torch.autograd.gradgradcheck(blend, (x, y))


def test_a_changing_float_is_not_compiled_again_by_pytorch(blend):
    graphs = []
    step = torch.compile(
        lambda x, share: blend(x, x.flip(0), share) + 0,
        backend=lambda graph, _: graphs.append(graph) or graph,
        fullgraph=True,
    )
    for share in np.linspace(0.1, 0.9, 6).tolist():
        found = step(torch.tensor(X), share)
        np.testing.assert_allclose(found, expected_blend(X, X[::-1], share))
    assert len(graphs) <= 2  # PyTorch takes a float for a constant until it has seen it change.


def test_a_changing_float_is_not_compiled_again_by_jax(blend, caplog):
    x, y = jax.numpy.float32(X), jax.numpy.float32(Y)
    slope = jax.grad(lambda y, share: blend(x, y, share).sum())
    with jax.log_compiles():
        slope(y, 0.1), blend(x, y, 0.1)
        assert "Compiling" in caplog.text
        caplog.clear()
        for share in (0.2, 0.3):
            np.testing.assert_allclose(blend(x, y, share), expected_blend(X, Y, share), atol=1e-6)
            np.testing.assert_allclose(
                slope(y, share),
                expected_blend(X, X + 1, share) - expected_blend(X, X, share),
                atol=1e-6,
            )
    assert "Compiling" not in caplog.text


def test_jax_transposes_it_only_if_its_own_body_is_linear(blend):
    x, curved = np.float32(X), blend

    @opwright.operator(LINES)
    def blend(x, y, share: float = 0.25):
        return share * x[::-1] + y

    [found] = jax.linear_transpose(lambda x: blend(x, 0 * np.float32(Y)), x)(x)
    np.testing.assert_allclose(found, 0.25 * x[:, ::-1])
    with pytest.raises(ValueError, match="not linear in x and y"):
        jax.linear_transpose(lambda x: curved(x, x), x)(x)


def test_an_edit_takes_effect_under_a_compiled_caller_and_the_old_operator_stays(blend):
    step = torch.compile(lambda f, x: f(x, x) + 0, backend="eager", fullgraph=True)
    for function, factor in [(blend, 1), (blend_times(2), 2), (blend, 1)]:
        expected = expected_blend(X, X, factor=factor)
        np.testing.assert_allclose(function(X, X), expected)
        np.testing.assert_allclose(step(function, torch.tensor(X)), expected)


def test_an_unchanged_function_starts_no_program(blend, monkeypatch):
    blend(X, Y)
    monkeypatch.delattr(subprocess, "Popen")
    np.testing.assert_allclose(blend_times(1)(X, Y), expected_blend(X, Y))


def test_constants_have_the_values_that_python_would_use(monkeypatch):
    def stepped(x, by=STEP * 2, turn=STEP):
        return (x + by + turn + STEP) * (phase * phase).real

    phase = 2j
    monkeypatch.setitem(globals(), "STEP", 10.0)

    @opwright.operator(LINES)
    def blend(x, y, share: float = 0.25):
        return stepped(x) * WEIGHTS[1] + np.minimum(y, np.inf)

    np.testing.assert_allclose(blend(X, Y), (X + 13) * -12 + Y)


def test_an_edited_module_is_not_stale_and_a_moved_function_is_not_compiled(tmp_path, monkeypatch):
    def run(text):
        (tmp_path / "edited.py").write_text(text)
        sys.modules.pop("edited", None)
        return importlib.import_module("edited").blend([1.0], [0.0]).item()

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert run(SCRIPT) == 0.5
    assert run(SCRIPT.replace("1.0", "3.0")) == 1
    assert run(SCRIPT.replace("x + SHIFT", "x - SHIFT")) == 0
    monkeypatch.delattr(subprocess, "Popen")
    assert run(f"# A comment.\n\n{SCRIPT}") == 0.5


@pytest.mark.parametrize("edit", [("1.0 +", "1.0 -"), ("1.0", "2.0"), ("def", "\ndef"), ("):", "")])
def test_a_helper_that_was_edited_and_not_reloaded_is_refused(tmp_path, edit):
    text, file = "def helper(x):\n    return 1.0 + x\n", tmp_path / "helpers.py"
    file.write_text(text)
    helper = runpy.run_path(file)["helper"]
    file.write_text(text.replace(*edit))

    def stale(x):
        return helper(x)

    with pytest.raises(opwright.BuildError, match="helpers.py:1.*'helper' has changed.*reload"):
        opwright.operator("T[...] -> T[...]")(stale)


def test_a_wrapper_that_may_change_a_helper_is_not_seen_through():
    def helper(x, by=1.0):
        return x * by

    tripled = functools.update_wrapper(functools.partial(helper, by=3.0), helper)

    def wrapping(x):
        return tripled(x)

    with pytest.raises(opwright.BuildError, match="'tripled'.*of type partial"):
        opwright.operator("T[...] -> T[...]")(wrapping)


def test_a_helper_that_numba_vectorizes_takes_each_element():
    numba = pytest.importorskip("numba")

    @numba.vectorize
    def doubled(v):
        return np.sum(np.ones(2) * v)

    @opwright.operator(LINES)
    def blend(x, y, share: float = 0.25):
        return doubled(x) + y

    np.testing.assert_allclose(blend(X[:, :2], Y[:, :2]), (2 * X + Y)[:, :2])


def test_a_helper_makes_the_casts_of_its_numba_signature():
    numba = pytest.importorskip("numba")

    @numba.njit("int64(f8, u1)")
    def truncated(v, count):
        return v * count

    @numba.vectorize([numba.float32(numba.float64)])
    def third(v):
        return v / 3

    @opwright.operator("float64[..., n] -> float64[...]")
    def mixed(x):
        return truncated(x[0], 1.5 * len(x)) + np.sum(third(x).astype(np.float64))

    x = np.array([1.51, -2.3, 0.7])
    assert mixed(x) == pytest.approx(mixed.__wrapped__(x), rel=1e-14)


def test_the_array_of_a_cached_helper_cannot_be_written():
    @functools.cache
    def table():
        return np.zeros(2)

    def counted(x):
        table()[0] += x
        return table()[0]

    with pytest.raises(opwright.BuildError, match="constant"):
        opwright.operator("T[...] -> T[...]")(counted)


def test_it_works_in_a_doctest():
    statements = [each.strip().replace("\n", "\n... ") for each in SCRIPT.split("\n\n")]
    text = "".join(f">>> {each}\n" for each in [*statements, "blend([1.0], [0.0])"])
    test = doctest.DocTestParser().get_doctest(f"{text}array([0.5])\n", {}, "blend", None, 0)
    assert tuple(doctest.DocTestRunner().run(test)) == (0, 5)


def test_an_edited_cell_gives_the_new_code_in_ipython():
    done = run_python(f"""
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell.instance(config=Config(HistoryManager={{"enabled": False}}))
        for shift in ("1.0", "3.0", "1.0"):
            shell.run_cell({SCRIPT!r}.replace("1.0", shift), store_history=True).raise_error()
            print(shell.ev("blend([1.0], [0.0]).item(), blend.package.__name__"))
    """)
    first, second, third = map(eval, done.stdout.splitlines())
    assert (first[0], second[0], third) == (0.5, 1, first), done.stderr


def test_an_edited_cell_gives_the_new_code_in_a_jupyter_kernel(tmp_path):
    from jupyter_client import KernelManager

    def run(cell):
        shown = {"value": "blend([1.0], [0.0]).item()"}
        reply = client.execute_interactive(cell, user_expressions=shown, timeout=300)["content"]
        return reply.get("evalue") or reply["user_expressions"]["value"]["data"]["text/plain"]

    manager = KernelManager(ip="127.0.0.1", connection_file=str(tmp_path / "kernel.json"))
    manager.start_kernel(extra_arguments=["--HistoryManager.enabled=False"])
    client = manager.client()
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        decorated = SCRIPT[SCRIPT.index("@") :]
        assert run(SCRIPT) == "0.5"
        run("SHIFT = 3.0")
        assert run(decorated) == "1.0"
        run("def shifted(x):\n    return x - 1.0")
        assert run(decorated) == "0.0"
        assert "<cell>:3:" in run(decorated.replace("shifted(x)", "sorted(x)"))
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_the_entry_pastes_into_a_project(scratch, blend, tally):
    kernels = "def blend(x, y, share):\n    return x\n\n"
    kernels += "def tally(x, count, weight, *, ends, strict):\n    return x[0], 0\n"
    files = {"native_functions.yaml": blend.entry + tally.entry, "pasted/kernels.py": kernels}
    scratch("pasted", files=files).opwright("generate")
    assert yaml.safe_load(tally.entry)[0]["func"] == (
        "tally(Tensor x, Tensor(a1!) count, Tensor? weight=None, *, int[2] ends=[0, 2], "
        "bool strict=False) -> (Tensor, Tensor)"
    )


def test_check_compares_it_with_its_body(tally, monkeypatch):
    arguments = (X, np.ones(4, np.int64), Y[:, 0])
    assert "body" in opwright.testing.check(tally, *arguments, ends=[1, 3])
    monkeypatch.setattr(tally, "__wrapped__", lambda x, *_: (x[:2].sum(), x[:2].argmax()))
    with pytest.raises(AssertionError, match="what its body does in Python: count differs"):
        opwright.testing.check(tally, abs(X), np.ones(4, np.int64))


@pytest.mark.slow
def test_every_check_passes_on_a_decorated_function(blend):
    passed = opwright.testing.check(blend, X, Y, 0.5)
    assert {"body", "opcheck", "gradcheck", "second derivatives", "jax.grad"} <= set(passed)


@pytest.mark.slow
def test_check_compares_a_projects_kernel_with_the_body(scratch):
    entry = """
        - func: twice(Tensor x, int[2] by=1) -> Tensor
          dtypes: {T: [bfloat16, float32]}
          tensors: {x: "T[...] contiguous", result: "T[...]"}
          body: kernels.twice
          derivatives: 0
    """
    files = {
        "native_functions.yaml": entry
        + entry.replace("twice(", "wrong(").replace("derivatives: 0", "dispatch: {CPU: wrong}"),
        "compared/kernels.py": "def twice(x, by):\n    return x * (by[0] + by[1])\n",
        "csrc/wrong.cpp": """
            #include "ops/wrong.h"
            template <class T>
            void compared::kernels::wrong(const Tensor& x, std::span<const int64_t>,
                                          const Tensor& y) {
              for (int64_t i = 0; i < x.numel(); ++i) y.data<T>()[i] = x.data<T>()[i];
            }
        """,
    }
    compared = scratch("compared", files=files).build().load()
    assert "body" in opwright.testing.check(compared.twice, torch.tensor(X).bfloat16(), 3)
    with pytest.raises(AssertionError, match="wrong on cpu does not give what its body does"):
        opwright.testing.check(compared.wrong, np.float32(X))


def one(x):
    return x


def annotated(annotation, *default):
    def function(x, k):
        return x

    function.__annotations__ = {} if annotation is None else {"k": annotation}
    function.__defaults__ = default or None
    return function


def named_result(x, result):
    return x


def starred(*arrays):
    return arrays[0]


@pytest.mark.parametrize(
    ("annotation", "default", "declared"),
    [
        (None, (), "float k"),
        (None, (3,), "int k=3"),
        (None, (None,), "float? k=None"),
        (None, (np.float32(0.5),), "float k=0.5"),
        (None, ((1, 2.5),), "float[2] k=[1, 2.5]"),
        (None, (2j,), "complex k=2j"),
        (float, (1,), "float k=1"),
        (np.int64, (), "int k"),
        ("int | None", (), "int? k"),
        (typing.Optional[bool], (None,), "bool? k=None"),  # noqa: UP045
        (tuple[int, int], (), "int[2] k"),
        (tuple[float, ...], ((1, 2, 3),), "float[3] k=[1, 2, 3]"),
    ],
)
def test_a_number_is_typed_by_its_annotation_or_default(annotation, default, declared):
    from codegen.inline.operators.entry import entry_of

    entry = entry_of(annotated(annotation, *default), "T[n] -> T[n]", {})
    assert entry["func"] == f"function(Tensor x, {declared}) -> Tensor"


@pytest.mark.parametrize(
    ("function", "lines", "keys", "message"),
    [
        (one, "T[n]", {}, "need one '->'"),
        (one, "(n)->(n)", {}, r"'\(n\)' is not the line of a tensor"),
        (one, "T[n -> T[n]", {}, "is not the line of a tensor"),
        (one, "T[n], -> T[n]", {}, "'' is not the line of a tensor"),
        (one, "T[n], T[n] -> T[n]", {}, "2 lines before '->', for 1 parameters"),
        (one, "flaot32[n] -> float32[n]", {}, "did you mean 'float32'"),
        (one, "T[n] -> T[m]", {}, "'m'"),
        (one, "T[n] -> T[n]!", {}, "only an argument can be written"),
        (one, "T[n] -> T[n]", {"derivative": 1}, "did you mean 'derivatives'"),
        (one, "T[n] -> T[n]", {"derivatives": 3}, "derivatives"),
        (one, "T[n] -> T[n]", {"dtypes": ["float32"]}, "maps each variable to a list"),
        (one, "T[n] -> T[n]", {"body": "other"}, "'body' comes from the function"),
        (one, "T[n] -> T[n]", {"doc": object()}, "'doc' is of type object"),
        (annotated(np.ndarray), "T[n] -> T[n]", {}, "'k' is annotated ndarray; give it a line"),
        (annotated(list[float]), "T[n] -> T[n]", {}, r"'k' is annotated list\[float\]"),
        (annotated(tuple[int, ...]), "T[n] -> T[n]", {}, r"such as tuple\[int, int\]"),
        (annotated(None, "same"), "T[n] -> T[n]", {}, "'k' has the default 'same'"),
        (annotated(None, np.ones(2)), "T[n] -> T[n]", {}, "default of 'k' is of type ndarray"),
        (annotated(None, 1.0), "T[n], T[] -> T[n]", {}, "default can only be None"),
        (annotated(None, np.inf), "T[n] -> T[n]", {}, "must be finite; make it None"),
        (annotated(int, 1.5), "T[n] -> T[n]", {}, "1.5"),
        (named_result, "T[n], T[n] -> T[n]", {}, "rename the parameter"),
        (starred, "T[n] -> T[n]", {}, "name each parameter"),
        (lambda x: x, "T[n] -> T[n]", {}, "must be written with 'def'"),
    ],
)
def test_a_fault_is_reported_at_the_function(function, lines, keys, message):
    with pytest.raises(opwright.BuildError, match=message) as raised:
        opwright.operator(lines, **keys)(function)
    assert f"test_operator.py:{function.__code__.co_firstlineno}: error" in str(raised.value)


def test_a_global_that_cannot_be_compiled_is_named_where_it_is_used(blend):
    settings = {"share": 0.5}

    def looks_up(x):
        return x * settings["share"]

    def composes(x):
        return blend(x, x)

    with pytest.raises(opwright.BuildError, match=r"py:\d+:20: error: 'settings' is of type dict"):
        opwright.operator("T[n] -> T[n]")(looks_up)
    with pytest.raises(opwright.BuildError, match="call blend.__wrapped__ on one position"):
        opwright.operator("T[n] -> T[n]")(composes)


def test_the_function_inside_an_operator_is_a_helper(blend):
    first = blend

    @opwright.operator(LINES)
    def blend(x, y, share: float = 0.25):
        return first.__wrapped__(y, x)

    np.testing.assert_allclose(blend(X, Y), expected_blend(Y, X))


def test_it_must_be_given_lines_and_then_a_function():
    with pytest.raises(TypeError, match="takes the lines of the tensors first"):
        opwright.operator(one)
    with pytest.raises(TypeError, match="decorates a Python function, not ufunc"):
        opwright.operator(LINES)(np.add)


def test_a_function_with_no_source_is_told_where_to_go():
    assert "define it in a file, or in a cell" in run_python(SCRIPT).stderr


def test_importing_opwright_imports_nothing_slow(tmp_path):
    code = "import sys, opwright; print(*{'typing', 'functools', 'collections'} & {*sys.modules})"
    assert Scratch(tmp_path).run(sys.executable, "-S", "-c", code).stdout == "\n"
