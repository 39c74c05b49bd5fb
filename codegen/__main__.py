"""Runs the command line from a checkout, as ``python -m codegen``."""

import sys

from .cli import main

sys.exit(main())
