"""Installs everything under the one name `opwright`, and has CMake build the extension."""

import shutil
import sys
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

from codegen.building import toolchain  # noqa: E402
from codegen.errors import InputError  # noqa: E402
from codegen.paths import runtime_folders  # noqa: E402

# What another project's build uses.
SHIPPED = (
    *("cmake", "codegen", "templates", "python/adapters"),
    *(f"csrc/{folder.name}" for folder in runtime_folders()),
)


class CopyGenerator(build_py):
    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        package = Path(self.build_lib, "opwright")
        for folder in SHIPPED:
            ignore = shutil.ignore_patterns("__pycache__")
            shutil.copytree(ROOT / folder, package / folder, ignore=ignore, dirs_exist_ok=True)


class BuildWithCMake(build_ext):
    def run(self) -> None:
        # Kept between installs, so that installing again from one folder compiles only the changes.
        binary = ROOT / "build-wheel"
        try:
            with toolchain.one_at_a_time(binary):
                toolchain.configure(ROOT, binary, in_place=self.editable_mode)
                toolchain.build(binary)
                if not self.editable_mode:
                    toolchain.install(binary, Path(self.build_lib))
        except InputError as error:
            sys.exit(str(error))


# That module is the build backend of the folder generator-only/.
extensions = [] if "generator_only" in sys.modules else [Extension("opwright._C", sources=[])]

# A fresh staging folder: setuptools would ship whatever an earlier install had left in its own.
with tempfile.TemporaryDirectory() as staging:
    setup(
        ext_modules=extensions,
        cmdclass={"build_py": CopyGenerator, "build_ext": BuildWithCMake},
        options={"build": {"build_base": staging}},
    )
