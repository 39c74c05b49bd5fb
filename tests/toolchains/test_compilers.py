"""Compilers other than the machine's own, and systems that are refused."""

import os
import re
import sys

import pytest

from tests.scratch import REPOSITORY, Scratch
from tests.toolchains.tools import from_debian, new_probe

pytestmark = pytest.mark.packaging


@pytest.mark.slow
def test_clang_builds_without_its_module_scanner(tmp_path):
    compiler = from_debian("clang++-19", "clang-19")
    options = f"{os.environ.get('CMAKE_ARGS', '')} -DCMAKE_CXX_COMPILER_CLANG_SCAN_DEPS=OFF"
    project = new_probe(tmp_path).build(CXX=compiler, CMAKE_ARGS=options)
    assert "clang" in project.run("readelf", "-p", ".comment", "probe/_C.abi3.so").stdout
    project.run(sys.executable, "exercise.py")


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("CMAKE_SYSTEM_NAME Darwin", "Linux, .* this is Darwin"),
        ("CMAKE_SIZEOF_VOID_P 4", "a 64-bit target"),
        ("CMAKE_CXX_BYTE_ORDER BIG_ENDIAN", "a little-endian target"),
        ("CMAKE_CXX_COMPILER_ID MSVC", "GCC or Clang, .* this is MSVC"),
        ("CMAKE_CXX_COMPILER_VERSION 10.2", "the C..20 of GCC 11, .* this is GNU 10.2"),
    ],
)
def test_an_unsupported_system_stops_with_the_reason(tmp_path, setting, reason):
    script = f"""
        cmake_minimum_required(VERSION 3.24)
        set(CMAKE_CXX_COMPILER_LOADED ON)
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SIZEOF_VOID_P 8)
        set(CMAKE_CXX_COMPILER_ID GNU)
        set(CMAKE_CXX_COMPILER_VERSION 12.2)
        set({setting})
        include([[{REPOSITORY}/cmake/OpwrightConfig.cmake]])
    """
    place = Scratch(tmp_path).write({"system.cmake": script})
    report = " ".join(place.run("cmake", "-P", "system.cmake", status=1).stderr.split())
    assert re.search(f"Opwright needs {reason}", report)
