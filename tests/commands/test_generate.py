"""`opwright generate`: what it writes, removes, refuses and leaves alone."""

import errno
import os
from pathlib import Path

import pytest

from tests.scratch import REPOSITORY, Scratch

FIRST = "- func: first(Tensor x, int n=1) -> int\n"
SECOND = "- func: second(Tensor x) -> float\n"
SCHEMA = Path("native_functions.yaml")
GENERATED = Path("generated")


def snapshot(folder=GENERATED):
    """Every file's content and time of writing, and every folder."""
    return {
        path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns)
        for path in folder.rglob("*")
    }


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def before(opwright):
    SCHEMA.write_text(FIRST + SECOND)
    opwright("generate")
    for path in GENERATED.rglob("*"):
        os.utime(path, ns=(0, 0))
    return snapshot()


def test_committed_output_is_not_stale(opwright, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    assert "up to date" in opwright("generate", "--check").stdout


def test_second_run_writes_nothing(opwright, before):
    opwright("generate")
    opwright("generate", "--check")
    assert snapshot() == before


def test_edit_rewrites_only_the_files_that_change(opwright, before):
    SCHEMA.write_text(FIRST.replace("n=1", "n=2") + SECOND)
    opwright("generate")
    after = snapshot()
    touched = [path for path in before if after[path] != before[path]]
    assert GENERATED / "ops/first.h" in touched
    assert GENERATED / "ops/second.h" not in touched
    assert all(after[path][0] != before[path][0] for path in touched)


def test_check_names_what_is_stale_and_writes_nothing(opwright, before):
    SCHEMA.write_text(FIRST.replace("n=1", "n=2"))
    report = opwright("generate", "--check", status=1).stderr
    assert "generated/ops/first.h: error: this is missing or out of date" in report
    assert "generated/ops/second.h: error: this is no longer generated" in report
    assert snapshot() == before


def test_stale_files_go_and_other_peoples_stay(opwright, before):
    copy = GENERATED / "ops/my_copy.h"
    copy.write_bytes((GENERATED / "ops/second.h").read_bytes())
    SCHEMA.write_text(FIRST)
    opwright("generate")
    assert not (GENERATED / "ops/second.h").exists()
    assert copy.exists()


def test_damaged_file_is_restored(opwright, before):
    header = GENERATED / "ops/first.h"
    header.write_bytes(b"\xff damaged")
    opwright("generate")
    assert header.read_bytes() == before[header][0]


@pytest.mark.parametrize("schema", [FIRST + SECOND, FIRST], ids=["restored", "removed"])
def test_an_edit_to_a_generated_file_is_kept_aside(opwright, before, schema):
    header = GENERATED / "ops/second.h"
    edited = header.read_bytes() + b"// an afternoon's work\n"
    header.write_bytes(edited)
    SCHEMA.write_text(schema)
    note = opwright("generate").stderr
    assert Path(note.split()[-1]).read_bytes() == edited
    assert "up to date" in opwright("generate", "--check").stdout


def test_checkout_with_crlf_line_endings_is_up_to_date(opwright, before):
    for name, data in contents(GENERATED).items():
        (GENERATED / name).write_bytes(data.replace(b"\n", b"\r\n"))
    assert "up to date" in opwright("generate", "--check").stdout


def test_someone_elses_file_is_never_replaced(opwright):
    SCHEMA.write_text(FIRST)
    Scratch("csrc").write({"ops/first.h": "// mine\n"})
    assert "not Opwright's" in opwright("generate", "--out", "csrc", status=1).stderr
    assert contents(Path("csrc")) == {Path("ops/first.h"): b"// mine\n"}


def test_schema_error_leaves_the_output_as_it_was(opwright, before):
    SCHEMA.write_text("- func: third(Tensor x) -> int\n- func: fourth(Tensr x) -> int\n")
    assert "native_functions.yaml:2:16: error:" in opwright("generate", status=1).stderr
    assert snapshot() == before


@pytest.mark.parametrize("successes", [0, 1, 3])
def test_full_disk_leaves_the_output_as_it_was(opwright, before, monkeypatch, successes):
    write_bytes, room = Path.write_bytes, iter(range(successes))

    def write_until_full(path, data):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, data)

    SCHEMA.write_text(FIRST.replace("first", "third"))
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    assert "No space left" in opwright("generate", status=1).stderr
    assert snapshot() == before


def test_output_does_not_depend_on_the_folder_or_the_hash_seed(tmp_path):
    for seed in "12":
        project = Scratch(tmp_path / seed).write({"ops.yaml": FIRST + SECOND})
        project.opwright("generate", project.root / "ops.yaml", "--package=p", PYTHONHASHSEED=seed)
    assert contents(tmp_path / "1/generated") == contents(tmp_path / "2/generated")


def test_schemas_folder_and_package_can_be_given(opwright):
    Scratch(".").write({"a b.yaml": FIRST, "c.yaml": SECOND})
    opwright("generate", "a b.yaml", "c.yaml", "--out", "deep/er", "--package", "mine")
    assert "namespace mine" in Path("deep/er/ops/second.h").read_text()
    assert not GENERATED.exists()


def test_only_keeps_the_named_operators_and_what_they_need(opwright):
    SCHEMA.write_text(
        f"{FIRST}{SECOND}"
        "- func: negate(Tensor x) -> Tensor\n  backward:\n    x: flip(grad)\n"
        "  tangents:\n    result: push(x_t)\n"
        "- func: push(Tensor x) -> Tensor\n"
        "- func: flip(Tensor x) -> Tensor\n"
    )
    opwright("generate", "--only", "first,negate")
    kept = {path.stem for path in GENERATED.glob("ops/*.h")}
    assert kept == {"first", "negate", "flip", "push"}


def test_only_refuses_an_undeclared_name(opwright, before):
    assert "did you mean 'second'" in opwright("generate", "--only", "secnod", status=1).stderr
    assert snapshot() == before


def test_stubs_are_printed_and_nothing_is_written(opwright):
    SCHEMA.write_text(FIRST)
    assert "int64_t first(const Tensor& x, int64_t n) {" in opwright("generate", "--stubs").stdout
    assert not GENERATED.exists()


def test_missing_schema_is_named(opwright):
    assert "native_functions.yaml" in opwright("generate", status=1).stderr


def test_output_path_that_is_a_file_is_named(opwright):
    SCHEMA.write_text(FIRST)
    assert opwright("generate", "--out", SCHEMA, status=1).stderr.startswith(str(SCHEMA))
    assert SCHEMA.read_text() == FIRST
