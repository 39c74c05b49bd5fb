"""The guide to deployment runs as it is written, and its model agrees with itself in each host."""

import re

import pytest

from tests.scratch import REPOSITORY

GUIDE = (REPOSITORY / "docs/guides/deployment.md").read_text(encoding="utf-8")
FILE = re.compile(r"(?ms)^```\w+\n((?://|#) (\w+\.\w+)\n.*?)^```")
COMMANDS = re.compile(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?")


@pytest.mark.slow
def test_each_command_prints_what_is_shown(scratch):
    files = {name: text for text, name in FILE.findall(GUIDE)}
    project = scratch("layers", source=REPOSITORY / "examples" / "layers", files=files)
    steps = COMMANDS.findall(GUIDE)
    for commands, shown in steps:
        printed = project.run("bash", "-ec", commands).stdout
        assert not shown or printed.split() == shown.split()
    eager, from_cpp, in_onnx_runtime = (shown for _, shown in steps[-3:])
    assert eager == from_cpp == in_onnx_runtime != ""
