"""The adapter's modules import one another in one direction."""

import ast
import re
from graphlib import TopologicalSorter

from tests.scratch import REPOSITORY

ROOT = REPOSITORY / "python" / "adapters" / "torch"


def imports_of(path):
    """Wherever they stand: in functions, and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                choices = (base / f"{name.name}.py", base / name.name / "__init__.py")
                choices += (base.with_suffix(".py"), base / "__init__.py")
                found = next((each for each in choices if each.exists()), None)
                if found and found.is_relative_to(ROOT):
                    yield found


GRAPH = {path: set(imports_of(path)) for path in ROOT.glob("*/*.py")}


def test_no_module_imports_itself_by_way_of_others():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(GRAPH) > 20


def test_a_folder_imports_only_those_listed_above_it():
    order = re.findall(r"^    (\w+)  ", (ROOT / "__init__.py").read_text(), re.MULTILINE)
    assert {path.parent.name for path in GRAPH} == set(order)
    assert [path.name for path in ROOT.glob("*.py")] == ["__init__.py"]
    for path, imported in GRAPH.items():
        for each in imported:
            assert order.index(each.parent.name) <= order.index(path.parent.name), (path, each)
