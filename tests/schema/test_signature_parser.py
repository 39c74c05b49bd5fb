"""The signature language: what is read, how it is printed, and what is refused."""

import pytest
import torch
import yaml

from codegen.schema import Diagnostics, load
from codegen.schema.model.constants import DTYPE_CODES
from tests.schema.oracle import assert_read_as_pytorch_reads
from tests.schema.reading import CORPUS, assert_faults, needs_corpus, parse, pytorch_file


def assert_file_agrees_with_pytorch(path, count):
    diagnostics = Diagnostics()
    operators = load([path], diagnostics).operators
    assert (diagnostics.render(), len(operators)) == ("", count)
    entries = yaml.load(path.read_bytes(), yaml.CBaseLoader)
    for operator, entry in zip(operators, entries, strict=True):
        assert_read_as_pytorch_reads(operator.signature, entry["func"])
        canonical = str(operator.signature)
        assert torch._C.parse_schema(canonical) == torch._C.parse_schema(entry["func"])
        assert parse(canonical)[0] == operator.signature


def test_pytorchs_own_file_is_read_as_pytorch_reads_it():
    assert_file_agrees_with_pytorch(pytorch_file(), 2584)


@needs_corpus
def test_a_backends_file_is_read_as_pytorch_reads_it():
    assert_file_agrees_with_pytorch(CORPUS / "xpu_native_functions.yaml", 1461)


@needs_corpus
@pytest.mark.parametrize(("name", "count"), [("fbgemm", 325), ("xformers", 21), ("torchao", 36)])
def test_libraries_schema_strings_are_read_as_pytorch_reads_them(name, count):
    lines = (CORPUS / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    parsed = [(signature, line) for line in lines if (signature := parse(line)[0])]
    assert len(parsed) == count
    for signature, line in parsed:
        assert_read_as_pytorch_reads(signature, line)


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        (
            "f( Tensor! out,Tensor!? bias , int n = 1 )->()",
            "f(Tensor! out, Tensor!? bias, int n=1) -> ()",
        ),
        ("a :: f . b (Tensor[] (a!) x) -> (Tensor)", "a::f.b(Tensor[](a!) x) -> Tensor"),
        ("f(Tensor(a->*) x, *) -> Tensor(a)[] y", "f(Tensor(a -> *) x) -> Tensor(a)[] y"),
        ("f(int a=1,int[] b)->()", "f(int a=1, int[] b) -> ()"),
        ("f(int?? x, # why\n int y) -> (None)", "f(int? x, int y) -> None"),
        ("f(str s='\"\\015', float e=1e-6) -> ()", 'f(str s="\\"\\015", float e=1e-06) -> ()'),
    ],
)
def test_free_spelling_is_printed_canonically(text, canonical):
    signature, _ = parse(text)
    assert str(signature) == canonical
    assert_read_as_pytorch_reads(signature, text)


@pytest.mark.parametrize(
    ("argument", "value", "text"),
    [
        ("float x=1", 1.0, "1"),
        ("int x=0x2FFFFFF", 50331647, "50331647"),
        ("int x=-0x1e", -30, "-30"),
        ("int x=-9223372036854775808", -(2**63), "-9223372036854775808"),
        ("int x=Mean", 1, "Mean"),
        ("int[2] x=1", (1, 1), "1"),
        ("int[2]? x=[3,3]", (3, 3), "3"),
        ("int[2] x=[1,2,3]", (1, 2, 3), "[1, 2, 3]"),
        ("float[] x=[1, 2.5]", (1.0, 2.5), "[1, 2.5]"),
        ("Scalar x=True", True, "True"),
        ('str x=", "', ", ", '", "'),
        ("str x='\\303\\251'", "é", '"é"'),
        ("ScalarType? x=long", "int64", "long"),
        ("ScalarType x=int64", "int64", "long"),
        ("ScalarType x=bfloat16", "bfloat16", "15"),
        ("MemoryFormat x=contiguous_format", "contiguous_format", "contiguous_format"),
        ("MemoryFormat x=channels_last", "channels_last", "2"),
    ],
)
def test_a_default_has_its_arguments_type_and_a_spelling_that_pytorch_reads(argument, value, text):
    default = parse(f"f({argument}) -> ()")[0].arguments[0].default
    assert (repr(default.value), default.text) == (repr(value), text)


