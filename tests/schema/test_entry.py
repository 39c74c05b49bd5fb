"""An entry's keys, and what is checked between entries."""

import pytest

from codegen.schema import Diagnostics, load, loads
from codegen.schema.model.operator import AcceptedKind, Accepts
from tests.schema.reading import CORPUS, assert_faults, needs_corpus, read

FUNC = "- func: f(Tensor self, Tensor other, int n=1, ScalarType? dtype=None) -> Tensor\n  "
STRUCTURED = "- func: g.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True\n"


def test_every_key_reaches_the_model():
    [operator] = read("""
        - func: f(Tensor self, Tensor other, ScalarType? dtype=None) -> Tensor
          variants: method, function
          dispatch: {"CPU, MPS": ns::one, MKLDNN: two}
          device_check: NoCheck
          device_guard: False
          python_module: linalg
          release_gil: true
          onnx: Cast
          torch_fallback: to
          accepts: {other: "data(dtype, self)"}
          tags: [core, pointwise]
    """)
    assert operator.variants == ("function", "method")
    kernels = [(each.key, each.name) for each in operator.dispatch]
    assert kernels == [("CPU", "ns::one"), ("MPS", "ns::one"), ("MkldnnCPU", "two")]
    assert (operator.device_check, operator.device_guard) == (False, False)
    assert (operator.python_module, operator.release_gil) == ("linalg", True)
    assert (operator.onnx, operator.torch_fallback) == ("Cast", "to")
    assert operator.accepts == (Accepts("other", AcceptedKind.DATA, ("dtype", "self")),)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("«dispach»: {CPU: f}", "unknown key 'dispach'; did you mean 'dispatch'?"),
        ("«kernels»: []", "'dispatch:'"),
        ("«CPU»: f_cpu", "indent it under 'dispatch:'"),
        ("variants: function, «methd»", "did you mean 'method'?"),
        ("variants: method, «method»", "duplicate variant"),
        ("variants: «[method]»", "names separated by commas, not a list"),
        ("dispatch: «f_cpu»", "must be a mapping, not text"),
        ("dispatch:«»", "must be a mapping, not empty"),
        ("dispatch: {«CDUA»: f}", "did you mean 'CUDA'?"),
        ("dispatch: {«cpu»: f}", "did you mean 'CPU'?"),
        ("dispatch: {«SparseCsrCUAD»: f}", "did you mean 'SparseCsrCUDA'?"),
        ("dispatch:\n    CPU, CUDA: a\n    «CPU»: b", "duplicate dispatch key 'CPU'"),
        ("dispatch: {CPU: «f();»}", "must be a name"),
        ("device_check: «NoChek»", "did you mean 'NoCheck'?"),
        ("device_guard: «maybe»", "True or False"),
        ("tags: [«{x: y}»]", "must be text, not a mapping"),
        ("doc: «[a]»", "must be text"),
        ("python_module: «../x»", "must be a name"),
        ("python_module: «class»", "reserved"),
        ("structured: «True»", "Tensor(a!) out"),
        ("onnx: «Relu»", "would lose the value of 'n'"),
        ("autogen: «g.out»", "did you mean 'f.out'?"),
        ("accepts: {«othr»: copy}", "did you mean 'other'?"),
        ("accepts: {other: «cpy»}", "did you mean 'copy'?"),
        ("accepts: {n: «data»}", "needs a tensor argument"),
        ("accepts: {other: data(«n»)}", "ScalarType or Tensor"),
        ("deprecated_kwargs: {tensor: «othr»}", "did you mean 'other'?"),
        ("deprecated_kwargs: {«n»: other}", "already a name"),
        ("deprecated_kwargs: {m: «{since: 1}»}", "no 'use'"),
        ("deprecated_kwargs: {m: {«uze»: n}}", "did you mean 'use'?"),
        ("deprecated_kwargs: {m: {use: n, remove_in: «soon»}}", "must be a version"),
        ("deprecated_kwargs: {m: {use: n, since: 1.10, remove_in: «1.9»}}", "must be later"),
        ("deprecated_signatures: ['«g»(Tensor other, Tensor self)']", "cannot be named 'g'"),
        ("deprecated_signatures: ['«f»(Tensor self)']", "no value for 'other'"),
        ("deprecated_signatures: ['f(Tensor «othr», Tensor self)']", "did you mean 'other'?"),
        ("deprecated_signatures: ['f(int «other», Tensor self)']", "'Tensor' now"),
        ("deprecated_signatures: ['«f»(Tensor other, Tensor self) -> int']", "must return"),
    ],
)
def test_a_faulty_key_is_reported_at_the_fault(keys, words):
    assert_faults(FUNC + keys, words)


