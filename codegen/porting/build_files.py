"""The changes that `opwright port` makes to a library's build files."""

import json
import re
import tomllib
from pathlib import Path

from ..errors import fault

_IMPORTS = {
    # That statement also imported `torch`, which the script may go on to use.
    r"^([ \t]*)import torch\.utils\.cpp_extension(?=[ \t]*(#|\r?$))": (
        r"\1import torch, opwright.cpp_extension"
    ),
    r"\bfrom torch\.utils import cpp_extension as\b": "import opwright.cpp_extension as",
    r"\bfrom torch\.utils import cpp_extension(?=[ \t]*(#|\r?$))": (
        "import opwright.cpp_extension as cpp_extension"
    ),
    r"\btorch\.utils\.cpp_extension\b": "opwright.cpp_extension",
}
_USES_FULL_NAME = re.compile(r"\bopwright\.cpp_extension\.\w")
_BINDS_FULL_NAME = re.compile(r"\bimport (torch, )?opwright\.cpp_extension\b(?! as)")
_FIRST_IMPORT = re.compile(r"(?m)^([ \t]*)(?:import|from) (?:torch|opwright)\b")
_REQUIRES = re.compile(r"(?ms)^\[build-system\](?:(?!^\[).)*?^\s*requires\s*=\s*\[(\s*)")


def read(path: Path) -> str:
    """Whatever its encoding and line endings, they are written back as they were."""
    return path.read_bytes().decode("utf-8", "surrogateescape") if path.exists() else ""


def write(path: Path, text: str) -> None:
    path.write_bytes(text.encode("utf-8", "surrogateescape"))


def ported_setup(text: str) -> str:
    for pattern, replacement in _IMPORTS.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    # `from torch.utils.cpp_extension import ...` also made the module's full name usable.
    if _USES_FULL_NAME.search(text) and not _BINDS_FULL_NAME.search(text):
        added = rf"\1import opwright.cpp_extension{_newline(text)}\g<0>"
        text = _FIRST_IMPORT.sub(added, text, count=1)
    if "opwright.cpp_extension" not in text:
        raise fault(
            "it does not import torch.utils.cpp_extension, so there is nothing to port", "setup.py"
        )
    return text


def ported_pyproject(text: str, requirement: str, package: str) -> str:
    """With Opwright and PyTorch among what the build needs, and a name for its operators."""
    try:
        document = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError as error:
        raise fault(str(error), "pyproject.toml") from None
    tables = []
    if "build-system" not in document:
        requires = json.dumps(["setuptools>=77", "torch", requirement])
        tables.append(f"[build-system]\nrequires = {requires}\n")
    else:
        listed = document["build-system"].get("requires", [])
        for name, needed in (("torch", "torch"), ("opwright", requirement)):
            if not any(re.match(rf"(?i){name}(?![\w.-])", each) for each in listed):
                text = _with_requirement(text, json.dumps(needed))
    if "opwright" not in document.get("tool", {}):
        tables.append(f"[tool.opwright]\npackage = {json.dumps(package)}\n")
    return appended(text, tables)


def _with_requirement(text: str, quoted: str) -> str:
    text, count = _REQUIRES.subn(lambda found: f"{found[0]}{quoted},{found[1] or ' '}", text, 1)
    if count == 0:
        raise fault(f"add {quoted} to its build requirements", "pyproject.toml")
    return text


def appended(text: str, paragraphs: list[str]) -> str:
    if not paragraphs:
        return text
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + (gap + "\n".join(paragraphs)).replace("\n", _newline(text))


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"