def test_dtype_numbers_are_pytorchs():
    def dtype_of(code):
        options = {"dtype": code, "device": "meta"}
        return torch.ops.aten.empty.memory_format([0], **options).dtype

    plain = {name: code for name, code in DTYPE_CODES.items() if not name.startswith("q")}
    assert {name: dtype_of(code) for name, code in plain.items()} == {
        name: getattr(torch, name) for name in plain
    }


@pytest.mark.parametrize(
    ("signature", "words"),
    [
        ("f(«Devise»? d=None) -> ()", "unknown type 'Devise'; did you mean 'Device'?"),
        ("f(«double» d) -> ()", "did you mean 'float'?"),
        ("f(«List[int]» d) -> ()", "did you mean 'T[]'?"),
        ("f(«Dict(str, Tensor)» d) -> ()", "unsupported type 'Dict(str, Tensor)'"),
        ("f(«(int, int)»[] d) -> ()", "unsupported tuple type '(int, int)'"),
        ("f() -> «__torch__.torch.classes.a.B»", "unsupported type '__torch__.torch.classes.a.B'"),
        ("f(Tensor x, «...») -> ()", "unsupported type '...'"),
        ("f(int n=«oops») -> ()", "default oops is not a valid 'int' for argument 'n'"),
        ("f(int n=«1.5») -> ()", "expected an integer"),
        ("f(int n=«True») -> ()", "expected an integer"),
        ("f(bool b=«true») -> ()", "did you mean 'True'?"),
        ("f(bool b=«1») -> ()", "True or False"),
        ("f(Tensor t=«None») -> ()", "write 'Tensor?'"),
        ("f(str s=«3») -> ()", "a string in quotes"),
        ("f(int[] n=«1») -> ()", "expected a list"),
        ("f(int n=«[1]») -> ()", "expected an integer"),
        ("f(int[] n=[1, «2.5»]) -> ()", "expected an integer"),
        ("f(str[] n=«[]») -> ()", "can only default to None"),
        ("f(Layout l=«long») -> ()", "not a valid 'Layout'"),
        ("f(ScalarType t=«flaot32») -> ()", "did you mean 'float32'?"),
        ("f(Device d=«'cuda:1x'») -> ()", "not a valid 'Device'"),
        ("f(int n=«9223372036854775808») -> ()", "does not fit a 64-bit integer"),
        ("f(float x=«1e999») -> ()", "does not fit a 64-bit float"),
        ("f(float x=«1.0f») -> ()", "not a valid number"),
        ("f(str s=«'\\q'») -> ()", "unknown escape"),
        ("f(str s=«'a) -> ()»", "never closed"),
        ("f(int a, float «a») -> ()", "duplicate argument name 'a'"),
        ("f(int from, int «from_») -> ()", "both are 'from_' in Python"),
        ("f() -> (Tensor a, Tensor «a»)", "duplicate return name"),
        ("f(int a=1, int «b») -> ()", "follows one that has"),
        ("f(int «größe») -> ()", "not a valid name"),
        ("f.«default»() -> ()", "cannot name an overload"),
        ("f(Tensor«)» -> ()", "expected an argument name"),
        ("f(int a «int» b) -> ()", "expected ',' or ')'"),
        ("f(Tensor x)«»", "expected '->'"),
        ("f() -> Tensor«,» Tensor", "expected nothing more"),
        ("f(int[2]«[»] x) -> ()", "only the outermost list"),
        ("f(int[«99999»] x=1) -> ()", "limit of 1024"),
    ],
)
def test_a_faulty_signature_is_reported_at_the_fault(signature, words):
    assert_faults(f"- func: {signature}", words)


def test_every_fault_of_a_signature_is_reported():
    assert_faults(
        "- func: f(«Tensr» a, «flaot» b=1, int «a»=«x») -> «Scaler»",
        *("'Tensor'", "'float'", "duplicate", "default x", "'Scalar'"),
    )
