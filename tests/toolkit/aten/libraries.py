"""Other people's kernels in projects of Opwright's own. They only lose their bindings.

`python -m tests.toolkit.aten.libraries SDIST` builds a causal-conv1d that is at hand, and
runs a sample of its own tests on a GPU.
"""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.scratch import CMAKE_LISTS, Scratch

PORTS = Path(__file__).parent / "ports"
BINDING = re.compile(r"^PYBIND11_MODULE\(.*?^\}", re.MULTILINE | re.DOTALL)
# Each port's distribution, its folder of sources, and those that are kept.
LIBRARIES = {
    "scatter": ("torch-scatter==2.1.2", "csrc", ["cpu/*", "cuda/*", "extensions.h", "macros.h"]),
    "causal_conv1d_cuda": ("causal-conv1d==1.7.0", "csrc", ["*"]),
}


def download(name, folder):
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-build-isolation"]
    command += ["--no-binary", ":all:", LIBRARIES[name][0]]
    folder.mkdir()
    Scratch(folder).run(*command, CAUSAL_CONV1D_SKIP_CUDA_BUILD="TRUE", LD_PRELOAD="")
    return next(folder.glob("*.tar.gz"))


def port(name, folder, archive=None):
    """Return an unbuilt project, and the folder that the distribution was unpacked to."""
    with tarfile.open(archive or download(name, folder / "download")) as tar:
        tar.extractall(folder / "theirs", filter="data")
    (theirs,) = (folder / "theirs").iterdir()
    _, sources, patterns = LIBRARIES[name]
    project = Scratch(folder / name)
    for path in (path for pattern in patterns for path in (theirs / sources).glob(pattern)):
        target = project.root / "csrc" / path.relative_to(theirs / sources)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(BINDING.sub("", path.read_text(encoding="utf-8")), encoding="utf-8")
    ours = {
        "native_functions.yaml": (PORTS / f"{name}.yaml").read_text(encoding="utf-8"),
        **{
            f"csrc/forwarding{Path(path.stem).suffix}": path.read_text(encoding="utf-8")
            for path in PORTS.glob(f"{name}.*.in")
        },
    }
    # Their warnings are theirs, even where ours are errors.
    lenient = f"set_target_properties({name} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)\n"
    ours["CMakeLists.txt"] = CMAKE_LISTS.format(package=name) + lenient
    return project.write(ours).complete(aten_headers=True), theirs


def main(archive):
    with tempfile.TemporaryDirectory() as folder:
        project, theirs = port("causal_conv1d_cuda", Path(folder), archive)
        project.build(OPWRIGHT_CUDA="1")
        environment = {**os.environ, "PYTHONPATH": f"{project.root}{os.pathsep}{theirs}"}
        pytest = [sys.executable, "-m", "pytest", "-q", "tests/test_causal_conv1d.py"]
        options = {"cwd": theirs, "env": environment, "text": True}
        names = subprocess.check_output([*pytest, "--collect-only"], **options).splitlines()
        names = [name for name in names if "::" in name and "race_condition" not in name]
        return subprocess.call([*pytest[:-1], *names[:: len(names) // 200 + 1]], **options)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
