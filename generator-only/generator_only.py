"""Builds the package in the folder above, with no extension."""

import os
from pathlib import Path

from setuptools.build_meta import *  # noqa: F403

os.chdir(Path(__file__).resolve().parent.parent)
