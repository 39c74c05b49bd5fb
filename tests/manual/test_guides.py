"""The guides that start from a new project, run as they are written."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.manual.steps import follow
from tests.scratch import Scratch

pytestmark = [pytest.mark.packaging, pytest.mark.slow]

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
COMMAND = 'opwright() { python -m opwright "$@"; }'


@pytest.fixture
def project(tmp_path):
    Scratch(tmp_path).opwright("new", "mylib")
    return Scratch(tmp_path / "mylib")


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_each_tool_finds_the_fault_that_the_debugging_guide_says(project):
    follow("guides/debugging.md", project, before=COMMAND, PATH=PATH, DEBUGINFOD_URLS="")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_a_project_links_zlib_and_compiles_cutlass(project, tmp_path):
    site = str(tmp_path / "site")
    path = f"{os.environ['PYTHONPATH']}{os.pathsep}{site}"
    follow(
        "guides/dependencies.md",
        project,
        before=COMMAND,
        PATH=PATH,
        PIP_TARGET=site,
        PYTHONPATH=path,
    )
    assert "cutlass" in project.run("nm", "-C", *project.root.glob("mylib/_C.*so")).stdout
