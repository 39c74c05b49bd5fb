"""`check` and `generate` on PyTorch's own schema file, beside torchgen, a whole process each."""

import compileall
import re
import shutil
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

from .harness import Sample, Table, duration, process, race

_OPWRIGHT = (sys.executable, "-m", "codegen")
_TORCHGEN_PARSE = "import sys, torchgen.gen as gen; gen.parse_native_yaml(*sys.argv[1:])"
# A child's peak starts at its parent's size, so the parent must be a small process.
_PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_COLUMNS = ("", "Opwright", "torchgen", "ratio")


def run() -> list[Table]:
    # Installing a package compiles it, as it did torchgen; a checkout may not have been.
    compileall.compile_dir("codegen", quiet=1)
    aten = Path(find_spec("torchgen").origin).parent / "packaged" / "ATen"
    schema = aten / "native" / "native_functions.yaml"
    with tempfile.TemporaryDirectory() as folder:
        rows = [_check(schema), *_generate(schema, aten, Path(folder) / "out")]
        return [Table("PyTorch's schema file", _COLUMNS, rows), _scaling(schema, Path(folder))]


def _check(schema: Path) -> tuple[str, ...]:
    tags = schema.with_name("tags.yaml")
    ours = process(*_OPWRIGHT, "check", str(schema))
    theirs = process(sys.executable, "-c", _TORCHGEN_PARSE, str(schema), str(tags))
    return _row("check", *race({"ours": ours, "theirs": theirs}).values())


def _generate(schema: Path, aten: Path, out: Path) -> list[tuple[str, ...]]:
    ours = _generate_command(schema, out)
    theirs = (sys.executable, "-m", "torchgen.gen", "-s", str(aten), "-d", str(out))
    theirs += ("--aoti-install-dir", str(out), "--per-operator-headers")
    peaks: dict[str, int] = {}
    samples = {"ours": ours, "theirs": theirs}
    times = race({k: _from_nothing(each, out, peaks, k) for k, each in samples.items()}, rounds=2)
    memory = [f"{peak / 1024:.0f} MB" for peak in peaks.values()]
    ratio = f"{peaks['ours'] / peaks['theirs']:.2f}"
    return [_row("generate", *times.values()), ("generate, peak memory", *memory, ratio)]


def _scaling(schema: Path, folder: Path) -> Table:
    large, out = folder / "large.yaml", folder / "out"
    text = schema.read_text(encoding="utf-8")
    large.write_text("".join(_renamed(text, f"c{n}") for n in range(10)), encoding="utf-8")
    sizes = {"1x": schema, "10x": large}
    commands = {
        "check": {size: process(*_OPWRIGHT, "check", str(path)) for size, path in sizes.items()},
        "generate": {
            size: _from_nothing(_generate_command(path, out), out, {}, size)
            for size, path in sizes.items()
        },
    }
    rows = []
    for name, samples in commands.items():
        times = race(samples, rounds=2)
        rows.append(_row(name, times["10x"], times["1x"]))
    return Table("Ten times the entries", ("", "ten copies", "one copy", "ratio"), rows)


def _renamed(text: str, prefix: str) -> str:
    """The same entries, with a prefix on each operator's and kernel's name."""

    def rename(match: re.Match[str]) -> str:
        return match[1] + ", ".join(prefix + name for name in match[2].split(", "))

    keys = r"- func|  structured_delegate|  autogen|    [A-Z][\w, ]*"
    return re.sub(rf"(?m)^((?:{keys}): +)([\w.]+(?:, [\w.]+)*)", rename, text)


def _generate_command(schema: Path, out: Path) -> tuple[str, ...]:
    return (*_OPWRIGHT, "generate", str(schema), "--out", str(out), "--package", "aten")


def _from_nothing(command: tuple[str, ...], out: Path, peaks: dict[str, int], key: str) -> Sample:
    """Sample a command that fills `out`, and keep its peak memory in KB under `key`."""

    def sample() -> float:
        shutil.rmtree(out, ignore_errors=True)
        start = time.perf_counter()
        peaks[key] = int(subprocess.check_output((sys.executable, "-c", _PRINT_PEAK, *command)))
        return time.perf_counter() - start

    return sample


def _row(name: str, ours: float, theirs: float) -> tuple[str, ...]:
    return name, duration(ours), duration(theirs), f"{ours / theirs:.2f}"
