"""YAML as editors save it, where diagnostics point in it, and the limits on its size."""

import json

import pytest

from codegen.schema import Diagnostics, load, loads
from tests.schema.reading import assert_faults, read

CLEAN = """\
- func: f(Tensor self, bool non_blocking=False) -> Tensor
  doc: Größe 大小 🙂
  dispatch:
    CPU: f_cpu
"""


def load_bytes(tmp_path, data):
    path = tmp_path / "my ops.yaml"
    path.write_bytes(data)
    diagnostics = Diagnostics()
    return load([path], diagnostics).operators, diagnostics.render().replace(str(path), "FILE")


SAVED = {
    "plain": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "comments": lambda text: text.replace("CPU: f_cpu", "CPU: f_cpu  # é").encode(),
    "document marks": lambda text: f"{text}...\n---\n".encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_gives_the_same_model_and_report_however_it_is_saved(tmp_path, save):
    assert load_bytes(tmp_path, save(CLEAN)) == (read(CLEAN), "")
    faulty = CLEAN + "- func: cuda(Tensor(a) self, Devise? device=None) -> Tensor(a)\n"
    assert load_bytes(tmp_path, save(faulty))[1] == (
        "FILE:5:30: error: unknown type 'Devise'\n"
        "  - func: cuda(Tensor(a) self, Devise? device=None) -> Tensor(a)\n"
        "                               ^^^^^^ did you mean 'Device'?\n"
    )


def test_bytes_that_are_not_utf8_are_reported_at_their_line(tmp_path):
    _, report = load_bytes(tmp_path, "- func: f() -> ()\n  doc: Größe\n".encode("latin-1"))
    assert report.startswith("FILE:2:11: error: invalid")
    assert "save the file as UTF-8" in report


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "[]", "---\n"])
def test_an_empty_file_has_no_operators(text):
    assert read(text) == ()


def test_scalars_are_their_source_text():
    [operator] = read("""
        - func: f(bool on=False) -> ()
          doc: 0.10
          deprecated_kwargs:
            off: {use: on, since: 0.10, remove_in: 1.20}
    """)
    [old] = operator.deprecated_kwargs
    assert (operator.doc, old.name, old.use, old.since) == ("0.10", "off", "on", "0.10")


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    *_, merged = read("""
        - &a {func: a() -> (), doc: A, dispatch: &kernels {CPU: one}}
        - &b {func: b() -> (), doc: B, device_guard: False}
        - <<: [*a, *b]
          func: c() -> ()
          dispatch: {<<: *kernels, CUDA: two}
    """)
    assert (merged.name, merged.doc, merged.device_guard) == ("c", "A", False)
    assert {each.key: each.name for each in merged.dispatch} == {"CPU": "one", "CUDA": "two"}


@pytest.mark.parametrize(
    "entry",
    [
        "- func: f(Tensor a,\n\n     «Tensr» b) -> ()",
        "- func: 'f(str s=''a'', str t=\"é\",\n    «Tensr» b=1) -> ()'",
        '- func: "f(str s=\\"\\u00e9\\\\\\\\\\",\\t\\x20\\\n    «Tensr» b=1)\\n-> ()"',
        '- func: "f(«\\x54ensr» b) -> ()"',
        "- func: >-  # Tensr\n    f(Tensor a,\n      «Tensr» b)\n    -> ()\n",
        "- func: |\r\n    f(Tensor a,\r\n    «Tensr» b) -> ()\r\n",
        "- func: &name !!str  f(«Tensr» b) -> ()",
        '- {doc: "🙂\u2028", func: "f(«Tensr» b) -> ()"}',
    ],
)
def test_a_fault_is_found_inside_every_style_of_scalar(entry):
    assert_faults(entry, "unknown type 'Tensr'")


def test_carets_line_up_under_wide_characters():
    diagnostics = Diagnostics()
    loads('- func: f(str s="大小", Tensr b=1) -> ()', diagnostics)
    heading, _, carets = diagnostics.render().splitlines()
    assert heading.startswith("<string>:1:23:")
    assert carets.index("^") == 2 + 22 + 2


