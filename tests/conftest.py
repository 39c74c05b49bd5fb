"""What every suite shares: the package's location and scratch projects."""

import compileall
import os
import shutil
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch
from tests.workers import group_for_workers

# Last on the path, so that PYTHONPATH can choose another build, such as a sanitized one.
_PACKAGE = str(REPOSITORY / "python")
sys.path.append(_PACKAGE)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _PACKAGE]))

# The tests start the generator hundreds of times, and PYTHONDONTWRITEBYTECODE may be set.
compileall.compile_dir(REPOSITORY / "codegen", quiet=1)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        group_for_workers(items)


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """An unbuilt project: `scratch(package, source=folder, files={path: text}, **settings)`."""

    def make(package, source=None, files=None, **settings):
        root = tmp_path_factory.mktemp("a project ") / package
        root.mkdir()
        if source:
            built = shutil.ignore_patterns("build", "generated", "_C.*", "__pycache__")
            shutil.copytree(source, root, ignore=built, dirs_exist_ok=True)
        return Scratch(root).write(files or {}).complete(**settings)

    return make
