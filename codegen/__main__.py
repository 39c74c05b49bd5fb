"""Runs the command line from a checkout, as ``python -m codegen``."""

from .cli import run_process

run_process()
