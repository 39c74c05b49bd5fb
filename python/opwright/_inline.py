"""``load_inline``. Its work is the generator's, which is imported only when this is called."""

import sys
from types import FrameType, ModuleType

from ._errors import BuildError


def load_inline(name: str, schema: str, cpp: str, cuda: str | None = None) -> ModuleType:
    """Build the texts as a project called ``name`` would be built, and return its package.

    ``schema`` is the text of a native_functions.yaml, and ``cpp`` and ``cuda`` are whole source
    files. CUDA is built only if ``cuda`` is given. Builds are cached, and a call with changed text
    returns a new module. A fault in the texts raises ``BuildError``.
    """
    from opwright.codegen.errors import InputError
    from opwright.codegen.inline import importing, modules, recipe

    from . import _pickles

    texts = {"schema": schema, "cpp": cpp, **({} if cuda is None else {"cuda": cuda})}
    for argument, value in {"name": name, **texts}.items():
        if not isinstance(value, str):
            raise TypeError(f"load_inline(): '{argument}' must be str, not {type(value).__name__}")
    if problem := recipe.name_fault(name):
        raise ValueError(f"load_inline(): {problem}")
    try:
        folder = modules.package_for(recipe.Recipe(name, texts))
    except InputError as error:
        report = str(error).rstrip()
        places = _places_in_caller(report, texts, sys._getframe(1))
        raise BuildError("\n".join([f"{name} could not be built:", report, *places])) from None
    except OSError as error:
        error.add_note("load_inline() builds in the cache, whose folder OPWRIGHT_CACHE chooses.")
        raise
    module: ModuleType = importing.load(name, folder)
    _pickles.register(module, {"name": name, "texts": texts, "inputs": modules.own_inputs(folder)})
    return module


def _places_in_caller(report: str, texts: dict[str, str], caller: FrameType) -> list[str]:
    """Where the lines in error stand in the caller's file or cell, if they are written there."""
    import linecache
    import re

    path = caller.f_code.co_filename
    source = "".join(linecache.getlines(path, caller.f_globals))
    places = []
    for argument, line in dict.fromkeys(re.findall(r"(?m)^<(\w+)>[:(](\d+).*error", report)):
        if texts.get(argument) and source.count(texts[argument]) == 1:
            first = source.count("\n", 0, source.index(texts[argument]))
            places.append(f'<{argument}>:{line} is File "{path}", line {first + int(line)}')
    return places
