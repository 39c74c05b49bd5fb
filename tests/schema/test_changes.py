"""What does and does not break a caller."""

import pytest

from codegen.schema import Schema
from codegen.schema.diff.changes import differences
from tests.schema.reading import read

BASE = "f(Tensor self, int a, float b=1, *, bool c=False, str d='x') -> Tensor"
KEYS = """
  variants: function, method
  dispatch: {CPU: one, CUDA: two}
  deprecated_kwargs: {old: c}
"""
CONTRACT = """\
- func: f(Tensor x, Tensor w) -> Tensor
  dtypes: {T: [float32, float16]}
  tensors:
    x: T[..., d] contiguous aligned(16)
    w: float32[d]
    result: T[..., d]
  requires: [d % 8 == 0]
  backward: {x: grad}
"""


def compare(old, new):
    found = list(differences(Schema(read(old)), Schema(read(new))))
    return any(each.breaks for each in found), "\n".join(each.description for each in found)


def edited(text, *edits):
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


ENTRY = f"- func: {BASE}{KEYS}"
OLD_ORDER = 'deprecated_signatures: ["' + BASE + '"]\n  variants'


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (("f(", "g("), "operator removed"),
        (("f(", "f.named("), "its calls now go to 'f.named', but torch.ops"),
        (("function, method", "function"), "variant 'method' removed"),
        (("*, ", "*, int e, "), "required argument 'e' added"),
        (("int a", "int z"), "'a' renamed to 'z', with no 'deprecated_kwargs'"),
        ((", str d='x'", ""), "'d' removed"),
        (("Tensor self, int a", "int a, Tensor self"), "moved from position 1 to 2"),
        (("float b", "int e=0, float b"), "'b' moved"),
        (("float b=1, *", "*, float b=1"), "now keyword-only"),
        (("int a", "float a"), "changed type from 'int' to 'float'"),
        (("b=1", "b=2"), "changed its default from 1 to 2"),
        (("b=1", "b"), "lost its default"),
        (("Tensor self", "Tensor(a!) self"), "now mutable"),
        (("-> Tensor", "-> (Tensor, Tensor)"), "return changed"),
        (("Tensor self", "Tensor(a) self", "-> Tensor", "-> Tensor(a)"), "aliases"),
        (("{old: c}", "{}"), "deprecated keyword 'old'"),
        (("{old: c}", "{old: d}"), "deprecated keyword 'old'"),
        ((", CUDA: two", ""), "no longer has a kernel for CUDA"),
        (("variants", "python_module: nn\n  variants"), "python_module"),
    ],
)
def test_an_edit_that_breaks_a_call_is_breaking(edits, words):
    breaks, report = compare(ENTRY, edited(ENTRY, *edits))
    assert breaks
    assert words in report


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        (("variants", "doc: New.\n  variants", "one", "uno", "int a", "SymInt  a"), ""),
        (("b=1", "b=1.0", "bool c=False, str d='x'", 'str d="x", bool c=False'), ""),
        (("*, ", "int e=0, *, "), "optional argument 'e' added"),
        (("int a", "int z", "{old: c}", "{old: c, a: z}"), "'a' renamed to 'z'"),
        (("bool c", "bool z", "{old: c}", "{old: z, c: z}"), "'c' renamed to 'z'"),
        (("int a", "int? a"), "changed type"),
        (("int a", "int a=3"), "gained the default 3"),
        (("*, ", ""), "can now be passed by position"),
        (("Tensor self, int a", "int a, Tensor self", "variants", OLD_ORDER), "now deprecated"),
        (("CUDA: two", "CompositeExplicitAutograd: two"), "now has a kernel for HIP"),
        (("- func", "- func: f.other(str s) -> ()\n- func"), "overload added"),
    ],
)
def test_an_edit_that_keeps_every_call_is_compatible(edits, words):
    breaks, report = compare(ENTRY, edited(ENTRY, *edits))
    assert not breaks
    assert words in report
    assert bool(words) == bool(report)


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("f(int[] size) -> ()", "f(int[] size, int n=0) -> ()", True),
        ("f(int[] size) -> ()", "f(int[] size, *, int n=0) -> ()", False),
        ("f(int[2] k) -> ()", "f(int[] k) -> ()", True),
        ("f(int[] k) -> ()", "f(int[2] k) -> ()", False),
        ("f(int? k) -> ()", "f(int k) -> ()", True),
        ("f(Scalar k=1) -> ()", "f(Scalar k=1.0) -> ()", True),
        ("f(int from) -> ()", "f(int from_) -> ()", True),
        ("f(int from_) -> ()", "f(int from) -> ()", False),
        ("f(Tensor(a!) x) -> Tensor(a!)", "f(Tensor(b!) x) -> Tensor(b!)", False),
        ("f() -> (int a, int b)", "f() -> (int a, int c)", True),
        ("f() -> (int, int)", "f() -> (int a, int b)", False),
        ("f() -> ()\n- func: f.n(int n) -> ()", "f() -> ()", True),
        ("f() -> Tensor\n  autogen: f.out", "f() -> Tensor", True),
        (
            "f(int a, str b) -> ()\n  deprecated_signatures:\n  - f(str b, int a)",
            "f(int a, str b) -> ()",
            True,
        ),
    ],
)
def test_less_obvious_edits(old, new, breaks):
    assert compare(f"- func: {old}", f"- func: {new}")[0] == breaks


