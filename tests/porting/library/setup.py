"""A library as it was written for libtorch, with one module of each kind."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension

setup(
    name="shelf",
    version="1.0",
    packages=["shelf"],
    ext_modules=[
        CppExtension(
            "shelf._C",
            ["csrc/kernels.cpp", "csrc/definitions.cpp"],
            define_macros=[("ANSWER", "42")],
            extra_compile_args={"cxx": ["-O0", "-g0", "-std=c++17", "-fopenmp"]},
        ),
        CppExtension("shelf.bound", ["csrc/bound.cpp"], extra_compile_args=["-O0 -g0 -fopenmp"]),
    ],
    cmdclass={"build_ext": BuildExtension},
)
