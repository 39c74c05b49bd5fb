"""Free-threaded Python keeps its GIL off, and ThreadSanitizer finds no race."""

import pytest

from tests.toolchains.tools import from_conda_forge, new_probe

pytestmark = [pytest.mark.packaging, pytest.mark.slow]


def test_threads_call_one_extension_with_no_gil_and_no_race(tmp_path):
    python = from_conda_forge("3.14t", "python-freethreading=3.14", "numpy", "pip") / "python"
    project = new_probe(tmp_path)
    # conda-forge's PyYAML for this Python comes without libyaml.
    project.run(python, "-m", "pip", "install", "PyYAML", "Jinja2")
    project.run(python, "-m", "opwright", "build", CXXFLAGS="-fsanitize=thread -g1")

    libraries = [
        project.run("c++", f"-print-file-name={name}").stdout.strip()
        for name in ("libtsan.so", "libstdc++.so")
    ]
    result = project.run(
        python,
        "exercise.py",
        LD_PRELOAD=" ".join(libraries),
        TSAN_OPTIONS="halt_on_error=1:ignore_noninstrumented_modules=1",
        OPENBLAS_NUM_THREADS="1",
    )
    assert result.stdout == "Python 3.14, NumPy 2, GIL False\n"
