"""What every suite shares: the package's location and scratch projects."""

import os
import shutil
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch

# Last on the path, so that PYTHONPATH can choose another build, such as a sanitized one.
_PACKAGE = str(REPOSITORY / "python")
sys.path.append(_PACKAGE)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), _PACKAGE]))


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