@pytest.mark.parametrize(
    ("edits", "breaks", "words"),
    [
        (("d]", "width]", "d %", "width%", "T:", "U:", "T[", "U["), False, ""),
        ((", float16", ""), True, "no longer takes x: float16"),
        (("float16", "float16, bfloat16"), False, "now takes x: bfloat16"),
        (("float32[d]", "T[d]"), True, "no longer takes x: float16, w: float32"),
        (("float32[d]", "float32[d] | float32[1, d]"), False, "'w' changed"),
        (("float32[d]", "float32[d] contiguous"), True, "'w' changed"),
        (("contiguous aligned(16)", "aligned(8)"), False, "'x' changed"),
        (("aligned(16)", "aligned(32)"), True, "'x' changed"),
        (("result: T[..., d]", "result: T[...]"), True, "'result' changed"),
        (("% 8", "% 16"), True, "now requires 'd % 16 == 0'"),
        (("d % 8 == 0", ""), False, "no longer requires"),
        (("x: grad", ""), True, "gradients of x"),
        (("x: grad", "x: non_differentiable"), True, "'x' is now non_differentiable"),
    ],
)
def test_a_contract_may_be_relaxed_but_not_tightened(edits, breaks, words):
    found, report = compare(CONTRACT, edited(CONTRACT, *edits))
    assert (found, bool(report)) == (breaks, bool(words))
    assert words in report


RICH = """\
- func: f(Tensor x, Tensor w, int dim, bool silu) -> (Tensor y, Tensor kept, Tensor? extra)
  dtypes: {T: {CPU: [float32], CUDA: [float32, float16]}}
  tensors:
    x: T[*before, e @ dim, *after]
    w: T[width] contiguous
    y: T[*before, e, *after] like(x)
    kept: int64[?]
    extra: T[e] if silu
  accepts: {x: copy, w: copy}
  specialize: {width: [2, 3]}
  dispatch: {CPU: a, CUDA: b}
"""


@pytest.mark.parametrize(
    ("edits", "breaks", "words"),
    [
        (("before", "outer"), False, ""),
        (("[width] contiguous", "[width] aligned(16)"), False, ""),
        (("like(x)", "like(x) returned"), False, ""),
        (("{width", "{silu: [true, false], width"), False, ""),
        (("[?]", "[? <= e]"), False, "'kept' changed"),
        (("[2, 3]", "[2, 3, 4]"), False, "must now be in [2, 3, 4]"),
        (("CPU: [float32]", "CPU: [float32, float16]"), False, "float16 on CPU"),
        (("[2, 3]", "[2]"), True, "must now be in [2]"),
        (("{width", "{silu: [true], width"), True, "'silu' must now be in [True]"),
        (("[float32, float16]", "[float32]"), True, "no longer takes"),
        (("T[width]", "T[width] | T[2 * width]"), False, "'w' changed"),
        (("T[width]", "T[1, width] | T[width]"), False, "'w' changed"),
        (("T[width]", "T[2 * width] | T[width]"), True, "'w' changed"),
        (("dim, *after]", "dim, *after] contiguous"), True, "'y' changed"),
        ((" like(x)", ""), True, "'y' changed"),
        (("if silu", "if not silu"), True, "'extra' changed"),
        ((", w: copy", ""), True, "copy as w"),
    ],
)
def test_only_what_callers_can_see_of_a_contract_is_reported(edits, breaks, words):
    found, report = compare(RICH, edited(RICH, *edits))
    assert (found, bool(report)) == (breaks, bool(words))
    assert words in report
