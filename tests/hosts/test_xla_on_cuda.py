"""The CUDA handlers, on the stand-in, called by xla_runtime.cpp as XLA would call them."""

from pathlib import Path

import pytest

from tests.scratch import REPOSITORY
from tests.standin import build_package

CODE = """
    import ctypes, sys
    sys.path.insert(0, {package!r})
    import hosted, numpy as np

    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.restype, pointer.argtypes = ctypes.c_size_t, [ctypes.py_object, ctypes.c_char_p]
    capsules, _ = hosted._C._xla_handlers()
    handlers = {{name: ctypes.c_void_p(pointer(each, None)) for name, each in capsules.items()}}
    xla = ctypes.CDLL("./xla_runtime.so")
    xla.call.restype = ctypes.c_char_p
    print(*(xla.traits(handlers[name]) for name in ("cpu", "cuda", "captured_cuda")))

    for name, spare in (("product", 0), ("reversed_product", 3), ("reversed_product", 0)):
        rows = [1, 2, 3], [4, 5, 6], [0, 0, 0], [0] * 64
        arrays = [hosted.from_dlpack(np.array(row, "f4"), device="cuda") for row in rows]
        data = (ctypes.c_void_p * 4)(*(each.data_ptr() for each in arrays))
        diary = xla.call(handlers["cuda"], name.encode(), data, 4 * spare).decode()
        print(diary, arrays[2].tolist())
"""


@pytest.mark.slow
def test_a_kernel_gets_xlas_stream_and_scratch_memory(hosted_project, tmp_path):
    (tmp_path / "opwright").symlink_to(REPOSITORY / "csrc")
    source = Path(__file__).with_name("xla_runtime.cpp")
    flags = ("-std=c++20", "-shared", "-fPIC", f"-I{tmp_path}")
    hosted_project.run("c++", *flags, source, "-o", "xla_runtime.so", LD_PRELOAD="")
    package = str(build_package(hosted_project.root, "hosted"))
    traits, plain, with_scratch, starved = hosted_project.python(
        CODE.format(package=package)
    ).splitlines()
    assert traits == "0 0 1"
    assert plain == "stream; [4.0, 10.0, 18.0]"
    assert with_scratch == "stream; allocate 12; free 12; [18.0, 10.0, 4.0]"
    assert "fail 8 the host has no 12 bytes to spare on cuda:0; [0.0, 0.0, 0.0]" in starved
