"""Lets CMake run a module of the generator beside it, whether or not Opwright is installed."""

import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
sys.exit(import_module(f"codegen.{sys.argv.pop(1)}").main())
