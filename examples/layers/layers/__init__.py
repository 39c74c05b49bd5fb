"""Kernels for transformer and detection layers."""

from ._C import *  # noqa: F403
