"""What a body cannot have is refused at its place, with what to write instead."""

import re
import textwrap

import numpy as np
import pytest

from opwright.codegen.errors import InputError
from tests.bodies import trees

ENTRY = """
- func: f(Tensor x, int k) -> Tensor
  tensors: {x: "float64[..., n]", result: "float64[...]"}
  body: kernels.f
"""


def report(text, before="", entry=ENTRY):
    module = f"import numpy as np\ndef f(x, k):\n{textwrap.indent(text, '    ')}\n{before}"
    with pytest.raises(InputError) as caught:
        trees.printed(entry, module)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("return sum(v for v in x)", "3:15", "a generator.*write a loop"),
        ("x[0] = 1\nreturn 0", "3:5", "writes to 'x'.*copy"),
        ("return np.sqr(x[0])", "3:12", "cannot use 'numpy.sqr'.*did you mean 'sqrt'"),
        ("return x.sum(where=x > 0)", "3:12", "sum.. cannot be given 'where='.*axis, dtype"),
        ("return np.roll(x, 1, wrap=True)", "3:12", "roll.. cannot be given 'wrap='"),
        ("return np.gcd(x, 2)[0]", "3:12", "needs integers, not float64"),
        ("x.sort()\nreturn 0", "3:5", "writes to 'x'"),
        ("return k * 2**64", "3:12", "does not fit in 64 bits.*np.uint64"),
        ("pairs = zip(x, x)\nreturn 0", "3:5", "cannot keep an iterator.*'for'"),
        ("u = [1]\nu += [2]\nreturn 0", "4:5", "cannot change a list"),
        ("return x[k / 2]", "3:12", "must be an integer.*use //"),
        ("return x[0, 0]", "3:12", "too many indices for x"),
        ("return np.random.rand()", "3:12", "pass them in"),
        ("return x", "3:5", "'result' has 1 dimensions, expected 0"),
        ("return f(x, k - 1)", "3:12", "calls itself.*loop"),
        ("if x > 0:\n  return 1\nreturn 0", "3:8", "not a 1-dimensional.*any"),
        ("t = 0\nfor v in x:\n  t = t + x\nreturn 0", "5:7", "on another path.*np.zeros"),
        ("y = np.zeros(3, np.int32)\ny += 0.5\nreturn 0", "4:5", "cannot write a float64"),
        ("try:\n  pass\nfinally:\n  pass\nreturn 0", "3:5", "'try'"),
        ("é = 1; return é + y", "3:23", "unknown name 'y'"),
        ("return (", "3:12", "never closed"),
        ("raise KeyError('k')", "3:5", "cannot raise this.*ValueError"),
        ("pass", "3:5", "returns None"),
    ],
)
def test_a_construct_is_refused_where_it_stands(text, place, words):
    assert re.search(f"kernels.py:{place}: error: .*{words}", report(text), re.DOTALL)


def test_every_fault_is_found_in_one_run_and_none_follows_from_another():
    text = report("y = {}\nz = y[0] + 1\nfor i in range(k):\n  print(i)\nreturn z + x.tolist()")
    assert re.findall(r"kernels.py:(\d+):\d+: error", text) == ["3", "6"]


@pytest.mark.parametrize(
    "before",
    [
        "C = 1\nC = 2",
        "C = np.zeros(2)\nC[0] = 1",
        "C = np.zeros(2)\nC.fill(1)",
        "C = np.zeros(2)\nnp.add(C, 1, out=C)",
        "C = np.zeros(2)\ndef set(table):\n  table[0] = 1\nset(C)",
        "C = np.zeros(2)\ndef set():\n  C[0] = 1\nset()",
        "C = np.zeros(2)\nEND = C[1:]\nEND[0] = 1",
        "C = [1]\nfor i in range(2):\n  C.append(i)",
        "C = np.zeros((2, 2))\nfor row in C:\n  row[0] = 1",
        "C = np.zeros(2)\ndef set(table):\n  table += 1\n  return 2\nN = set(C)",
        "C = np.zeros(2)\ndef set():\n  end = C[1:]\n  end[0] = 1\nset()",
        "C = np.zeros(2)\ndef set():\n  np.copyto(C, 1)\ndef start():\n  set()\nstart()",
        "C = [1, 2]\ndel C[0]",
        "C = [1, 2]\nN = 1 + C.pop()",
        "C = 1\ndef set():\n  global C\n  C = 2",
        "import sys\nif sys.argv:\n  C = 1",
    ],
)
def test_a_global_that_may_change_is_no_constant(before):
    assert "'C' is not a constant" in report("return np.sum(C)", before)


@pytest.mark.parametrize(
    ("before", "name"),
    [
        ("from other import T\nT[0] = 1", "T"),
        ("import other\nother.T[0] = 1", "other.T"),
        ("import other\nother.N = 2", "other.N"),
    ],
)
def test_nor_is_one_that_another_module_changes(before, name, tmp_path, monkeypatch):
    (tmp_path / "other.py").write_text("import numpy as np\nT = np.zeros(2)\nN = 1")
    monkeypatch.syspath_prepend(tmp_path)
    assert "is not a constant: line 5 of kernels.py" in report(f"return np.sum({name})", before)


def test_a_constant_may_be_read_on_import():
    module = """
        import numpy as np
        C = np.asarray([3.0, 1.0])
        def doubled(table):
            result = np.sort(table)
            result += table
            return result
        D = doubled(C)
        print(C)
        def f(x, k):
            first = C[0]
            first += D[0]
            return first
    """
    (f,) = trees.printed(ENTRY, textwrap.dedent(module), slice(1))
    assert f(np.ones(1), 0) == 7


def test_a_decorator_that_changes_a_helper_is_not_skipped():
    before = "def twice(h):\n  return lambda v: 2 * h(v)\n@twice\ndef g(v):\n  return v"
    assert "wraps 'g'" in report("return g(x[0])", before)


def test_nor_is_one_from_another_module(tmp_path, monkeypatch):
    (tmp_path / "wrappers.py").write_text("def twice(h):\n  return lambda v: 2 * h(v)")
    monkeypatch.syspath_prepend(tmp_path)
    before = "import wrappers\n@wrappers.twice\ndef g(v):\n  return v"
    assert "wraps 'g'" in report("return g(x[0])", before)


def test_a_body_past_a_limit_is_refused():
    doubling = "".join(f"def g{i}(v):\n  return g{i + 1}(v) * g{i + 1}(v + 1)\n" for i in range(30))
    assert "limit of 20,000 operations" in report(
        "return g0(x[0])", doubling + "def g30(v): return v"
    )
    exits = "".join(f"if x[{i}] > 0: return {i}\n" for i in range(2000))
    assert "limit of" in report(exits + "return 0")
    assert "limit of 40 levels" in report("return " + "x[0] + " * 900 + "1")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("int k", "str k", "cannot take 'str k'"),
        ("[..., n]", "[..., n] | float64[..., n, 2]", "needs one rank for 'x'"),
        ("float64[...]", "float64[]", "needs '...' in the shape of 'result'"),
        ("kernels.f", "kernels.ff", "has no function 'ff'"),
        ("kernels.f", "kernel.f", "no Python source was found"),
        ("int k", "int k, int j", "too many positional arguments"),
        ("kernels.f", "kernels.f\n  derivatives: 3", "cannot be '3'"),
        ("body: kernels.f", "derivatives: 1", "needs a 'body'"),
    ],
)
def test_an_entry_that_cannot_have_a_body_says_why(old, new, words):
    assert words in report("return x[0]", entry=ENTRY.replace(old, new))
