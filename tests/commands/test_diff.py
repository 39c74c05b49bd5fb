"""`opwright diff`."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("new", "status", "stdout"),
    [
        ("f( int a )->()", 0, ""),
        ("f(int a, int b=0) -> ()", 0, "compatible: f: optional argument 'b' added\n"),
        ("g(int a) -> ()", 1, "breaking: f: operator removed\ncompatible: g: operator added\n"),
        ("f(itn a) -> ()", 1, ""),
    ],
)
def test_changes_are_listed_and_only_a_break_or_a_fault_fails(opwright, new, status, stdout):
    Path("old.yaml").write_text("- func: f(int a) -> ()\n")
    Path("new.yaml").write_text(f"- func: {new}\n")
    assert opwright("diff", "old.yaml", "new.yaml", status=status).stdout == stdout


@pytest.mark.parametrize(
    ("old", "new", "taker"),
    [
        ("f(float a)", "f(float a); f.whole(int a)", "f.whole"),
        ("f(int a, int b=0)", "f(int a, int b=0); f.one(int a)", "f.one"),
        ("f(Scalar? a); f.s(str a)", "f(Scalar? a); f.s(str a); f.t(bool a)", "f.t"),
        ("f.s(str a); f(int? a)", "f.s(str? a); f(int? a)", "f.s"),
        ("f(int? a); f.s(str? a)", "f.s(str? a); f(int? a)", "f.s"),
        ("f(int a)", "f(int a); f.real(float a)", None),
        ("f(int a)", "f.s(str a); f.two(int a, int b); f(int a)", None),
        ("f.whole(int a); f(float a)", "f.whole(int a, *, int k=0); f(float a)", None),
    ],
)
def test_an_overload_that_takes_anothers_calls_is_breaking(opwright, old, new, taker):
    for name, signatures in (("old.yaml", old), ("new.yaml", new)):
        Path(name).write_text("".join(f"- func: {s} -> ()\n" for s in signatures.split("; ")))
    report = opwright("diff", "old.yaml", "new.yaml", status=int(bool(taker))).stdout
    assert (f"breaking: f: '{taker}' now takes some of its calls" in report) == bool(taker)
