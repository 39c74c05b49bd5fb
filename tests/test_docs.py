"""The Python examples in the README and the manual run, and print what they show.

A page's ```python blocks share one interpreter, in order. Fragments that cannot run use ```py.
"""

import re
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]

RUNNER = """
import doctest, sys

names = {"__name__": "__main__"}
runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
for line, code in BLOCKS:
    if ">>>" in code:
        test = doctest.DocTestParser().get_doctest(code, names, "example", PAGE, line)
        runner.run(test, clear_globs=False)
        names = test.globs
    else:
        exec(compile("\\n" * line + code, PAGE, "exec"), names)
sys.exit(runner.failures)
"""


def examples(page):
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    return [(text.count("\n", 0, block.start(1)), block[1]) for block in BLOCK.finditer(text)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [p for p in PAGES if examples(p)], ids=lambda page: page.name)
def test_examples_run_and_print_what_they_show(page, tmp_path):
    Scratch(tmp_path).python(f"PAGE, BLOCKS = {str(page)!a}, {examples(page)!a}\n{RUNNER}")


def test_tour_runs(tmp_path):
    assert "float16" in Scratch(tmp_path).run(sys.executable, REPOSITORY / "docs/tour.py").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
