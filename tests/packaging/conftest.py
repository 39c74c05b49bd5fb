"""A clean copy of the repository to install from."""

import shutil

import pytest

from tests.scratch import REPOSITORY


@pytest.fixture(scope="session")
def copy_repository():
    """Copy what a fresh clone holds, so that installing neither uses nor disturbs this one."""

    def ignore(folder, names):
        built = shutil.ignore_patterns("build", "build-*", "_C.*", "__pycache__", "*.egg-info")
        hidden = [name for name in names if name.startswith(".") and name != ".opwright-files"]
        return {*built(folder, names), *hidden}

    return lambda destination: shutil.copytree(REPOSITORY, destination, ignore=ignore)
