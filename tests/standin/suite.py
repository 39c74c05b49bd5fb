"""Runs tests against Opwright on the stand-in: ``python -m tests.standin.suite [PYTEST ARGS]``."""

import os
import subprocess
import sys

from tests.scratch import REPOSITORY
from tests.standin import build_package

INSIDE = REPOSITORY / "tests" / "standin" / "inside"
SUITE = ("tests/cuda", "tests/standin/inside")


def build_opwright(mutation=None):
    probes = sorted([*INSIDE.glob("*.cpp"), *INSIDE.glob("*.cu")])
    return build_package(REPOSITORY, "opwright", probes, mutation)


def run_on_standin(*arguments, mutation=None, **options):
    folder = build_opwright(mutation)
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments],
        cwd=REPOSITORY,
        env={**os.environ, "PYTHONPATH": str(folder), "OPWRIGHT_STANDIN": "1"},
        check=False,
        **options,
    )


if __name__ == "__main__":
    sys.exit(run_on_standin(*sys.argv[1:] or SUITE).returncode)