def test_every_fault_of_a_file_is_reported_once_and_the_valid_entries_remain():
    text = """
        - func: broken.out(Tensor x«»
          «varients»: method
        - func: f(Tensor x) -> Tensor
          variants: «method»
        - func: g(Tensor x) -> Tensor
        - func: «g»(int x) -> Tensor
        - func: h(Tensor x) -> Tensor
          structured_delegate: broken.out
        - «fucn»: i() -> ()
    """
    assert_faults(text, "')'", "'variants'", "'Tensor self'", "duplicate overload 'g'", "'func'")
    schema = loads(text.replace("«", "").replace("»", ""), Diagnostics())
    assert [str(each.signature) for each in schema.operators] == ["g(Tensor x) -> Tensor"]


@pytest.mark.parametrize(
    ("version", "expired"),
    [
        (None, False),
        ("0.9", False),
        ("0.10", True),
        ("0.10.0", True),
        ("0.10rc1", True),
        ("1", True),
    ],
)
@pytest.mark.parametrize(
    "key",
    [
        "deprecated_kwargs: {m: {use: n, remove_in: «0.10»}}",
        "deprecated_signatures: [{func: 'f(Tensor other, Tensor self)', remove_in: «0.10»}]",
    ],
)
def test_a_deprecation_expires_when_the_version_reaches_remove_in(key, version, expired):
    if expired:
        assert_faults(FUNC + key, "has expired", version=version)
    else:
        assert read(FUNC + key.replace("«", "").replace("»", ""), version)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("- func: g(Tensor x) -> Tensor\n  structured_delegate: «g.otu»", "did you mean 'g.out'?"),
        ("- func: g(Tensor x) -> Tensor\n  structured_delegate: «g»", "not structured"),
        ("- func: «g»(int x) -> Tensor\n  structured_delegate: g.out", "must take the inputs"),
        ("- func: «g»(Tensor x) -> int\n  structured_delegate: g.out", "must return the outputs"),
        ("- func: g(int x) -> Tensor\n  autogen: «g.out»", "duplicate overload 'g.out'"),
        ("- func: h(int x) -> int\n  autogen: «h.out»", "cannot have an 'out' variant"),
    ],
)
def test_a_faulty_reference_to_another_overload_is_reported(entry, words):
    assert_faults(STRUCTURED + entry, words)


@pytest.mark.parametrize(
    ("func", "variant"),
    [
        ("f(Tensor x, int n=1) -> Tensor", "(Tensor x, int n=1, *, Tensor(a!) out) -> Tensor(a!)"),
        ("f_(Tensor(a!) x) -> Tensor(a!)", "(Tensor x, *, Tensor(a!) out) -> Tensor(a!)"),
        ("f(Tensor(a!) x) -> Tensor[]", "(Tensor(a!) x, *, Tensor(b!)[] out) -> ()"),
        (
            "f() -> (Tensor, Tensor)",
            "(*, Tensor(a!) out0, Tensor(b!) out1) -> (Tensor(a!), Tensor(b!))",
        ),
    ],
)
def test_autogen_writes_out_the_out_variant_and_ignores_others(func, variant):
    [operator] = read(f"- func: {func}\n  autogen: f_functional, f.out")
    assert [str(each) for each in operator.autogen] == [f"f.out{variant}"]


def test_the_same_name_in_another_namespace_becomes_an_overload():
    diagnostics = Diagnostics()
    schema = loads("- func: a::f(int x) -> ()\n- func: b::f(str x) -> ()", diagnostics)
    assert [each.full_name for each in schema.operators] == ["f", "f.b"]
    assert [each.severity for each in diagnostics.items] == ["warning"]


def test_several_files_are_one_schema(tmp_path):
    paths = [tmp_path / "a.yaml", tmp_path / "b.yaml"]
    paths[0].write_text("- func: g(Tensor x) -> Tensor\n  structured_delegate: g.out\n")
    paths[1].write_text(STRUCTURED + "- func: g(int x) -> Tensor\n")
    diagnostics = Diagnostics()
    assert [each.full_name for each in load(paths, diagnostics).operators] == ["g", "g.out"]
    assert diagnostics.render().startswith(f"{paths[1]}:3:9: error: duplicate overload 'g'")
    assert f"{paths[0]}:1:9" in diagnostics.render()


@needs_corpus
def test_executorchs_kernels_key_is_pointed_to_dispatch():
    diagnostics = Diagnostics()
    load([CORPUS / "executorch_quantized.yaml"], diagnostics)
    assert [each.message for each in diagnostics.items] == ["unknown key 'kernels'"] * 19
    assert all("dispatch:" in each.hint for each in diagnostics.items)
