"""The launcher through which CMake compiles the runtime, so that every project shares its objects.

As a launcher it sees the very command, whichever way a project chose its compiler and flags:

    cached_compile BUILD_FOLDER [OTHER LAUNCHER...] -- COMPILER ARGUMENT...
"""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from ..paths import CSRC, runtime_folders
from . import cache, compilers
from .locks import exclusive

# With these, a compiler reads or writes files that it does not list.
_UNTRACKED = re.compile(
    r"@|--coverage|-f(profile-|test-coverage|plugin)|-gsplit-dwarf|-+save-temps"
)
_WARNING = re.compile(r"-W(?![alp],)")
_PATH_OPTIONS = ("-c", "-o", "-MF", "-MT")


def main() -> int:
    binary, *words = sys.argv[1:]
    split = words.index("--")
    launcher, command = words[:split], words[split + 1 :]
    with ExitStack() as held:
        job = None
        if {*_PATH_OPTIONS} <= {*command} and not any(map(_UNTRACKED.match, command)):
            with suppress(OSError):  # A build needs no cache, and a home may be read-only.
                job = _Job(Path(binary), command, held)
                if job.fetch():
                    return 0
        status = subprocess.run([*launcher, *command], check=False).returncode
        if job and not status:
            with suppress(OSError):
                job.store()
                cache.trim()
    return status


class _Job:
    """One compilation and its entry, which is locked so that nobody else does the same work."""

    def __init__(self, binary: Path, command: list[str], held: ExitStack) -> None:
        self._binary = binary
        self._compiler, *flags = command
        paths = {}
        for option in _PATH_OPTIONS:
            at = flags.index(option)
            _, paths[option] = flags.pop(at), flags.pop(at)
        self._source, self._object, self._depfile, self._target = paths.values()
        # Warnings change no code, so what compiled under more of them serves for fewer.
        self._warnings = {flag for flag in flags if _WARNING.match(flag)}
        self._flags = [
            flag.replace(f"{binary}/", "<build>/") for flag in flags if flag not in self._warnings
        ]
        self._entry = self._find_entry()
        held.enter_context(exclusive(self._entry))

    def fetch(self) -> bool:
        if not cache.is_sound(self._entry):
            return False
        record = json.loads((self._entry / "record.json").read_bytes())
        inputs = record["inputs"]
        if not self._warnings <= {*record["warnings"]} or self._digests(inputs) != inputs:
            return False
        shutil.copyfile(self._entry / "object", self._object)
        listed = " ".join(_escaped(str(self._binary / name)) for name in inputs)
        Path(self._depfile).write_bytes(os.fsencode(f"{self._target}: {listed}\n"))
        return True

    def store(self) -> None:
        rule = os.fsdecode(Path(self._depfile).read_bytes()).replace("\\\n", " ")
        words = re.findall(r"(?:\\.|\S)+", rule.partition(": ")[2].partition("\n")[0])
        inputs = self._digests([self._portable(_unescaped(word)) for word in words])
        if self._find_entry() != self._entry:  # The runtime was edited meanwhile.
            return
        cache.empty(self._entry)
        shutil.copyfile(self._object, self._entry / "object")
        record = {"inputs": inputs, "warnings": sorted(self._warnings)}
        (self._entry / "record.json").write_text(json.dumps(record))
        cache.seal(self._entry)

    def _find_entry(self) -> Path:
        compiler = compilers.identity(self._compiler, self._flags)
        runtime = cache.digest_of_files(*runtime_folders())
        return cache.entry_for(
            "runtime", compiler, self._flags, runtime, self._portable(self._source)
        )

    def _digests(self, names: list[str]) -> dict[str, str]:
        return {name: cache.digest_of_file(self._binary / name) for name in names}

    def _portable(self, name: str) -> str:
        """A path that finds the same file from any build folder."""
        path = Path(name).resolve()
        for root, prefix in ((CSRC.resolve(), "include/opwright"), (self._binary.resolve(), "")):
            if path.is_relative_to(root):
                return str(prefix / path.relative_to(root))
        return str(path)


def _escaped(path: str) -> str:
    return re.sub(r"([ #])", r"\\\1", path).replace("$", "$$")


def _unescaped(word: str) -> str:
    return re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")
