import json
import os
import subprocess
import sys
from pathlib import Path

PLAIN = Path("schemas/plain.yaml").resolve()


def opwright(*words, status=0, cwd=None, **variables):
    command = [sys.executable, "-m", "opwright", *map(str, words)]
    environment = {**os.environ, **variables}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return result.stdout + result.stderr * status


def test_new(tmp_path):
    opwright("new", "my-lib", "--requirement", "git+https://example.org/o.git", cwd=tmp_path)
    assert "opwright @ git+https" in (tmp_path / "my-lib/pyproject.toml").read_text()
    assert (tmp_path / "my-lib/my_lib/__init__.py").exists()


def test_generate(tmp_path):
    options = (PLAIN, "--out", tmp_path, "--package", "other", "--only", "ramp,count.copy")
    opwright("generate", *options, "--check", status=1)
    opwright("generate", *options)
    assert "namespace other" in (tmp_path / "ops/ramp.h").read_text()
    assert "void shift_out_cpu(" in opwright("generate", "--stubs")


def test_check_and_exit_statuses(tmp_path):
    (tmp_path / "bad.yaml").write_text("- func: f(Tensr x) -> int\n")
    opwright("check")
    assert opwright("check", "bad.yaml", cwd=tmp_path, status=1).startswith("bad.yaml:1:11: error:")
    opwright("nonsense", status=2)


def test_import_and_diff(tmp_path):
    for name, default in (("old", 1), ("new", 2)):
        (tmp_path / "defs.txt").write_text(f"f(Tensor x, int n={default}) -> int\n")
        (tmp_path / name).write_text(opwright("import", "defs.txt", cwd=tmp_path))
    assert "breaking: f" in opwright("diff", "old", "new", cwd=tmp_path, status=1)


def test_export_still_has_what_was_stored():
    stored, now = json.loads(Path("stored/export.json").read_text()), json.loads(opwright("export"))
    assert now["format"] == stored["format"] == 1
    for old, new in zip(stored["operators"], now["operators"], strict=True):
        assert {key: new[key] for key in old} == old


def test_plain_cmake_with_its_options(tmp_path):
    command = ["cmake", "-S", ".", "-B", tmp_path, f"-DPython_EXECUTABLE={sys.executable}"]
    options = ["-DOPWRIGHT_CUDA=0", "-DOPWRIGHT_IN_PLACE=OFF"]
    subprocess.run([*command, *options], env={**os.environ, "OPWRIGHT_CUDA": "1"}, check=True)
    assert (tmp_path / "python/client/_C.pyi").exists()
