"""Follows a page of the manual as its reader would.

A ```sh block is run, and a ```text block is what the commands print, with `...` for any text.
A block under "Create `path`:" or "Add to `path`:" is appended to that file, and a ```diff under
"Change `path`:" is applied to it.
"""

import re
import shlex

from tests.scratch import REPOSITORY

STEP = re.compile(r"(?ms)(?:^(?:Create|Add to|Change) `([^`]+)`:\n\n)?^```(\w+)\n(.*?)^```")
REPLACE = """
import pathlib, sys
path, (old, new) = pathlib.Path(sys.argv[1]), sys.argv[2:]
assert path.read_text().count(old) == 1, old
path.write_text(path.read_text().replace(old, new))
"""


def shell(folder, script, **variables):
    return folder.run("bash", "-euc", f"exec 2>&1\n{script}", **variables).stdout


def follow(page, folder, instead=None, before="", **variables):
    """Return what the page's commands print. `instead` maps a command to its substitute."""
    steps = STEP.findall((REPOSITORY / "docs" / page).read_text(encoding="utf-8"))
    script = "".join(_as_shell(*step) for step in steps)
    for command, other in (instead or {}).items():
        assert command in script
        script = script.replace(command, other)
    output = shell(folder, f"{before}\n{script}", **variables)
    for line in "".join(text for _, language, text in steps if language == "text").splitlines():
        assert re.search(".*".join(map(re.escape, line.split("..."))), output), f"{line}\n{output}"
    return output


def _as_shell(path, language, text):
    if language == "diff":
        lines = text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
        return shlex.join(["python3", "-c", REPLACE, path, old, new]) + "\n"
    if path:
        return f"mkdir -p $(dirname {path})\nprintf %s {shlex.quote(text)} >> {path}\n"
    return text if language == "sh" else ""
