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
