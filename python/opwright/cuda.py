"""CUDA devices, streams, events and memory. Importing this makes no CUDA call."""

from ._C._cuda import *  # noqa: F403
