"""Compile a CUDA source with the host compiler: ``translate.py SOURCE OBJECT COMPILER FLAG...``.

The text is rewritten after preprocessing, so launches in headers and macros are found as well.
"""

import re
import subprocess
import sys
from pathlib import Path

LITERAL = r'"(?:\\.|[^"\\\n])*"'
LAUNCH = re.compile(rf"{LITERAL}|operator\s*<<<|<<<(?P<config>.*?)>>>(?=\s*\()", re.DOTALL)
DYNAMIC_SHARED = re.compile(
    r"\bextern\s+__shared__(?P<type>[^;]*?)(?P<name>\w+)\s*\[\s*\](?P<rest>(?:\s*\[[^]]*\])*)\s*;"
)
STATIC_SHARED = re.compile(r"(?:\bstatic\s+)?\b__shared__\b(?:\s+static\b)?")
NOINLINE = re.compile(r"\b__noinline__(?=\s+\w)")  # not where it is already an attribute's name
OPENERS = {">": "<", ")": "(", "]": "["}


def _group_start(text, end):
    """Where the bracketed group that ends at `end` begins."""
    closer, position = text[end - 1], end - 1
    while text[position - 1] != OPENERS[closer]:
        nested = text[position - 1] in (")", "]", closer)
        position = _group_start(text, position) if nested else position - 1
    return position - 1


def _callee_start(text, end):
    """Where the expression that names the kernel, and ends at `end`, begins."""
    while text[end - 1].isspace():
        end -= 1
    if text[end - 1] == ")":
        return _group_start(text, end)
    while True:
        if text[end - 1] in ">]":
            end = _group_start(text, end)
        elif text[end - 1].isalnum() or text[end - 1] in "_." or text[end - 2 : end] == "::":
            end -= 2 if text[end - 1] == ":" else 1
        else:
            return end


def _rewrite_launches(text):
    pieces, done = [], 0
    for match in LAUNCH.finditer(text):
        if match["config"] is None:
            continue
        start = _callee_start(text, match.start())
        call = f"[=](auto... arguments_) {{ {text[start : match.start()]}(arguments_...); }}"
        pieces += [text[done:start], f"::standin::Launch({match['config']}).of({call})"]
        done = match.end()
    return "".join([*pieces, text[done:]])


def translate(text):
    """Plain C++ for preprocessed CUDA text."""
    text = DYNAMIC_SHARED.sub(
        r"\g<type>(*const \g<name>)\g<rest> = ::standin::DynamicShared{};", text
    )
    text = NOINLINE.sub("__attribute__((noinline))", text)
    # Blocks run one at a time, so one static copy serves them all.
    return _rewrite_launches(STATIC_SHARED.sub("static", text))


def main(source, output, *compiler):
    plain = Path(f"{output}.ii")
    dependencies = ["-MD", "-MT", output, "-MF", f"{output}.d"]
    as_cuda = [
        "-x",
        "c++",
        "-D__CUDACC__",
        "-DOPWRIGHT_CUDA_IN_ONE_PASS",
        "-include",
        "cuda_runtime.h",
    ]
    if subprocess.call([*compiler, *dependencies, *as_cuda, "-E", source, "-o", plain]):
        return 1
    plain.write_bytes(translate(plain.read_bytes().decode("latin-1")).encode("latin-1"))
    as_on_a_gpu = ["-fsanitize=alignment", "-fno-strict-aliasing", "-Wno-parentheses"]
    return subprocess.call([*compiler, *as_on_a_gpu, "-c", plain, "-o", output])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
