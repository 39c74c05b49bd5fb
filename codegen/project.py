"""A project's settings: ``[tool.opwright]`` of its pyproject.toml, with the defaults filled in."""

import keyword
import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .cxx.sources import Sources
from .errors import InputError, fault
from .schema.text.diagnostics import choose_from

if TYPE_CHECKING:
    from .bodies.reading.modules import Modules

_SETTINGS = (
    "package",
    "schemas",
    "cuda_architectures",
    "missing_kernels",
    "torch",
    "torch_namespace",
    "aten_headers",
    "library",
)
_PYTORCHS_NAMESPACES = ("_", "aten", "prim", "prims", "higher_order")
_ARCHITECTURE = re.compile(r"\d{2,3}[af]?(-real|-virtual)?|all|all-major|native")


@dataclass(frozen=True)
class Project:
    """What to generate and how to build it. Paths are usable from the current directory."""

    root: Path
    package: str
    schemas: tuple[Path, ...]
    version: str | None = None
    cuda_architectures: tuple[str, ...] = ()
    missing_kernels: Literal["error", "raise"] = "error"
    torch: bool = True
    torch_namespace: str | None = None
    aten_headers: bool = False
    library: bool = False
    listed_sources: tuple[Path, ...] = ()
    modules_read: list[Path] = field(default_factory=list, init=False, compare=False)

    @property
    def package_path(self) -> Path:
        return Path(*self.package.split("."))

    @property
    def package_dir(self) -> Path:
        """The folder of the package's own Python files, in any of the usual layouts."""
        bases = [self.root.absolute() / at for at in (".", "src", "python")]
        for package in (self.package_path, *self.package_path.parents[:-1]):
            for base in bases:
                if (base / package / "__init__.py").exists():
                    return base / self.package_path
        return bases[0] / self.package_path

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.root / "csrc", self.listed_sources)

    @cached_property
    def modules(self) -> "Modules":
        """The package's Python, in which bodies are written."""
        from .bodies.reading.modules import Modules

        return Modules(self.package, self.package_dir, files_read=self.modules_read)

    def with_schemas(self, schemas: Iterable[Path | str]) -> "Project":
        """Return the project with the schemas given on a command line, if there are any."""
        return replace(self, schemas=tuple(map(Path, schemas)) or self.schemas)


def load_project(root: Path | None = None, name: str | None = None) -> Project:
    """Read the project at ``root``, or else the one that the current directory is inside.

    With no ``package`` setting, it is named after the distribution, ``name`` or the folder.
    """
    root = root or _find_root()
    path = root / "pyproject.toml"
    document = _read(path)
    settings = _table(document, path, "tool", "opwright")
    metadata = _table(document, path, "project")
    if faults := [str(fault(message, path)) for message in _faults(settings)]:
        raise InputError("\n".join(faults))
    return Project(
        root=root,
        package=settings.get("package") or _identifier(metadata.get("name", name), root),
        schemas=tuple(root / name for name in settings.get("schemas", ["native_functions.yaml"])),
        version=str(metadata["version"]) if "version" in metadata else None,
        cuda_architectures=tuple(map(str, settings.get("cuda_architectures", []))),
        missing_kernels=settings.get("missing_kernels", "error"),
        torch=settings.get("torch", True),
        torch_namespace=settings.get("torch_namespace"),
        aten_headers=settings.get("aten_headers", False),
        library=settings.get("library", False),
    )


def package_name_fault(name: object) -> str | None:
    """Say why ``name`` cannot be both a Python package and a C++ namespace, if it cannot."""
    for part in name.split(".") if isinstance(name, str) else [""]:
        if not _is_name(part):
            return (
                f"{name!r} is not a package name: use letters, digits and '_', and no digit first"
            )
        if keyword.iskeyword(part):
            culprit = "it" if part == name else repr(part)
            return f"{name!r} is not a package name: {culprit} is a Python keyword"
    return None


def _is_name(text: object) -> bool:
    return isinstance(text, str) and text.isascii() and text.isidentifier()


def _find_root() -> Path:
    """The nearest folder, from here upwards, that holds a schema file or Opwright's settings."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        root = Path(os.path.relpath(folder))
        if (root / "native_functions.yaml").exists():
            return root
        path = root / "pyproject.toml"
        if path.exists():
            return root if "opwright" in _table(_read(path), path, "tool") else Path()
    return Path()


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise fault(str(error), path) from None


def _table(document: Mapping[str, Any], path: Path, *keys: str) -> Mapping[str, Any]:
    for key in keys:
        document = document.get(key, {})
        if not isinstance(document, dict):
            raise fault(f"'{key}' must be a table", path)
    return document


def _faults(settings: Mapping[str, Any]) -> Iterable[str]:
    for key, value in settings.items():
        if key not in _SETTINGS:
            yield f"unknown setting '{key}' in [tool.opwright]; {choose_from(key, _SETTINGS)}"
        elif key == "package":
            if problem := package_name_fault(value):
                yield problem
        elif expected := _expectation_missed(key, value):
            yield f"'{key}' in [tool.opwright] must be {expected}, not {value!r}"


def _expectation_missed(key: str, value: object) -> str | None:
    items = value if isinstance(value, list) else []
    if key == "schemas":
        valid = items and all(isinstance(item, str) for item in items)
        return None if valid else "a list of one or more paths"
    if key == "cuda_architectures":
        valid = items and all(_ARCHITECTURE.fullmatch(str(item)) for item in items)
        return None if valid else "a list such as [80, '90a']"
    if key in ("torch", "aten_headers", "library"):
        return None if isinstance(value, bool) else "true or false"
    if key == "torch_namespace":
        valid_name = _is_name(value) and value not in _PYTORCHS_NAMESPACES
        return None if valid_name else "a name with no dots that is not one of PyTorch's own"
    return None if value in ("error", "raise") else "'error' or 'raise'"


def _identifier(distribution: object, root: Path) -> str:
    name = re.sub(r"\W", "_", str(distribution or root.resolve().name), flags=re.ASCII)
    return f"ops_{name}" if package_name_fault(name) else name
