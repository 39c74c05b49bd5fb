"""Lets CMake run a module of the generator beside it, whether or not Opwright is installed."""

import gc
import sys
from importlib import import_module
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
# As in `run_process` of codegen/cli.py: looking for cycles would take time and free nothing.
gc.disable()
status = import_module(f"codegen.{sys.argv.pop(1)}").main()
gc.freeze()
sys.exit(status)
