"""The Python examples in the README and the manual run, and print what they show.

A page's ```python blocks share one interpreter, in order. Fragments that cannot run use ```py.
Those that use `mylib` get one project, which is built from the entries and sources that are shown.
"""

import re
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch

BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]

REFERENCES = ["contracts", "cpp", "kernels", "pytorch", "schema", "toolkit"]
SHOWN_IN = ["README.md", *(f"docs/reference/{name}.md" for name in REFERENCES)]
ENTRIES = re.compile(r"(?ms)^```yaml\n(- func: .*?)^```")
SOURCE = re.compile(r'(?ms)^```cpp\n((?:// (csrc/\S+)|#include "ops/(\w+)).*?)^```')
WEIGH = """
#include "ops/weigh.h"

void mylib::kernels::weigh(const Tensor& x, const Tensor& weight, const std::optional<Tensor>& bias,
                           const Tensor& result) {
  for (int64_t i = 0; i < x.numel(); ++i) {
    const int64_t column = i % weight.numel();
    const float shift = bias ? bias->data<float>()[column] : 0;
    result.data<float>()[i] = x.data<float>()[i] * weight.data<float>()[column] + shift;
  }
}
"""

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


def name_of(page):
    return f"{page.parent.name}/{page.name}" if page.parent != REPOSITORY else page.name


def examples(page):
    text = page.read_text(encoding="utf-8") if page.exists() else ""
    return [(text.count("\n", 0, block.start(1)), block[1]) for block in BLOCK.finditer(text)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def uses_mylib(page):
    return any("mylib" in code for _, code in examples(page))


def run_examples(page, folder):
    folder.python(f"PAGE, BLOCKS = {str(page)!a}, {examples(page)!a}\n{RUNNER}")


@pytest.fixture(scope="session")
def shown_project(scratch):
    text = "".join((REPOSITORY / page).read_text(encoding="utf-8") for page in SHOWN_IN)
    files = {path or f"csrc/{name}.cpp": code for code, path, name in SOURCE.findall(text)}
    files |= {"native_functions.yaml": "".join(ENTRIES.findall(text)), "csrc/weigh.cpp": WEIGH}
    return scratch("mylib", files=files, missing_kernels="raise").build()


@pytest.mark.parametrize(
    "page", [p for p in PAGES if examples(p) and not uses_mylib(p)], ids=name_of
)
def test_examples_run_and_print_what_they_show(page, tmp_path):
    run_examples(page, Scratch(tmp_path))


@pytest.mark.parametrize("page", list(filter(uses_mylib, PAGES)), ids=name_of)
def test_examples_run_on_the_kernels_that_are_shown(page, shown_project):
    run_examples(page, shown_project)


def test_kernels_that_are_shown_with_no_call_compute_what_they_say(shown_project):
    shown_project.python("""
        import jax, numpy as np
        from mylib import count, leaky, row_sums, snake, twice
        x = np.float32([-1, 0.5, 2])
        assert np.allclose(snake(x), x + np.sin(x) ** 2)
        slope = (snake(np.float64(x) + 1e-6) - snake(np.float64(x))) / 1e-6
        assert np.allclose(jax.vmap(jax.grad(snake))(x), slope, atol=1e-4)
        assert (count(x, 2), leaky(x, 0.5)[0]) == (6, -0.5)
        assert (twice(x)[2], row_sums(x[None])[0]) == (4, 1.5)
    """)


def test_tour_runs(tmp_path):
    assert "float16" in Scratch(tmp_path).run(sys.executable, REPOSITORY / "docs/tour.py").stdout


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_relative_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([\w-]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
