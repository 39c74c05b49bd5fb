"""Finds the finished package for a recipe in the cache, or has it built and puts it there."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from ..building import cache
from ..building.locks import acquire, exclusive
from .recipe import Recipe

_INPUTS, _OWN_INPUTS = "inputs.json", "own-inputs.json"
# Each stays locked while the process lives, since a package imports parts of itself late.
_in_use: dict[Path, int] = {}


def package_for(recipe: Recipe) -> Path:
    """The package's folder. Its name differs whenever anything that went into it does."""
    entry, is_found = _look_up(recipe)
    if not is_found:
        # Only a build pays for importing the generator.
        from . import project

        with exclusive(recipe.project, lambda: project.announce_wait(recipe)):
            entry, is_found = _look_up(recipe)  # Another process may have been quicker.
            if not is_found:
                try:
                    package, inputs = project.build(recipe)
                except BaseException:
                    _give_up(entry)
                    raise
                cache.empty(entry)
                shutil.copytree(package, _package_in(entry, recipe))
                (entry / _INPUTS).write_text(json.dumps(inputs))
                (entry / _OWN_INPUTS).write_text(json.dumps(project.own_inputs(recipe, inputs)))
                cache.seal(entry)
        cache.trim()
    return _package_in(entry, recipe)


def own_inputs(package: Path) -> list[str]:
    """What went into a package from `package_for`, beyond its texts, tools and system."""
    recorded: list[str] = json.loads((package.parent / _OWN_INPUTS).read_bytes())
    return recorded


def is_built(recipe: Recipe) -> bool:
    return _look_up(recipe)[1]


def has_copy(recipe: Recipe, inputs: object) -> bool:
    return _is_held_and_sound(_copy_entry(recipe, inputs))


def copy_for(recipe: Recipe, inputs: object, own_files: Callable[[], dict[str, str]]) -> Path:
    """The recipe's package under a name that `inputs` decide, with some files replaced."""
    entry = _copy_entry(recipe, inputs)
    if not _is_held_and_sound(entry):
        try:
            files = own_files()
            original = package_for(recipe)
        except BaseException:
            _give_up(entry)
            raise
        with exclusive(recipe.project):
            if not cache.is_sound(entry):
                cache.empty(entry)
                shutil.copytree(original, _package_in(entry, recipe))
                for name, text in files.items():
                    (_package_in(entry, recipe) / name).write_text(text, encoding="utf-8")
                cache.seal(entry)
        cache.trim()
    return _package_in(entry, recipe)


def _copy_entry(recipe: Recipe, inputs: object) -> Path:
    return cache.entry_for("module", recipe.module.name, inputs)


def _give_up(entry: Path) -> None:
    """Another thread may have failed in the same way."""
    if (descriptor := _in_use.pop(entry, None)) is not None:
        os.close(descriptor)
        cache.remove(entry)


def _is_held_and_sound(entry: Path) -> bool:
    if entry not in _in_use or not entry.exists():
        _in_use[entry] = acquire(entry, fcntl.LOCK_SH)
    return cache.is_sound(entry)


def _look_up(recipe: Recipe) -> tuple[Path, bool]:
    """The texts may include headers. Where those have changed, their new content names an entry."""
    entry = recipe.module
    while True:
        if not _is_held_and_sound(entry):
            return entry, False
        recorded = json.loads((entry / _INPUTS).read_bytes())
        current = {name: cache.digest_of_file(name) for name in recorded}
        if current == recorded:
            return entry, True
        entry = cache.entry_for("module", entry.name, current)


def _package_in(entry: Path, recipe: Recipe) -> Path:
    return entry / f"{recipe.name}_{entry.name[-10:]}"
