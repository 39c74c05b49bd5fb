"""Where Opwright's own files are: a checkout and an installed package have the same layout."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CMAKE = ROOT / "cmake"
CSRC = ROOT / "csrc"
ADAPTERS = ROOT / "python" / "adapters"
TEMPLATES = ROOT / "templates"
