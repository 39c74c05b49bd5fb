"""Stands in for `torch.utils.cpp_extension` in a `setup.py`, and builds without libtorch."""

import importlib

from opwright.codegen.porting.extension import BuildExtension, CppExtension, CUDAExtension

__all__ = ["BuildExtension", "CUDAExtension", "CppExtension", "include_paths", "library_paths"]


def include_paths(*_: object, **__: object) -> list[str]:
    """None are needed: the build adds those that stand in for PyTorch's."""
    return []


library_paths = include_paths


def __getattr__(name: str) -> object:
    """Every other name, such as `CUDA_HOME`, is PyTorch's."""
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(importlib.import_module("torch.utils.cpp_extension"), name)
