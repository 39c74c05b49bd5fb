"""The runtime's compiler launcher, on a source small enough to compile in an instant."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.scratch import REPOSITORY, Scratch


@pytest.fixture
def place(tmp_path):
    files = {"outside/number.h": "#define NUMBER 1\n", "log": ""}
    return Scratch(tmp_path).write(files | {"spy": f'echo >> "{tmp_path}/log"; exec "$@"\n'})


def compile_in(place, name, *flags, cache="cache", status=0):
    """Compile in a build folder of this name, and return the exit status of the program made."""
    build = place.root / name
    Scratch(build).write(
        {
            "include/part.h": '#include "number.h"\n',
            "unit.cpp": '#include "part.h"\nint main(int unused, char**) { return NUMBER + MORE; }',
        }
    ).run(
        *(sys.executable, "-S", REPOSITORY / "cmake/run_step.py", "building.cached_compile"),
        *(build, "sh", place.root / "spy", "--", "c++", "-DMORE=0", *flags),
        *(f"-I{build}/include", f"-I{place.root}/outside"),
        *("-MD", "-MT", "unit.o", "-MF", "unit.d", "-o", "unit.o", "-c", build / "unit.cpp"),
        OPWRIGHT_CACHE=str(place.root / cache),
        status=status,
    )
    if status:
        return None
    subprocess.run(["c++", "unit.o", "-o", "program"], cwd=build, check=True)
    return subprocess.run([build / "program"], check=False).returncode


def compilations(place):
    return (place.root / "log").read_text().count("\n")


def test_another_build_folder_gets_the_object_and_its_own_dependencies(place):
    assert [compile_in(place, "first $ #"), compile_in(place, "the second")] == [1, 1]
    assert compilations(place) == 1
    rule = (place.root / "the second/unit.d").read_text()
    assert r"the\ second/include/part.h" in rule
    assert "outside/number.h" in rule
    assert "first" not in rule


def test_another_flag_or_header_compiles_again(place):
    assert compile_in(place, "a") == 1
    assert compile_in(place, "b", "-UMORE", "-DMORE=10") == 11
    place.write({"outside/number.h": "#define NUMBER 2\n"})
    assert compile_in(place, "c") == 2
    place.write({"d/include/number.h": "#define NUMBER 3  // hides the other\n"})
    assert compile_in(place, "d") == 3


def test_a_warning_is_not_missed_because_a_laxer_build_came_first(place):
    compile_in(place, "a")
    compile_in(place, "b", "-Wunused-parameter", "-Werror", status=1)


@pytest.mark.parametrize("name", ["object", ".opwright-seal"])
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 20)])
def test_a_damaged_entry_is_replaced(place, name, damage):
    compile_in(place, "a")
    damage(next(place.root.glob(f"cache/*/{name}")))
    assert [compile_in(place, "b"), compile_in(place, "c")] == [1, 1]
    assert compilations(place) == 2


def test_builds_at_the_same_time_compile_once(place):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda name: compile_in(place, name), "abc")) == [1, 1, 1]
    assert compilations(place) == 1


def test_a_cache_that_cannot_be_written_is_done_without(place):
    assert compile_in(place, "a", cache="log/cache") == 1
