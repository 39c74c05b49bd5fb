"""docs/guides/porting.md works when it is followed."""

import re
import sys

import pytest

from tests.porting.libraries import install
from tests.scratch import REPOSITORY, Scratch

GUIDE = (REPOSITORY / "docs/guides/porting.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^```\w+\n(?://|#) ([\w./]+)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL))


@pytest.mark.slow
@pytest.mark.packaging
def test_the_extension_is_ported_and_then_given_a_contract(tmp_path):
    files, project = dict(FILES), Scratch(tmp_path / "sources" / "ragged")
    entry = files.pop("native_functions.yaml")
    project.write({**files, "ragged/__init__.py": ""}).opwright("port")
    assert entry.partition("\n")[0] in (project.root / "native_functions.yaml").read_text()

    site = install(project.write({"native_functions.yaml": entry}))
    printed = Scratch(site).write(files).run(sys.executable, "use.py").stdout
    assert printed.splitlines() == re.findall(r"# (\[.*)", files["use.py"])
