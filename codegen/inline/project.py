"""Writes a recipe out as an ordinary project, and builds it as ``opwright build`` would."""

import io
import os
import re
import sys
import sysconfig
import time
from contextlib import redirect_stderr, suppress
from pathlib import Path

from ..building import cache, toolchain
from ..building.configure import is_up_to_date
from ..errors import InputError
from ..paths import CSRC, TEMPLATES
from .recipe import FILES, Recipe, host_compiler

_SYSTEM_FOLDERS = re.compile(r'_INCLUDE_DIRECTORIES "(.+)"')
_DEFINITION = re.compile(r"(?<!\S)-[DU] ?(\w+)\S*")
_STEP = re.compile(r"\[(\d+/\d+)\] ")
# An edit is over sooner than this, and says nothing.
_SECONDS_OF_SILENCE = 5


def announce_wait(recipe: Recipe) -> None:
    print(
        f"Waiting for another build of {recipe.title or recipe.name}.", file=sys.stderr, flush=True
    )


def build(recipe: Recipe) -> tuple[Path, dict[str, str]]:
    """Return the built package, and the digest of each header from elsewhere that went into it.

    The caller holds the project's lock. A fault in the texts is an ``InputError``.
    """
    root = recipe.project
    is_first = not cache.is_sound(root)
    if is_first:
        cache.empty(root)
    progress = _Progress(recipe.title or recipe.name, at_once=is_first)
    messages = io.StringIO()
    start = time.time_ns()
    try:
        _write_files(recipe)
        _configure(recipe, progress, messages)
        _compile(root / "build", progress, messages)
    except InputError as error:
        cache.seal(root)  # The tools ended in good order, so the next attempt can go on from here.
        host_compiler()  # If there is none, that is all that needs saying.
        raise InputError(_in_users_terms(messages.getvalue(), root) or str(error)) from None
    finally:
        progress.end()
    sys.stderr.write(_in_users_terms(messages.getvalue(), root))
    cache.seal(root)
    return root / "python" / recipe.name, _outside_headers(root, start)


def _outside_headers(root: Path, start: int) -> dict[str, str]:
    """One that has changed since the build's `start` gets a digest that no file has."""
    binary, digests = root / "build", {}
    for name in sorted(set().union(*toolchain.files_read(binary).values())):
        # Links stay in the path, since they may come to lead elsewhere.
        path = Path(os.path.normpath(binary / name))
        if not path.is_relative_to(root):
            digest = cache.digest_of_file(path)
            is_settled = digest and path.stat().st_ctime_ns <= start
            digests[str(path)] = digest if is_settled else "changed"
    return digests


def own_inputs(recipe: Recipe, headers: dict[str, str]) -> list[str]:
    """The author's among those headers, and the flags that define a macro that the author names.

    Another machine needs the same, wherever it keeps them. Its system's headers may differ.
    """
    tools = (recipe.project / "build/CMakeFiles").glob("*/CMake*Compiler.cmake")
    listed = _SYSTEM_FOLDERS.findall("".join(each.read_text(encoding="utf-8") for each in tools))
    others = [*";".join(listed).split(";"), sysconfig.get_path("include"), str(CSRC)]
    folders = [Path(each).resolve() for each in others if each]
    own = [Path(e) for e in headers if not any(map(Path(e).resolve().is_relative_to, folders))]
    texts = [*recipe.texts.values(), *(each.read_text("utf-8", "replace") for each in own)]
    words = set(re.findall(r"\w+", "\n".join(texts)))
    flags = _DEFINITION.finditer(" ".join(os.getenv(e, "") for e in ("CXXFLAGS", "CUDAFLAGS")))
    macros = [each[0] for each in flags if each[1] in words]
    return [*(f"{each.name} with digest {headers[str(each)][:12]}" for each in own), *macros]


def _write_files(recipe: Recipe) -> None:
    def template(name: str) -> str:
        return (TEMPLATES / "inline" / name).read_text(encoding="utf-8")

    files = {
        "CMakeLists.txt": template("CMakeLists.txt"),
        "pyproject.toml": f'[tool.opwright]\npackage = "{recipe.name}"\n',
        f"python/{recipe.name}/__init__.py": template("init.py.txt"),
        f"python/{recipe.name}/fakes.py": template("fakes.py.txt"),
        **{FILES[argument]: text for argument, text in recipe.texts.items()},
    }
    for name, text in files.items():
        path = recipe.project / name
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())


def _configure(recipe: Recipe, progress: "_Progress", messages: io.StringIO) -> None:
    """Unless it would change nothing, which saves an edited kernel a third of its time."""
    done, schema = recipe.project / "configured.yaml", recipe.texts["schema"].encode()
    if done.exists() and done.read_bytes() == schema and _is_planned(recipe.project):
        return
    done.unlink(missing_ok=True)
    progress.show("configuring")
    has_cuda = "cuda" in recipe.texts
    status = io.StringIO()
    toolchain.configure(
        recipe.project,
        recipe.project / "build",
        in_place=True,
        options=["-DCMAKE_SUPPRESS_REGENERATION=ON", *([] if has_cuda else ["-DOPWRIGHT_CUDA=0"])],
        status=status,
        messages=messages,
    )
    if has_cuda:
        messages.write(status.getvalue())
    done.write_bytes(schema)


def _is_planned(root: Path) -> bool:
    with suppress(InputError), redirect_stderr(io.StringIO()):  # Configuring says all that.
        return is_up_to_date(root, root / "build/CMakeFiles/inline.opwright.cmake")
    return False


def _compile(binary: Path, progress: "_Progress", messages: io.StringIO) -> None:
    lines = toolchain.build_lines(binary)
    for line in lines:
        if step := _STEP.match(line):
            if not step[1].startswith("0/"):
                progress.show(f"compiling {step[1]}")
        elif line.startswith("FAILED: "):
            next(lines)  # The command.
        elif not line.startswith(("ninja: ", "-- ")):
            messages.write(line)


def _in_users_terms(messages: str, root: Path) -> str:
    """Call each file by the argument that it came from."""
    messages = messages.replace(f"{root.resolve()}/", "").replace(f"{root}/", "")
    for argument, name in FILES.items():
        messages = re.sub(rf"(?:[\w./]*/)?{re.escape(name)}\b(?!\.)", f"<{argument}>", messages)
    return re.sub(r"(?m)^CMake Error at .*\n  Opwright could not generate(?s:.*)", "", messages)


class _Progress:
    """One line of stderr, rewritten as the build goes on."""

    def __init__(self, name: str, at_once: bool) -> None:
        self._name = name
        self._start = time.monotonic() + (0 if at_once else _SECONDS_OF_SILENCE)
        self._is_shown = False

    def show(self, step: str) -> None:
        if time.monotonic() >= self._start:
            print(f"\rBuilding {self._name}: {step:<18}", end="", file=sys.stderr, flush=True)
            self._is_shown = True

    def end(self) -> None:
        if self._is_shown:
            print(file=sys.stderr, flush=True)
