"""Tells CMake how to compile the author's sources, from what they define and mention."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from zlib import crc32

from ..cxx.homes import unit_of
from ..cxx.sources import Sources
from ..project import Project

_OPENMP = r'(?:#\s*pragma\s+|_Pragma\s*\(\s*")omp\b|<omp\.h>'
# The toolkit's functions that cast. They work without the tuned loops, which are slow to compile.
_CASTS = r"(?:toolkit::|(?<![\w:.>]))(?:cast|copy)\s*\("
_BIT_COUNTS = r"(?i)popc(?:ou)?nt|\bbitset\b"
# A clone would pass a wide vector in a register, where a function that it calls expects memory.
_VECTOR_TYPES = r"vector_size|ext_vector_type"
# With these the compiler may add up in another order, which depends on the width of its vectors.
_REORDERING = (
    r"\bomp\b(?:\\\n|.)*\bsimd\b(?:\\\n|.)*\breduction\b"
    r'|\boptimize\W*".*(?:fast|unsafe|associative)|\bclang\s+(?:fp|loop)\b|\bfloat_control\b'
)
# A clone inlines all that it can reach, which for a large library of templates takes without end.
_LARGE_LIBRARY = re.compile(
    r"regex|format|print|.*\.hpp|(?!(?:api|ops|opwright|torch|ATen|c10|THC|sys)/).*/.*"
)


def plan_for_sources(
    project: Project, files: Mapping[str, str], generated: Path
) -> dict[str, Iterable[object]]:
    sources = project.sources
    wrapped = [path for path in sources.roots if unit_of(path, sources) in files]
    with_loops = [path for path in wrapped if "elementwise/" in files[unit_of(path, sources)]]
    digests = {path: each for path in sources.texts if (each := _digest_of_names(path, sources))}
    return {
        "includers": digests.keys(),
        "header_digests": digests.values(),
        "wrapped_sources": wrapped,
        "wrapping_units": [generated / unit_of(path, sources) for path in wrapped],
        "units_with_loops": [generated / unit_of(path, sources) for path in with_loops],
        "uncloned_sources": [path for path in sources.roots if not _can_clone(path, sources)],
        "openmp": [sources.mention(_OPENMP)],
        "counting_sources": [
            path for path, seen in sources.roots.items() if sources.mention(_BIT_COUNTS, seen)
        ],
        "casts": [project.aten_headers or sources.mention(_CASTS)],
    }


def _digest_of_names(path: Path, sources: Sources) -> int:
    """Of the author's headers that a file includes, or 0 if there are none."""
    names = (os.path.relpath(each, sources.folder) for each in sources.seen_by(path)[1:])
    return crc32(os.fsencode("\n".join(names)))


def _can_clone(path: Path, sources: Sources) -> bool:
    seen = sources.roots[path]
    is_large = any(map(_LARGE_LIBRARY.fullmatch, sources.outside_includes(seen)))
    return not is_large and not sources.mention(f"{_VECTOR_TYPES}|{_REORDERING}", seen)
