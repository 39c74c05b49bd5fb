"""Builds a project, and then its copy for the stand-in: ``rehearsal_build ROOT PACKAGE``."""

import subprocess
import sys

from tests.scratch import Scratch
from tests.standin import build_package
from tests.standin.suite import build_opwright

root, package = sys.argv[1:]
if package == "opwright":
    # The repository's own build keeps the settings that it has.
    subprocess.run([sys.executable, "-m", "opwright", "build"], cwd=root, check=True)
    build_opwright()
else:
    Scratch(root).build()
    build_package(root, package)
