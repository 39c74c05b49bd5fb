"""Finds the finished package for a recipe in the cache, or has it built and puts it there."""

import fcntl
import json
import os
import shutil
from pathlib import Path

from ..building import cache
from ..building.locks import acquire, exclusive
from .recipe import Recipe

_INPUTS = "inputs.json"
# Each stays locked while the process lives, since a package imports parts of itself late.
_in_use: dict[Path, int] = {}


def package_for(recipe: Recipe) -> Path:
    """The package's folder. Its name differs whenever anything that went into it does."""
    entry, is_built = _look_up(recipe)
    if not is_built:
        # Only a build pays for importing the generator.
        from . import project

        with exclusive(recipe.project, lambda: project.announce_wait(recipe)):
            entry, is_built = _look_up(recipe)  # Another process may have been quicker.
            if not is_built:
                try:
                    package, inputs = project.build(recipe)
                except BaseException:
                    os.close(_in_use.pop(entry))
                    cache.remove(entry)
                    raise
                cache.empty(entry)
                shutil.copytree(package, _package_in(entry, recipe))
                (entry / _INPUTS).write_text(json.dumps(inputs))
                cache.seal(entry)
        cache.trim()
    return _package_in(entry, recipe)


def _look_up(recipe: Recipe) -> tuple[Path, bool]:
    """The texts may include headers. Where those have changed, their new content names an entry."""
    entry = recipe.module
    while True:
        if entry not in _in_use or not entry.exists():
            _in_use[entry] = acquire(entry, fcntl.LOCK_SH)
        if not cache.is_sound(entry):
            return entry, False
        recorded = json.loads((entry / _INPUTS).read_bytes())
        current = {name: cache.digest_of_file(name) for name in recorded}
        if current == recorded:
            return entry, True
        entry = cache.entry_for("module", entry.name, current)


def _package_in(entry: Path, recipe: Recipe) -> Path:
    return entry / f"{recipe.name}_{entry.name[-10:]}"
