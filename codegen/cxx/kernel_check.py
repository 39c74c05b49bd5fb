"""The step before linking: explains kernels that are missing or have the wrong signature.

C++ takes a definition with other parameters for an overload, so the compiler accepts it. The
linker would then say little, and nothing at all when missing kernels are allowed.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from .sources import Sources

# In the output of `nm --demangle`. Only the instances of templates show a return type.
_SYMBOL = re.compile(
    r"^[0-9a-f ]+ (?P<kind>[A-Zw]) "
    r"(?P<symbol>(?:[^(\n]* )?(?P<name>(?:\w+::)+kernels(?:::\w+)+)(?:\[abi:\w+\])?[<(].*\))$",
    re.MULTILINE,
)


def main() -> int:
    parser = argparse.ArgumentParser()
    for option in ("--nm", "--manifest", "--csrc"):
        parser.add_argument(option, required=True, type=Path)
    parser.add_argument("objects", nargs="*")
    parser.add_argument("--sources", nargs="*", type=Path, default=[])
    options = parser.parse_args()
    command = [options.nm, "--demangle", "--extern-only", *options.objects]
    listing = subprocess.run(command, capture_output=True, check=True, encoding="latin-1").stdout
    sources = Sources(options.csrc, options.sources)
    reports = list(_reports(listing, _expectations(options.manifest), sources))
    sys.stderr.writelines(reports)
    return int(any(report.startswith("error") for report in reports))


def _expectations(manifest: Path) -> dict[str, list[str]]:
    """How each kernel is declared. A name has several declarations if it is overloaded."""
    expected: dict[str, dict[str, str]] = {}
    for line in manifest.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, header, signature = line.split(" ", 2)
            expected.setdefault(name, {}).setdefault(signature, f"{signature};  // {header}")
    return {name: list(declarations.values()) for name, declarations in expected.items()}


def _reports(listing: str, expected: dict[str, list[str]], sources: Sources) -> Iterator[str]:
    symbols: dict[str, dict[str, set[str]]] = {}
    for found in _SYMBOL.finditer(listing):
        kinds = symbols.setdefault(found["name"], {}).setdefault(found["symbol"], set())
        kinds.add(found["kind"])
    for name in sorted(symbols.keys() & expected.keys()):
        yield from _report(name, symbols[name], expected[name], sources)


def _report(
    name: str, symbols: dict[str, set[str]], expected: Sequence[str], sources: Sources
) -> Iterator[str]:
    """`U` is a reference, `w` one that may stay undefined, and `T` an ordinary definition."""
    missing = [kinds for kinds in symbols.values() if kinds <= {"U", "w"}]
    if not missing:
        return
    found = [symbol for symbol, kinds in symbols.items() if kinds == {"T"}]
    templates, hints = _written(name, sources) if len(missing) == len(symbols) else ([], [])
    # A template that matches no declaration is never instantiated, and leaves no symbol.
    found = found or templates
    lines = "".join(f"  expected: {each}\n" for each in expected)
    lines += "".join(f"  found:    {each}\n" for each in found or hints)
    if found:
        yield f"error: kernel {name} is not defined as its header declares it\n{lines}"
    elif hints or {"U"} in missing:
        # The linker has the last word, since a library of the author's may define it.
        yield f"note: no source defines kernel {name}; see `opwright generate --stubs`\n{lines}"


def _written(name: str, sources: Sources) -> tuple[list[str], list[str]]:
    """The templates that stand where a kernel belongs, and why other namesakes don't count."""
    *namespace, function = name.split("::")
    templates, others = [], []
    for path, each in sources.declarations(function):
        place = f"{path}:{each.line}"
        if not each.has_body:
            continue
        if each.namespace != tuple(namespace):
            others.append(f"one in {place}, which is not in namespace {'::'.join(namespace)}")
        elif each.template_size:
            templates.append(f"a template in {place}, which must also include that header")
        else:
            others.append(f"one in {place}, which is inline, local or not compiled")
    return templates, others
