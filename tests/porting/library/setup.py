"""A library as it was written for libtorch, with one module of each kind."""

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension


class Build(BuildExtension):
    def build_extension(self, extension):
        extension.define_macros.append(("ANSWER", "42"))
        super().build_extension(extension)


setup(
    name="shelf",
    version="1.0",
    packages=["shelf"],
    ext_package="shelf",
    ext_modules=[
        CppExtension(
            "_C",
            ["csrc/kernels.cpp", "csrc/definitions.cpp"],
            extra_compile_args={"cxx": ["-O0", "-g0", "-std=c++17", "-fopenmp"]},
        ),
        CppExtension("bound", ["csrc/bound.cpp"], extra_compile_args=["-O0 -g0 -fopenmp"]),
    ],
    cmdclass={"build_ext": Build},
)
