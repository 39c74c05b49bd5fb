"""Finds the words and PyTorch's headers in C++ files, and the stubs in what was built from them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.+?)[">]', re.MULTILINE)
_PYTORCHS = re.compile(r"(?:torch|ATen|c10|THC?)(?:/\w[\w.]*)+")


@dataclass
class Scan:
    texts: dict[Path, str] = field(default_factory=dict)
    torch_headers: set[str] = field(default_factory=set)

    def add(self, sources: Iterable[Path], folders: Sequence[Path] = ()) -> None:
        """Read the sources, and what they include from beside them or from `folders`."""
        unread = [path.resolve() for path in sources if path.is_file()]
        while unread:
            path = unread.pop()
            if path in self.texts:
                continue
            self.texts[path] = text = path.read_text(encoding="utf-8-sig", errors="replace")
            for name in _INCLUDE.findall(text):
                places = (folder / name for folder in (path.parent, *folders))
                if found := next(filter(Path.is_file, places), None):
                    unread.append(found.resolve())
                elif _PYTORCHS.fullmatch(name):
                    self.torch_headers.add(name)

    @property
    def words(self) -> set[str]:
        return {word for text in self.texts.values() for word in re.findall(r"\w+", text)}


def calls_into_pytorch(binaries: Iterable[Path]) -> list[str]:
    """A stub is compiled only if it is called, and then holds its operator's name."""
    pattern = re.compile(rb"torch:ops\.aten\.(\w+)")
    return sorted(
        {name.decode() for each in binaries for name in pattern.findall(each.read_bytes())}
    )
