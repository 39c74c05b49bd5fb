"""Where Opwright's own files are: a checkout and an installed package have the same layout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CMAKE = ROOT / "cmake"
CSRC = ROOT / "csrc"
ADAPTERS = ROOT / "python" / "adapters"
TEMPLATES = ROOT / "templates"


def runtime_folders() -> list[Path]:
    """The C++ that any project may use. Only a checkout also has the reference kernels."""
    return sorted(path for path in CSRC.iterdir() if path.is_dir() and path.name != "ops")
