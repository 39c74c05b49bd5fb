"""Kernels for transformer, detection, graph and sequence layers."""

from ._exports import *  # noqa: F403
