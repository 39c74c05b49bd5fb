"""Runs the command line, as ``python -m opwright``."""

from .codegen.cli import run_process

run_process()
