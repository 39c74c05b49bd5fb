"""Says where a new project's build gets Opwright.

Opwright is on no package index, so its bare name would install a stranger's package or nothing.
"""

import json
import re
from importlib import metadata
from pathlib import Path, PurePosixPath
from typing import Any

from ..errors import fault
from ..paths import ROOT

# Installing from this folder of the sources compiles nothing.
_GENERATOR = "generator-only"


def requirement_from(spec: str) -> str:
    """Turn a path, a URL or a requirement that someone typed into a requirement."""
    if re.match(r"opwright\s*[@=<>~!\[]", spec, flags=re.IGNORECASE):
        return _with_host(spec)
    if "://" in spec:
        return _at(spec)
    if spec and Path(spec).exists():
        url = Path(spec).resolve().as_uri()
        return _at(f"{url}#subdirectory={_GENERATOR}" if Path(spec, _GENERATOR).is_dir() else url)
    raise fault(f"--requirement {spec!r} is not an existing path, a URL or 'opwright @ URL'")


def own_requirement() -> str:
    """Point at the checkout that is running, or at what this copy was installed from."""
    if (ROOT / "pyproject.toml").exists():
        return requirement_from(str(ROOT))
    for distribution in metadata.distributions(name="opwright", path=[str(ROOT.parent)]):
        if record := distribution.read_text("direct_url.json"):
            return _at(_url(json.loads(record)))
    raise fault(
        "the installer did not record where this copy of Opwright came from; "
        "give its path or URL with --requirement"
    )


def _at(url: str) -> str:
    # A requirement would end at a space, and pip records a repository's URL with them unescaped.
    return _with_host(f"opwright @ {url.replace(' ', '%20')}")


def _with_host(requirement: str) -> str:
    """pip 23 takes a URL with no host only if its scheme is `file` alone."""
    return re.sub(r"(@\s*\w+\+file://)/", r"\1localhost/", requirement, count=1)


def _url(record: dict[str, Any]) -> str:
    url = str(record["url"]).removesuffix(f"/{_GENERATOR}")
    if revision := record.get("vcs_info"):
        url = f"{revision['vcs']}+{url}@{revision['commit_id']}"
    if url.endswith(".whl"):
        return url
    folder = PurePosixPath(record.get("subdirectory", ""))
    return f"{url}#subdirectory={folder if folder.name == _GENERATOR else folder / _GENERATOR}"
