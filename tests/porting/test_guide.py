"""docs/guides/porting.md works when it is followed."""

import re
import shutil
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


@pytest.mark.slow
@pytest.mark.packaging
def test_once_one_entry_has_a_contract_all_are_operators(tmp_path, ported):
    project = Scratch(shutil.copytree(ported.root, tmp_path / "shelf", symlinks=True))
    contract = (
        "row_norms(Tensor x) -> Tensor\n  tensors: {x: 'float32[n, _]', result: 'float32[n]'}"
    )
    project.edit("native_functions.yaml", "row_norms(Tensor x) -> Tensor", contract)
    project.run(sys.executable, "setup.py", "build_ext", "--inplace", LD_PRELOAD="")
    project.python("""
        import numpy as np
        from shelf import operators

        x = np.float32([[3, 4], [6, 8]])
        assert operators.row_norms(x).tolist() == [5, 10]
        assert operators.scaled(x, dims=[1]).tolist() == [[8, 6], [16, 12]]
        assert (operators.answer(), operators.sorted_and_count(x[0], None)[1]) == (42, 2)
        assert operators.filled([2], 3, np.int8).tolist() == [3, 3]
        assert operators.settings()[1] is False
        device, *rest = operators.echo("cpu", "a", [[1], []], [True], [None])
        assert (str(device), *rest) == ("cpu", "a", [[1], []], [True], [None])
        operators.clear_(x)
        assert not x.any()
    """)
