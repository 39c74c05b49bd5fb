"""Each instruction set that the machine has gives the same results, and keeps to its own code."""

import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import opwright as ow
from tests.scratch import REPOSITORY, Scratch

NAMES = ["baseline", "avx2", "avx512"]
OLDER = NAMES[: NAMES.index(ow.cpu_capability())]
CAPABILITY = "import opwright; print(opwright.cpu_capability())"
DIGEST = """
    import hashlib, warnings, opwright
    from tests.ops.cpu import oracle
    warnings.simplefilter("ignore")
    digest = hashlib.sha256()
    for values in map(oracle.hard_values, oracle.DTYPES):
        for target in oracle.DTYPES:
            digest.update(opwright.to(values, target).tobytes())
    print(digest.hexdigest())
"""
repository = Scratch(REPOSITORY)
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@pytest.mark.parametrize("name", OLDER)
def test_older_instruction_sets_pass_the_same_tests(name):
    files = [Path(__file__).with_name(f"test_{topic}.py") for topic in ("casts", "layouts")]
    repository.run(sys.executable, "-m", "pytest", "-qx", *files, OPWRIGHT_CPU=name)


@pytest.mark.parametrize("name", OLDER)
def test_even_the_bits_of_a_nan_do_not_depend_on_the_instruction_set(name):
    assert repository.python(DIGEST, OPWRIGHT_CPU=name) == repository.python(DIGEST)


@x86_only
def test_the_setting_is_a_cap_on_what_the_cpu_reports():
    flags = Path("/proc/cpuinfo").read_text().split()
    best = ("avx2" in flags) + {"avx512bw", "avx512dq", "avx512vl"}.issubset(flags)
    assert repository.python(CAPABILITY, OPWRIGHT_CPU="") == NAMES[best]
    for cap, name in enumerate(NAMES):
        assert repository.python(CAPABILITY, OPWRIGHT_CPU=name) == NAMES[min(cap, best)]


def test_an_unknown_setting_is_refused():
    result = repository.run(sys.executable, "-c", CAPABILITY, status=1, OPWRIGHT_CPU="sse9")
    assert "OPWRIGHT_CPU must be baseline, avx2 or avx512, got 'sse9'" in result.stderr


@x86_only
def test_newer_instructions_appear_only_in_their_own_functions():
    listing = subprocess.run(
        ["objdump", "--disassemble", "--no-show-raw-insn", ow._C.__file__],
        env={**os.environ, "LD_PRELOAD": ""},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    functions = re.findall(r"^\w+ <(.+)>:\n((?:.+\n)+)", listing, re.MULTILINE)
    with_avx = {name for name, code in functions if "\tv" in code}
    with_avx512 = {name for name, code in functions if "%zmm" in code or "%k" in code}
    assert with_avx512
    assert [name for name in with_avx512 if "avx512" not in name] == []
    assert [name for name in with_avx - with_avx512 if "avx" not in name] == []


@x86_only
def test_subnormals_survive_a_thread_that_flushes_them():
    torch = pytest.importorskip("torch")
    values = np.full(100, 2.0**-140)
    assert torch.set_flush_denormal(True)
    try:
        result = ow.to(values, np.float32)
        still_flushing = values.astype(np.float32)
    finally:
        torch.set_flush_denormal(False)
    assert (result == values).all()
    assert not still_flushing.any()
