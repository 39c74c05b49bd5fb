"""A stand-in for the CUDA runtime, so that CUDA code can be tested where there is no GPU."""

from tests.standin.build import Mutation, build_package

__all__ = ["Mutation", "build_package"]