def test_a_long_line_is_shown_only_near_the_fault():
    diagnostics = Diagnostics()
    loads(
        json.dumps([{"doc": "x" * 10**5, "func": "f(Tensr b) -> ()", "y" * 900: ""}]), diagnostics
    )
    assert "Tensr b" in diagnostics.render()
    assert len(diagnostics.render()) < 5000


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "- func: f() -> ()\n  doc: a\n  «doc»: b",
            "duplicate key 'doc'; first given at <string>:2:3",
        ),
        ("- func: f(str s='a«»: b') -> ()", "put quotes around"),
        ("- func: f() -> ()\n  doc: «»'open\n  tags: x\n", "invalid YAML"),
        ("- func: f() -> ()\n  dispatch:\n«»\tCPU: f", "not tabs"),
        ("- func: f() -> ()\n  «»doc:\xa0text\n  tags: x", "no-break space"),
        ("«func: f() -> ()»", "must be a list of entries"),
        ("- «f() -> ()»", "an entry must be a mapping"),
        ("- «{doc: a}»", "no 'func'"),
        ("- func: f() -> ()\n«---»\n- func: g() -> ()", "one YAML document"),
        ("- «*nothing»", "no complete anchor"),
        ("- &a [«*a»]", "no complete anchor"),
        ("- {func: f() -> (), <<: «text»}", "takes a mapping"),
        ("- {func: f() -> (), «[a]»: b}", "a key must be text"),
        ("- func: f() -> ()\n  doc: «!careful now»", "unsupported YAML tag"),
    ],
)
def test_faulty_yaml_is_reported_at_the_fault(text, words):
    assert_faults(text, words)


def chain(link, count):
    return "- &a0 [x]\n" + "".join(f"- &a{i + 1} [{link(f'*a{i}')}]\n" for i in range(count))


def arguments(count):
    return f"- func: f({', '.join(f'int a{i}' for i in range(count))}) -> ()"


def requirement(text):
    return f"- func: f(int n) -> ()\n  requires:\n  - {text}"


PAST_A_LIMIT = {
    "size": ("#" * (16 * 2**20 + 1), "limit of 16 MB"),
    "arguments": (arguments(256), "limit of 255"),
    "very many arguments": (arguments(100_000), "limit of 255"),
    "nesting": ("[" * 33 + "]" * 33, "limit of 32"),
    "very deep nesting": ("[" * 10**6, "limit of 32"),
    "nesting through aliases": (chain(str, 31), "limit of 32"),
    "nodes through aliases": (chain(lambda alias: ", ".join([alias] * 10), 9), "2 million"),
    "type nesting": (f"- func: f(int{'[]' * 33} a) -> ()", "limit of 32"),
    "default nesting": (f"- func: f(int[] a={'[' * 5000}) -> ()", "limit of 32"),
    "brackets": (requirement("(" * 5000 + "n"), "limit of 32"),
    "signs": (requirement("-" * 5000 + "n"), "limit of 32"),
    "operations": (requirement("n" + " + n" * 5000), "limit of 64"),
    "one value": (f"- func: f(int[] a=[{'1, ' * 50_000}]) -> ()", "limit of 65536"),
    "one string": (f"- func: f(str a='{'x' * 70_000}') -> ()", "limit of 65536"),
    "a name": (f"- func: {'f' * 150}.{'g' * 51}() -> ()", "limit of 200"),
    "overloads": ("".join(f"- func: f.o{n}() -> ()\n" for n in range(2000)), "limit of 256"),
    "text through aliases": (f"- &a {'x' * 2**20}\n" + "- *a\n" * 70, "limit of 64 MB"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_by_the_limits_name(tmp_path, case):
    text, words = PAST_A_LIMIT[case]
    operators, report = load_bytes(tmp_path, text.encode())
    assert operators == ()
    assert words in report


def test_input_at_a_limit_is_read(tmp_path):
    assert len(read(arguments(255))[0].signature.arguments) == 255
    assert load_bytes(tmp_path, CLEAN.encode().ljust(16 * 2**20)) == (read(CLEAN), "")
    for text in ("[" * 32 + "]" * 32, chain(str, 30)):
        assert "limit" not in load_bytes(tmp_path, text.encode())[1]


def test_misspellings_in_a_large_schema_are_looked_up_rather_than_compared(tmp_path, monkeypatch):
    compared = []
    monkeypatch.setattr("difflib.SequenceMatcher.set_seq1", lambda _, name: compared.append(name))
    entry = "- {{func: op{0}(Tensor x) -> Tensor, backward: {{x: unknown{0}(grad)}}}}\n"
    _, report = load_bytes(tmp_path, "".join(map(entry.format, range(300))).encode())
    assert report.count("unknown operator") == 300
    assert not any(compared)


def test_a_slip_is_still_corrected_in_a_large_schema(tmp_path):
    entries = "".join(f"- func: op{n}(Tensor x) -> Tensor\n" for n in range(300))
    _, report = load_bytes(tmp_path, f"{entries}  backward: {{x: po123(grad)}}".encode())
    assert "did you mean 'op123'?" in report
