"""Runs the command line, as ``python -m opwright``."""

import sys

from .codegen.cli import main

sys.exit(main())
