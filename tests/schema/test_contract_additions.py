"""Misuse of runs, anchors, result modifiers, `dimensions`, `specialize` and dtypes by key."""

import pytest

from tests.schema.reading import assert_faults

ARGUMENTS = "Tensor x, Tensor? bias, Tensor[] ts, Tensor(a!) w, int dim, int? g, float eps"
COPY = "accepts: {x: copy}\n  "


def entry(x="T[n]", result="T[n]", rest="", returns="Tensor", dtypes="[float32]", **others):
    lines = "".join(f"    {k}: {v}\n" for k, v in {"x": x, **others, "result": result}.items())
    head = f"- func: f({ARGUMENTS}) -> {returns}\n  dispatch: {{CPU: a, CUDA: b}}\n"
    return f"{head}  dtypes:\n    T: {dtypes}\n  tensors:\n{lines}  {rest}\n"


def unbound(result, dtypes):
    returns = "Tensor?" if " if " in result else "Tensor"
    return entry(x="int64[n]", bias="T[n]", result=result, returns=returns, dtypes=dtypes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (entry("«T[*a, n, *b]»"), "put an 'e @ dim' between them"),
        (entry("T[*a, n @ «eps», *b]"), "needs an 'int' argument"),
        (entry("T[*a, n @ «g», *b]"), "needs an 'int' argument"),
        (entry("T[*a «@» dim, n]"), "follows one size"),
        (entry("T[*a, n, «a»]"), "unpack it with '*'"),
        (entry(result="T[n «@» dim]"), "leave it out"),
        (entry(result="T[*«a»]"), "'a' is never bound"),
        (entry(result="T[*«a»]", bias="T[*a]"), "not bound in every call"),
        (entry(result="«T[g]»"), "if g is not None else"),
        (entry(result="T[? «<» n]"), "'? <= n'"),
        (entry(result="T[prod(«n»)]"), "a run such as '*name'"),
        (entry(result="T[n if eps > 0«]»"), "expected 'else'"),
        (entry(result="T[x«.»stride(0)]"), "name the dimension"),
        (entry(result="T[n] like(«dim»)"), "needs one tensor"),
        (entry(result="«T[n, n] like(x)»"), "differ in rank"),
        (entry(result="T[n] «channels_last»"), "4 or 5 dimensions"),
        (entry(result="T[n] like(x) «contiguous»"), "cannot go with"),
        (entry(result="T[n] returned «zeroed»"), "the kernel allocates"),
        (entry("T[n] «returned»"), "only a result"),
        (entry("T[n] «in_place»(w)"), "'x' is only read"),
        (entry(w="T[n] in_place(«w»)"), "only read"),
        (entry(result="T[n] «if» eps > 0"), "declare it as 'Tensor?'"),
        (entry(result="«T[n]»", returns="Tensor?"), "as in 'if bias is not None'"),
        (entry(result="T[n] if «bais» is None", returns="Tensor?"), "did you mean 'bias'?"),
        (entry(ts="T[n] | T[n, «d»]"), "use it in every alternative"),
        (entry(result="T[prod(«[n, 2]»)]"), "cannot be written out"),
        (entry("T[n] contiguous", rest=f"{COPY}requires: [«x.stride(0) > 0»]"), "'strides(...)'"),
        (entry("T[n] strides(1)", "«T[n] like(x)»", rest=COPY), "leave out like()"),
        (entry(rest="dimensions: [«m»]"), "unknown name 'm'"),
        (entry(rest="dimensions: [«dim»]"), "already has a 'dim'"),
        (entry(rest="dimensions: [«2 * n»]"), "name each one"),
        (entry(rest="dimensions: [«k»]", bias="T[k]"), "no value in some calls"),
        (entry(rest="dimensions: {half: «n / 2»}"), "must be an integer"),
        (entry(rest="specialize: {«eps»: [1]}"), "'int' or 'bool' argument"),
        (entry(rest="specialize: {«g»: [1]}"), "'int?' cannot be specialized"),
        (entry(rest="specialize: {n: [1, «1»]}"), "duplicate value"),
        (entry(rest="specialize: {n: [«true»]}"), "must be an integer"),
        (entry(rest="specialize: {n: «[]»}"), "at least one value"),
        (entry(rest=f"specialize: «{{n: {[*range(40)]}, dim: {[*range(40)]}}}»"), "limit of 1024"),
        (entry(dtypes="«{CPU: [half]}»"), "add 'CUDA: [...]'"),
        (entry(dtypes="{CPU: [half], «Cuda»: [half]}"), "did you mean 'CUDA'?"),
        (unbound("«T[n]»", "{CPU: [double], CUDA: [half]}"), "float64 on CPU and float16 on CUDA"),
        (unbound("«T[n]»", "{CPU: [double, float], CUDA: [float]}"), "start every key's list"),
        (unbound("«T[n] if dim > 0»", "{CPU: [double], CUDA: [half]}"), "no tensor binds 'T'"),
        (
            entry(
                x="W[n]",
                bias="T[n]",
                result="«T[n]»",
                dtypes="{CPU: [[int8, int8], [half, float]], CUDA: [[int8, int8], [float, float]]}",
            ).replace("T: ", "T, W: "),
            "float16 on CPU and float32 on CUDA",
        ),
    ],
)
def test_misuse_is_reported_at_the_fault_with_what_to_write(text, words):
    assert_faults(text, words)


@pytest.mark.parametrize(
    "text",
    [
        unbound("T[n]", "{CPU: [float, double], CUDA: [half, float]}"),
        unbound("T[n] if bias is not None", "{CPU: [double], CUDA: [half]}"),
        entry(dtypes="{CPU: [double], CUDA: [half]}"),
    ],
)
def test_dtypes_may_differ_by_key_where_no_result_would(text):
    assert_faults(text)
